"""The commands that load an identity into a harness. `main` takes the first two straight to `fast`."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from soulcheck.cli.fast import print_utf8, run_bootstrap, run_read
from soulcheck.cli.options import Json
from soulcheck.cli.output import print_json, print_note
from soulcheck.errors import InputError
from soulcheck.identity import installing
from soulcheck.identity.card import CardRequest
from soulcheck.identity.hooks import Setup, hook_group, setup_for
from soulcheck.identity.pointer import Pointer, find_pointer, follow, full_path
from soulcheck.identity.vault import load_vault

Vault = Annotated[str | None, Option(metavar="DIR", help="The vault. Else $SOULCHECK_VAULT, else the user's config.")]
Soul = Annotated[str | None, Option(metavar="NAME", help="One of the vault's souls.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="One of the manifest's presets.")]
Unused = Annotated[Path | None, Option("--data", hidden=True)]


def bootstrap(
    harness: Annotated[str, Option(metavar="NAME", help="The agent CLI, such as claude-code.", show_default=False)],
    vault: Vault = None,
    soul: Soul = None,
    preset: Preset = None,
    hook: Annotated[bool, Option("--hook", help="Always exit 0, and stay under the harness's cap.")] = False,
    envelope: Annotated[bool, Option("--envelope", help="Wrap the text in a SessionStart hook's JSON.")] = False,
    as_json: Json = False,
) -> None:
    flags = _flags(harness=harness, vault=vault, soul=soul, preset=preset, hook=hook, envelope=envelope, json=as_json)
    raise Exit(run_bootstrap(flags))


def read(
    wanted: Annotated[str, Argument(metavar="ID", help="A soul:// id.", show_default=False)],
    vault: Vault = None,
    as_json: Json = False,
) -> None:
    raise Exit(run_read([*_flags(vault=vault, json=as_json), "--", wanted]))


def hook(
    harness: Annotated[
        str, Argument(metavar="HARNESS", help="The agent CLI, such as claude-code.", show_default=False)
    ],
    install: Annotated[bool, Option("--install", help="Merge them into the harness's own files.")] = False,
    vault: Annotated[str | None, Option(metavar="DIR", help="With --install: point at this vault.")] = None,
    replica: Annotated[str | None, Option(metavar="DIR", help="With --vault: point at this replica.")] = None,
    soul: Soul = None,
    preset: Preset = None,
    rule_file: Annotated[str | None, Option(metavar="FILE", help="Where the rule goes, if not the usual file.")] = None,
    binary: Annotated[str | None, Option(metavar="PATH", help="The soulcheck to call. Else this one.")] = None,
    data: Unused = None,
    as_json: Json = False,
) -> None:
    if replica and not vault:
        raise InputError("--replica needs --vault; name both")
    setup = setup_for(CardRequest(harness, soul=soul, preset=preset), binary or _this_binary(), rule_file)
    pointer = None
    if vault is not None:
        pointer = Pointer(find_pointer(vault).vault, full_path(replica) if replica else None)
        load_vault(pointer.vault, soul, preset)
    written = installing.install(setup, pointer) if install else []
    if as_json:
        print_json(asdict(setup) | {"written": written})
    elif install:
        print_utf8("\n".join(f"Wrote {file}" for file in written) or "Already installed.")
    else:
        print_utf8("\n\n".join(_instructions(setup)))
    for note in (*setup.advice, *_pointer_notes(install=install, given=pointer is not None, soul=soul, preset=preset)):
        print_note(note)


def _flags(**given: str | bool | None) -> list[str]:
    present = {name: value for name, value in given.items() if value not in (None, False)}
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in present.items()]


def _this_binary() -> str:
    """A full path, since a harness may start with another PATH."""
    if Path(sys.argv[0]).name == "soulcheck":
        return str(Path(sys.argv[0]).absolute())
    return shutil.which("soulcheck", path=Path(sys.executable).parent) or shutil.which("soulcheck") or "soulcheck"


def _instructions(setup: Setup) -> Iterator[str]:
    if setup.command:
        yield f"The start-up hook, for {setup.hook_file}:"
        yield json.dumps({"hooks": {"SessionStart": [hook_group(setup.command)]}}, indent=2, ensure_ascii=False)
    yield f"The standing rule, for {setup.rule_file or 'the file of rules that it reads at start-up'}:"
    yield setup.rule


def _pointer_notes(*, install: bool, given: bool, soul: str | None, preset: str | None) -> Iterator[str]:
    if given and not install:
        yield "The hook follows the pointer, and --vault writes the pointer only with --install."
    if given and "SOULCHECK_VAULT" in os.environ:
        yield "SOULCHECK_VAULT is set, and wherever it is, it wins over the pointer in the config file."
    if install and not given:
        try:
            follow(find_pointer(), soul, preset)
        except InputError as error:
            yield f"As things stand the agent will get a refusal: {error}"
