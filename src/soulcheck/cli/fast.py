"""`bootstrap` and `read` without typer or rich, as an agent waits for them at every start."""

import argparse
import json
import sys
from typing import NoReturn

from soulcheck.errors import InputError
from soulcheck.identity.refusal import Code, Refusal, as_refusal


class _Parser(argparse.ArgumentParser):
    def __init__(self, command: str) -> None:
        super().__init__(f"soulcheck {command}", add_help=False, allow_abbrev=False)
        self.add_argument("--vault")
        self.add_argument("--data")
        self.add_argument("--json", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise Refusal(Code.BAD_ARGUMENTS, f"{message}; see {self.prog} --help")


def run_bootstrap(arguments: list[str]) -> int:
    """Prints the card or the refusal, whatever goes wrong."""
    # Looked up unparsed, since a refusal of the other arguments must obey them too.
    hook, envelope, as_json = (flag in arguments for flag in ("--hook", "--envelope", "--json"))
    try:
        fields = {"loaded": True, **_card(arguments)}
    except (Exception, KeyboardInterrupt) as error:
        refusal = as_refusal(error)
        fields = {"loaded": False, "text": refusal.text, "code": refusal.code, "cause": refusal.cause}
    if envelope:
        from soulcheck.identity.startups import enveloped

        print_utf8(enveloped(str(fields["text"])))
    else:
        print_utf8(json.dumps(fields, indent=2, ensure_ascii=False) if as_json else str(fields["text"]))
    return 0 if fields["loaded"] or hook else 2


def _card(arguments: list[str]) -> dict[str, object]:
    from soulcheck.identity.card import CardRequest, make_card

    parser = _Parser("bootstrap")
    parser.add_argument("--harness", required=True)
    parser.add_argument("--soul")
    parser.add_argument("--preset")
    parser.add_argument("--hook", action="store_true")
    parser.add_argument("--envelope", action="store_true")
    given = parser.parse_args(arguments)
    return make_card(CardRequest(given.harness, given.vault, given.soul, given.preset), hook=given.hook)


def run_read(arguments: list[str]) -> int:
    parser = _Parser("read")
    parser.add_argument("id", metavar="ID")
    try:
        given = parser.parse_args(arguments)
        text = _document(given.id, given.vault)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        if "--json" in arguments:
            print_utf8(json.dumps({"error": str(error)}))
        return 2
    print_utf8(json.dumps({"id": given.id, "text": text}, indent=2, ensure_ascii=False) if given.json else text)
    return 0


def _document(wanted: str, vault: str | None) -> str:
    from soulcheck.identity.ids import read_id
    from soulcheck.identity.pointer import find_pointer, follow
    from soulcheck.identity.vault import vault_root

    pointer = find_pointer(vault)
    if pointer.replica is None:
        return read_id(vault_root(pointer.vault), wanted)
    served = follow(pointer)
    if served.fault:
        print(f"Reading from the replica: {served.fault}", file=sys.stderr)
    return read_id(served.bundle.root, wanted)


def print_utf8(text: str) -> None:
    """Harnesses read UTF-8, whatever locale they start a hook in."""
    # Undoes the escapes that an ASCII locale puts in paths and arguments.
    valid = text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    sys.stdout.buffer.write((valid.removesuffix("\n") + "\n").encode())
    sys.stdout.flush()
