"""Whether a rule reaches the agent: by the agent's own record where it keeps one, and else by its loader."""

from soulcheck.identity.document import Identity
from soulcheck.identity.loaders import load
from soulcheck.identity.loaders.project import Snapshot
from soulcheck.identity.markdown import blocks
from soulcheck.identity.places import Place
from soulcheck.identity.quotes import Quotes, quotes_in
from soulcheck.probing.rewordings import quote_of
from soulcheck.probing.rule import Rule
from soulcheck.probing.side import Side
from soulcheck.probing.units import Conversation, Expected
from soulcheck.store.evidence import Evidence


def expected_of(side: Side, rule: str | None, conversation: Conversation) -> Expected | None:
    """Return what a harness's record must show. One that loads in a way of its own is held to rules alone."""
    if not side.identity or conversation.system or not (briefing := side.briefing(rule)):
        return None
    if rule:
        quote = quote_of(rule, side.identity.text)
        return Expected((side.identity.text[quote.start : quote.end],), is_rule=True) if quote else None
    if conversation.workspace is None and side.subject.harness_loader not in side.identity.agents:
        return None
    start = (file.text for file in briefing.loading().files if file.when == "start" and not file.is_listing)
    return Expected(tuple(filter(None, map(_first_prose, start))), is_rule=False)


def _first_prose(text: str) -> str | None:
    """An agent may strip front matter and comments, and rewrite an import, so the line holds none of those."""
    lines = (token.content.partition("\n")[0] for token in blocks(text) if token.type == "inline")
    return next(
        (line for line in lines if "@" not in line and "<!--" not in line and any(map(str.isalnum, line))), None
    )


def has_arrived(rule: Rule, side: Side, evidence: Evidence) -> bool:
    """A rule that the identity no longer has is not expected, and so counts as arrived."""
    if not ((identity := side.identity) and identity.text):
        return True
    rows = (row for probe in rule.probes for row in evidence.answered(side.slot(probe.id, 1))[-1:])
    if recorded := {row.arrived for row in rows} - {None}:
        return True in recorded
    if not (quote := rule.quote):
        return place_in_lost_file(rule.text, identity) is None
    return is_loaded(identity.text[quote.start : quote.end], side)


def is_loaded(words: str, side: Side) -> bool:
    """Tell whether the side's loader gives the agent these words of its identity, at any time."""
    identity, subject = side.identity, side.subject
    if identity is None or not (identity.project or subject.harness_loader):
        return True
    loading = identity.loading(subject.loader)
    if (agent := subject.harness_loader) and agent not in identity.agents:
        if not side.varied:
            return True
        loading = load(agent, Snapshot({subject.loaded_file or "": str(side.briefing(words))}))
    return quotes_in(loading.text({file.owner for file in loading.files})).find(words) is not None


def place_in_lost_file(rule: str, identity: Identity) -> Place | None:
    """Return where a file that no agent loads, such as an ignored import, has the rule."""
    if (project := identity.project) is None:
        return None
    for name in sorted(project.sources.keys() - {file.name for file in identity.files}):
        if quote := Quotes(project.sources[name]).find(rule):
            return Place(f"{project.root}/{name}", quote.line)
    return None
