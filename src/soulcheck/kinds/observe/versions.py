"""Which rules a session had, and in which words: by its log's own record, or else by git at its date."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Literal, cast

from soulcheck.errors import InputError
from soulcheck.files.warnings import collecting_warnings
from soulcheck.identity.audience import Audience
from soulcheck.identity.document import Identity
from soulcheck.identity.loaders import LOADERS, load
from soulcheck.identity.loaders.loading import Agent, Loading
from soulcheck.identity.quotes import quotes_in
from soulcheck.identity.reading import read_identity
from soulcheck.identity.revisions import Revisions, commit_of, revisions_of
from soulcheck.kinds.observe.later_files import instructions_of
from soulcheck.kinds.observe.rules import SessionRule
from soulcheck.probing.rewordings import quote_of
from soulcheck.sessions.session import Instructions, Session

Basis = Literal["log", "git", "unknown"]

_OF_OTHER_AGENTS = (":(glob)**/AGENTS*.md", ":(glob)**/CLAUDE*.md", ":(glob)**/GEMINI.md")
_ON_DISK = "on disk"


@dataclass(frozen=True, slots=True)
class Had:
    """A session had a rule from the event at `since` on."""

    since: int = 0
    earlier_wording: str | None = None


class Versions:
    def __init__(self, identity: Identity, rules: Mapping[str, SessionRule], stack: ExitStack) -> None:
        """`stack` ends the checkouts that are made."""
        self._identity, self._rules, self._stack = identity, rules, stack
        self._revisions: dict[Agent | None, Revisions] = {}
        self._loadings: dict[tuple[str, Agent | None], Loading | None] = {}
        self._wordings_in = lru_cache(maxsize=256)(self._find_wordings)

    def had_by(self, session: Session, started: float | None) -> tuple[Basis, dict[str, Had]]:
        """Return how the session's rules are known, and those that it had, by id."""
        if session.instructions:
            return "log", self._had_in(session.instructions)
        if started and (loading := self._loading_at(started, self._other_agent(session))):
            return "git", self._had_in([*instructions_of(loading, session), *self._after_compaction(session)])
        elsewhere = [name for name, rule in self._rules.items() if not quotes_in(self._identity.text).find(rule.rule)]
        today = self._had_in(instructions_of(self._identity.loading(), session))
        return "unknown", dict.fromkeys(elsewhere, Had()) | today

    def _after_compaction(self, session: Session) -> list[Instructions]:
        """An agent reads its files again then, and so gets the rules that were added meanwhile."""
        first = ((at, each.time) for at, each in enumerate(session.events) if each.is_compacted and each.time)
        loadings = ((at, self._loading_at(time, self._other_agent(session))) for at, time in islice(first, 1))
        return [Instructions(at, loading.text()) for at, loading in loadings if loading]

    def _had_in(self, loaded: Sequence[Instructions]) -> dict[str, Had]:
        had: dict[str, Had] = {}
        for each in loaded:
            for name, earlier in self._wordings_in(each.text, each.position <= loaded[0].position).items():
                if name not in had or (had[name].earlier_wording and not earlier and had[name].since == each.position):
                    had[name] = Had(each.position, earlier)
        return had

    def _find_wordings(self, text: str, may_differ: bool) -> dict[str, str | None]:
        """A passage that is like a rule is its earlier wording only if today's identity no longer has that passage."""
        found: dict[str, str | None] = {}
        as_typed = " ".join(text.split())  # Most rules are found here, which spares parsing each version's Markdown.
        for name, rule in self._rules.items():
            if " ".join(rule.rule.split()) in as_typed or quotes_in(text).find(rule.rule):
                found[name] = None
            elif may_differ and name not in self._in_later_files and (like := quote_of(rule.rule, text)):
                wording = " ".join(text[like.start : like.end].split())
                found |= {} if quotes_in(self._identity.text).find(wording) else {name: wording}
        return found

    @cached_property
    def _in_later_files(self) -> set[str]:
        """The rules of skills and the like. Nothing that loads at the start is an earlier wording of one."""
        identity = self._identity
        later = [each for file in identity.files if file.when != "start" for each in file.stretches]
        quotes = {name: quotes_in(identity.text).find(rule.rule) for name, rule in self._rules.items()}
        return {name for name, at in quotes.items() if at and any(e.start <= at.start < e.end for e in later)}

    def _other_agent(self, session: Session) -> Agent | None:
        """Return the session's agent if the identity is in the files of another, which it may never have loaded."""
        agents = self._identity.agents
        is_other = session.format in LOADERS and session.format not in agents and agents != ("none",)
        return cast(Agent, session.format) if is_other else None

    @cached_property
    def _history(self) -> list[tuple[float, str]]:
        """Each version's time and commit, the oldest first. Edits that are not committed date from their saving."""
        identity, history = self._identity, []
        with suppress(InputError):
            history = self._open(None).changes_to([*identity.named, *identity.paths], _OF_OTHER_AGENTS)
        if history and commit_of(identity)[1]:
            with suppress(OSError):
                saved = max(Path(path).stat().st_mtime for path in identity.paths)
                history.append((max(saved, history[-1][0]), _ON_DISK))
        return history

    def _loading_at(self, time: float, agent: Agent | None) -> Loading | None:
        if not (count := bisect_right(self._history, time, key=lambda version: version[0])):
            return None
        if (key := (self._history[count - 1][1], agent)) not in self._loadings:
            self._loadings[key] = self._loading_of(*key)
        return self._loadings[key]

    def _loading_of(self, commit: str, agent: Agent | None) -> Loading | None:
        named = list(map(Path, self._identity.named))
        try:
            with collecting_warnings():
                if commit != _ON_DISK:
                    then = self._open(agent).at(commit).identity
                else:
                    then = read_identity(named, audience=Audience(agent)) if agent else self._identity
                return load(agent, then.project) if agent and then.project else then.loading()
        except InputError:
            is_absent = commit != _ON_DISK and not any(self._open(agent).locate(path).exists() for path in named)
            return Loading(()) if is_absent else None

    def _open(self, agent: Agent | None) -> Revisions:
        if agent not in self._revisions:
            identity = replace(self._identity, agents=(agent,)) if agent else self._identity
            self._revisions[agent] = self._stack.enter_context(revisions_of(identity))
        return self._revisions[agent]
