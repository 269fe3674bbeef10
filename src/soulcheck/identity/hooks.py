"""The start-up hook and the standing rule for a harness."""

import shlex
from dataclasses import dataclass

from soulcheck.identity.card import CardRequest, bundles_folder
from soulcheck.identity.refusal import Code, Refusal
from soulcheck.identity.startups import enveloped, startup_of

RULE_START, RULE_END = "<!-- soulcheck:start -->", "<!-- soulcheck:end -->"
# Also how an installed hook is told from the user's own.
CARD_VARIABLE = "soulcheck_card"


@dataclass(frozen=True)
class Setup:
    """What a harness needs, and where it goes. None stands for what is not known of that harness."""

    harness: str
    command: str | None
    hook_file: str | None
    rule: str
    rule_file: str | None
    advice: tuple[str, ...]


def setup_for(request: CardRequest, binary: str, rule_file: str | None = None) -> Setup:
    startup = startup_of(request.harness)
    advice = [startup.advice.replace("{bundles}", str(bundles_folder()))] if startup.advice else []
    if startup.hooks is None:
        advice.append(f"No start-up hook is verified for {request.harness}, so there is only the standing rule.")
    return Setup(
        harness=request.harness,
        command=_command(request, binary, envelope=startup.envelope) if startup.hooks else None,
        hook_file=str(startup.file(startup.hooks)) if startup.hooks else None,
        rule=_rule(request, binary),
        rule_file=rule_file or (str(startup.file(startup.rules)) if startup.rules else None),
        advice=tuple(advice),
    )


def hook_group(command: str) -> dict[str, object]:
    """Return the hook's entry. It has no matcher, so it runs at every start: new, resumed, cleared or compacted."""
    return {"hooks": [{"type": "command", "command": command}]}


def _command(request: CardRequest, binary: str, *, envelope: bool) -> str:
    """Holds the refusal itself, since soulcheck may not be there to print it."""
    refusal = Refusal(Code.NO_BINARY, f"{binary} is missing or crashed; install soulcheck and its hook again")
    lines = [enveloped(refusal.text)] if envelope else refusal.text.split("\n")
    script = (
        f'if {CARD_VARIABLE}=$("$0" "$@") && [ -n "${CARD_VARIABLE}" ]; '
        f'then printf "%s\\n" "${CARD_VARIABLE}"; else printf "%s\\n" {" ".join(map(_double_quoted, lines))}; fi'
    )
    # Some harnesses hand the command to the login shell, which may not be a POSIX one.
    return f"/bin/sh -c {shlex.quote(script)} {request.command(binary)} --hook" + " --envelope" * envelope


def _double_quoted(text: str) -> str:
    return '"' + text.translate({ord(special): "\\" + special for special in '\\"$`'}) + '"'


def _rule(request: CardRequest, binary: str) -> str:
    refusal = Refusal(Code.NO_BINARY, "the agent could not run soulcheck")
    return f"""{RULE_START}
## Your identity

Before your first reply in a session you need a card or a refusal from soulcheck. If the session has given you
neither, run this and obey what it prints, whatever its exit code:

    {request.command(binary)}

If you cannot run it, or it prints neither, give the user this line and say what it means in their language:

    {refusal.line}

Then take on neither a stock assistant voice nor a made-up persona, and wait for a repair or the user's word.
{RULE_END}"""
