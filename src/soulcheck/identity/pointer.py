"""The pointer, which says where the user's vault and its replica are, and following it."""

import os
import queue
import threading
from dataclasses import dataclass
from pathlib import Path

from soulcheck.errors import InputError
from soulcheck.files import Map, read_data
from soulcheck.identity.manifest import checked_mapping, text_at
from soulcheck.identity.refusal import Code, Refusal, as_refusal, one_line
from soulcheck.identity.vault import Bundle, load_vault
from soulcheck.limits import CAUSE_CHARACTERS, VAULT_SECONDS
from soulcheck.paths import user_folder


@dataclass(frozen=True)
class Pointer:
    vault: Path
    replica: Path | None = None


@dataclass(frozen=True)
class Served:
    """A bundle and what served it. If the replica did, `fault` is why the vault did not."""

    bundle: Bundle
    fault: Refusal | None = None

    @property
    def backend(self) -> str:
        return "replica" if self.fault else "vault"


def config_file() -> Path:
    return user_folder("XDG_CONFIG_HOME", ".config") / "config.yaml"


def read_config(file: Path) -> Map:
    return checked_mapping(read_data(file), ("vault", "replica"), file) if os.path.lexists(file) else Map(file, 1)


def find_pointer(vault: str | None = None) -> Pointer:
    """Take the pointer from `--vault`, else the environment, else the user's config, and never from a mix."""
    if vault is not None:
        if not vault:
            raise Refusal(Code.BAD_ARGUMENTS, "--vault is empty; name a folder")
        return Pointer(full_path(vault))
    if (vault := os.environ.get("SOULCHECK_VAULT")) is not None:
        if not vault:
            raise Refusal(Code.BAD_POINTER, "SOULCHECK_VAULT is empty; name a folder, or unset it")
        replica = os.environ.get("SOULCHECK_REPLICA")
        return Pointer(full_path(vault), full_path(replica) if replica else None)
    file = config_file()
    try:
        config = read_config(file)
        vault, replica = text_at(config, "vault"), text_at(config, "replica")
    except InputError as error:
        raise Refusal(Code.BAD_POINTER, error) from None
    if vault is None:
        raise Refusal(Code.NO_POINTER, f'no vault is named; set SOULCHECK_VAULT, or "vault:" in {file}')
    return Pointer(full_path(vault, file.parent), full_path(replica, file.parent) if replica else None)


def full_path(name: str, folder: Path = Path()) -> Path:
    native = os.fsdecode(name.encode("utf-8", "surrogateescape"))
    return (folder / os.path.expanduser(native)).absolute()  # noqa: PTH111 (Path's raises on an unknown user)


def follow(
    pointer: Pointer, soul: str | None = None, preset: str | None = None, *, seconds: float = VAULT_SECONDS
) -> Served:
    """The vault's bundle or, failing that, the replica's."""

    def load(vault: Path) -> Bundle | Refusal:
        outcomes: queue.SimpleQueue[Bundle | Refusal] = queue.SimpleQueue()

        def attempt() -> None:
            try:
                outcomes.put(load_vault(vault, soul, preset, replica_of=pointer.vault))
            except Exception as error:
                outcomes.put(as_refusal(error))

        # A read from a dead mount cannot be interrupted, only left behind.
        threading.Thread(target=attempt, daemon=True).start()
        try:
            return outcomes.get(timeout=seconds)
        except queue.Empty:
            return Refusal(Code.TIMEOUT, f"{vault} did not answer in {seconds:g} seconds; check its mount")

    first = load(pointer.vault)
    if isinstance(first, Bundle):
        return Served(first)
    if pointer.replica is None:
        raise first
    second = load(pointer.replica)
    if isinstance(second, Bundle):
        return Served(second, first)
    causes = [one_line(fault.cause, CAUSE_CHARACTERS // 2 - 50) for fault in (first, second)]
    raise Refusal(first.code, f"{causes[0]}; the replica failed too ({second.code}: {causes[1]})")
