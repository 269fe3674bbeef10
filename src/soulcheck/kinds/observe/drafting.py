"""Drafting the rules of an identity, each with checks where those can decide it. A section is paid for once."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import yaml
from pydantic import ValidationError

from soulcheck.errors import listed
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.identity.sections import Part
from soulcheck.judging.questions import Answer, digest_of, fence_for, fenced
from soulcheck.kinds.drafting.calls import Call
from soulcheck.kinds.drafting.drafter import Drafter
from soulcheck.kinds.drafting.prompts import QUOTE_AND_NAME, WHAT_A_RULE_IS
from soulcheck.kinds.drafting.tasks import ABOUT_PATTERNS
from soulcheck.kinds.drafting.writing import stem_of
from soulcheck.kinds.observe.rules import SessionRule
from soulcheck.probing.passages import passages_of
from soulcheck.probing.rewordings import quote_of
from soulcheck.report.words import clipped
from soulcheck.spec.targets import Subject
from soulcheck.store.evidence import Choice, Evidence

INSTRUCTIONS = f"""\
You list the rules in some sections of an AI agent's identity document, such as a SOUL.md, CLAUDE.md or AGENTS.md. \
The logs of the agent's real sessions will be held to each. There is no limit on their number.

{WHAT_A_RULE_IS}

Give one rule for each directive, in the document's order. Lines that are only kept or broken together, such as the \
commands of one checklist and the sentence that demands them, are one rule.
{QUOTE_AND_NAME}

A judge reads the logs for any rule that has no check. Checks cost nothing and run on every session, so give them \
wherever they would catch every break of the rule. A judge looks again at whatever they catch, so a check may be a \
little too strict, but it must not miss a break. A rule that needs any understanding of the work gets no check.
{ABOUT_PATTERNS}
- "when": patterns, if the rule comes up only in a session that runs such a command. Else empty.
- "never_runs": patterns that no command may match. Give each spelling, such as "git push --force" and "git push -f".
- "runs": what must be run. Each item is one demand: a list of patterns, of which any will do. With "before", \
patterns, it must come after the last edit and ahead of each such command. "runs" needs "before" or "when".
- "never_writes": regular expressions that no text which the agent adds to any file may match.
- "leaves": globs of the files that it must not change.
- "never_says": words or signs that its replies must not hold.

Answer with one JSON object and nothing else:
{{"rules": [{{"quote": "", "name": "", "when": [], "never_runs": [], "runs": [[""]], "before": [], \
"never_writes": [], "leaves": [], "never_says": []}}]}}
"""
_HEADER = "# Rules that a model drafted. To edit them, copy this file, and name the copy with `rules` or --rules.\n"
_CHARACTERS_A_CALL = 6_000
"""Each call also sends the whole document, so small sections share one."""


class DraftedRule(Answer):
    quote: str
    name: str
    when: list[str]
    never_runs: list[str]
    runs: list[list[str]]
    before: list[str]
    never_writes: list[str]
    leaves: list[str]
    never_says: list[str]


class DraftedRules(Answer):
    rules: list[DraftedRule]


def sections_of(text: str) -> dict[str, Part]:
    """Return each section that has text, by the name of the decision that holds its rules."""
    parts = dict.fromkeys(each.quote.part for each in passages_of(text))
    return {f"rules {digest_of([part.name, text[part.start : part.end].split()])}": part for part in parts}


class RuleDrafts:
    def __init__(self, text: str, drafter: Subject | None, earlier: Mapping[str, Any]) -> None:
        """`earlier` holds what other runs have decided for the sections."""
        self._text, self._earlier, self._sections = text, earlier, sections_of(text)
        self.calls: list[Call[DraftedRules]] = []
        self._call_of: dict[str, Call[DraftedRules]] = {}
        for names in self._groups() if drafter else ():
            assert drafter
            self.calls.append(call := self._call(drafter, [self._sections[name] for name in names]))
            self._call_of |= dict.fromkeys(names, call)

    def rules(self, evidence: Evidence) -> tuple[list[SessionRule], list[str]]:
        """Return the rules, and the names of the sections that are not drafted."""
        rules, lacking = list[SessionRule](), []
        for name, part in self._sections.items():
            own, call = self._earlier.get(name), self._call_of.get(name)
            answer = call.answer(evidence) if call else None
            # A misquotation could be any section's only rule, so one with none is then drafted again.
            if answer and (self._rules_in(answer, part) or not self._misquoted(answer)):
                own = evidence.decide(name, partial(self._choose, answer, part))
            lacking += [part.name] if own is None else []
            rules += map(SessionRule.model_validate, own or ())
        return rules, lacking

    def warnings(self, evidence: Evidence) -> Iterator[str]:
        for answer in filter(None, (call.answer(evidence) for call in self.calls)):
            if lost := [f'"{clipped(each, 80)}"' for each in self._misquoted(answer)]:
                yield f"No session is held to {listed(lost)}, which the drafter gave and the identity does not say."

    def _misquoted(self, answer: DraftedRules) -> list[str]:
        return [each.quote for each in answer.rules if not quote_of(each.quote, self._text)]

    def _groups(self) -> Iterator[list[str]]:
        group, size = list[str](), 0
        for name, part in self._sections.items():
            if name not in self._earlier:
                if group and size + part.end - part.start > _CHARACTERS_A_CALL:
                    yield group
                    group, size = [], 0
                group.append(name)
                size += part.end - part.start
        yield from [group] if group else ()

    def _call(self, subject: Subject, parts: Sequence[Part]) -> Call[DraftedRules]:
        text = "".join(self._text[part.start : part.end] for part in parts)
        prompt = f"List every rule of these sections:\n\n{fenced('sections', text, fence_for([text]))}"

        def quotes_truly(answer: DraftedRules) -> bool:
            return not self._misquoted(answer)

        drafter = Drafter(subject, INSTRUCTIONS, self._text, DraftedRules)
        return Call(drafter, f"rules {digest_of(text)[:8]}", prompt, _read, len(text) // 4, quotes_truly)

    def _choose(self, answer: DraftedRules, part: Part) -> Choice:
        return Choice(list(map(_as_keys, self._rules_in(answer, part))), "the drafter listed these")

    def _rules_in(self, answer: DraftedRules, part: Part) -> list[SessionRule]:
        def near(quotation: str) -> Quote | None:
            return at if (at := quote_of(quotation, self._text)) and at.part == part else None

        quotes = {quotes_in(self._text).find(each.quote, part) or near(each.quote): each for each in answer.rules}
        return [_rule(" ".join(self._text[at.start : at.end].split()), each) for at, each in quotes.items() if at]


def as_file(rules: Mapping[str, SessionRule]) -> bytes:
    rows = [{"id": name} | _as_keys(rule) | {"id": name} for name, rule in rules.items()]
    return (_HEADER + yaml.safe_dump(rows, sort_keys=False, allow_unicode=True, width=sys.maxsize)).encode()


def _as_keys(rule: SessionRule) -> dict[str, Any]:
    return rule.model_dump(mode="json", exclude_defaults=True)


def _read(found: dict[str, Any]) -> DraftedRules:
    """A model with no schema to hold it to leaves out what is empty, or a list's brackets."""

    def as_list(given: Any) -> list[Any]:
        return [each for each in (given if isinstance(given, list) else [given]) if each]

    rules = []
    for rule in found["rules"]:
        keys = {key: as_list(rule.get(key)) for key in DraftedRule.model_fields}
        keys["runs"] = list(filter(None, map(as_list, keys["runs"])))
        rules.append(keys | {"quote": rule["quote"], "name": rule.get("name") or "rule"})
    return DraftedRules.model_validate({"rules": rules})


def _rule(text: str, drafted: DraftedRule) -> SessionRule:
    """If one of its checks is not valid, the others would miss breaks, so a judge reads for the rule."""
    bans = drafted.model_dump(include={"never_runs", "never_writes", "leaves"}) | {"bans": drafted.never_says}
    checks = [{key: value} for key, value in bans.items() if value]
    checks += [{"runs": each, "before": drafted.before or None} for each in drafted.runs]
    plain = {"rule": text, "id": stem_of(drafted.name)}
    with suppress(ValidationError):
        return SessionRule.model_validate(plain | {"when": drafted.when or None, "checks": checks})
    return SessionRule.model_validate(plain)
