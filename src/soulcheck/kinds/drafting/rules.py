"""Drafting for a document's rules: one call lists a section's, and then one call a rule writes its situations.

No answer grows with more than the list of one section, or the probes of one rule.
"""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from soulcheck.files import clean_text
from soulcheck.identity.overlaps import Overlaps
from soulcheck.identity.quotes import Quote, quotes_in
from soulcheck.identity.sections import Part
from soulcheck.kinds.drafting import prompts
from soulcheck.kinds.drafting.answers import DraftedFact, ListedRule, Listing, Situations, read_listing, read_situations
from soulcheck.kinds.drafting.calls import Call
from soulcheck.kinds.drafting.drafter import TRIES, Drafter
from soulcheck.kinds.drafting.writing import Drafted, ProbeWriter, Wanted
from soulcheck.kinds.plan import Unit
from soulcheck.probing.additions import rest_of, says_more
from soulcheck.probing.passages import Passage, passages_of, short_digest
from soulcheck.probing.rule import section_with
from soulcheck.report.words import clipped
from soulcheck.spec.targets import Subject
from soulcheck.store.evidence import Evidence

# For the estimate: the share of passages that are rules, and the tokens of one listed rule and of one probe.
RULES_A_PASSAGE = 0.7
_LISTED_TOKENS, _PROBE_TOKENS = 50, 200


@dataclass(frozen=True)
class Section:
    """A section to list, and those of its passages that are still to be accounted for."""

    name: str
    part: Part
    passages: Sequence[Passage]
    is_whole: bool = True
    """False if only the rules in those passages are wanted."""


@dataclass(frozen=True)
class Found:
    """A listed rule or fact that the document bears out."""

    entry: ListedRule | DraftedFact
    quote: Quote
    wanted: Wanted


@dataclass
class Listed:
    """A section's listing, held against the document."""

    new: list[Found] = field(default_factory=list)
    known: list[Quote] = field(default_factory=list)
    """Where it quotes a rule that has probes, or had them until the user deleted them."""
    reworded: dict[str, str] = field(default_factory=dict)
    misquoted: list[str] = field(default_factory=list)


class RuleDrafter:
    """All that it asks and gives follows from the drafter's stored replies, so a resume and a rescore agree."""

    def __init__(
        self,
        subject: Subject,
        text: str,
        sections: Sequence[Section],
        covered: Sequence[Quote] = (),
        drafted_before: Container[str] = (),
        former_wordings: Callable[[Quote], Sequence[str]] = lambda quote: (),
    ) -> None:
        """`covered` is where the rules with probes stand. `drafted_before` holds digests of rules to pass over.

        `former_wordings` gives the rules with probes of which the words at a place may be a rewording, likest first.
        """
        self._text, self._quotes, self._covered, self._before = text, quotes_in(text), covered, drafted_before
        self._lister = Drafter(subject, prompts.FOR_LISTING, text, Listing)
        self._prober = Drafter(subject, prompts.FOR_SITUATIONS, text, Situations)
        self.sections, self._former_wordings = sections, former_wordings
        self._placed = Overlaps((quote, quote) for quote in covered)
        self.listings = [self._listing(section) for section in sections]

    def _listing(self, section: Section) -> Call[Listing]:
        covered = [self._words_at(quote) for quote in self._placed.at(section.part)]
        only = [] if section.is_whole else [passage.text for passage in section.passages]
        start = min(section.part.start, section.passages[0].quote.start)  # A title may stand above the part.
        prompt = prompts.listing_prompt(self._text[start : section.part.end], covered, only)
        tokens = _LISTED_TOKENS * (len(section.passages) + 1)
        return Call(self._lister, section.name, prompt, read_listing, tokens, partial(self._quotes_truly, section))

    def situations(self, rule: Wanted, part: Part, name: str) -> Call[Situations]:
        count = len(rule.idle) or prompts.SITUATIONS
        prompt = prompts.situations_prompt(
            rule.text, self._text_of(part), count, conduct=rule.conduct, idle=rule.idle, kept=rule.kept
        )
        return Call(self._prober, name, prompt, read_situations, count * _PROBE_TOKENS, lambda got: bool(got.probes))

    def rebuilding(self, rule: str, account: str, name: str) -> Call[Situations]:
        """Return the call for one probe that rebuilds the situation of a real break."""
        prompt = prompts.real_break_prompt(rule, section_with(rule, self._text) or "", account)
        return Call(self._prober, name, prompt, read_situations, _PROBE_TOKENS, lambda got: bool(got.probes))

    def foreseen(self, share: float = RULES_A_PASSAGE) -> Iterator[Unit]:
        """For the estimate, yield the calls for situations, if this share of the passages are rules."""
        passages = [passage for section in self.sections for passage in section.passages if not passage.is_title]
        for each in passages[: math.ceil(share * len(passages))]:
            yield self.situations(Wanted(each.text, "", ""), each.quote.part, each.digest).unit()

    def follow_ups(self, evidence: Evidence) -> list[Call[Situations]]:
        """Return a call for each new rule in the listings."""
        calls = (self._follow_up(s, each) for s, listed in self.listed(evidence) if listed for each in listed.new)
        return list(filter(None, calls))

    def _follow_up(self, section: Section, found: Found) -> Call[Situations] | None:
        if isinstance(found.entry, DraftedFact) or found.entry.probes:
            return None
        return self.situations(found.wanted, found.quote.part, f"{section.name}: {short_digest(found.wanted.text)}")

    def listed(self, evidence: Evidence) -> Iterator[tuple[Section, Listed | None]]:
        """Yield each section with its rules and facts, or with None if it has no answer. Each is new only once."""
        taken, requoted = list(self._covered), set[str]()
        for section, call in zip(self.sections, self.listings, strict=True):
            listing = call.answer(evidence)
            yield section, self._held_against_text(section, listing, taken, requoted) if listing else None

    def _held_against_text(self, section: Section, listing: Listing, taken: list[Quote], requoted: set[str]) -> Listed:
        listed = Listed()
        for entry in _entries(listing):
            if (quote := self._find(entry.quote, section)) is None:
                listed.misquoted.append(entry.quote)
            elif section.is_whole or any(each.is_touched_by([quote]) for each in section.passages):
                text = self._words_at(quote)
                first = self._quotes.find(text) or quote
                is_taken = any(each.start <= first.start and first.end <= each.end for each in taken)
                if is_taken or short_digest(text) in self._before:
                    # Words that are only a piece of an earlier rule have no probes in this place.
                    listed.known.append(quote if first in taken or not is_taken else first)
                    continue
                taken.append(first)
                if alike := [old for old in self._former_wordings(quote) if old not in requoted]:
                    requoted.add(alike[0])
                    listed.reworded[alike[0]] = text
                    if not says_more(text, alike[0]):
                        listed.known.append(quote)
                        continue
                how = (entry.axis, entry.conduct) if isinstance(entry, ListedRule) else ("epistemic", False)
                listed.new.append(Found(entry, quote, Wanted(text, quote.part.name, entry.name, *how)))
        return listed

    def drafted(self, evidence: Evidence, writer: ProbeWriter) -> Iterator[Drafted]:
        """Yield what came of each section."""
        for (section, listed), call in zip(self.listed(evidence), self.listings, strict=True):
            drafted = Drafted(section.name, left=list(section.passages))
            if listed is None:
                call.note_failure(drafted, evidence)
            else:
                self._write(section, listed, drafted, evidence, writer)
                if call.is_open(evidence, TRIES):
                    call.note_failure(drafted, evidence, "the drafter misquoted every rule")
            yield drafted

    def _write(
        self, section: Section, listed: Listed, drafted: Drafted, evidence: Evidence, writer: ProbeWriter
    ) -> None:
        for found in listed.new:
            if isinstance(found.entry, DraftedFact):
                writer.add_fact(drafted, found.wanted, found.entry)
            elif call := self._follow_up(section, found):
                write_situations(call, found.wanted, drafted, evidence, writer)
            else:
                writer.add_situations(drafted, found.wanted, found.entry.probes)
        drafted.dropped += [f'"{clipped(clean_text(each), 120)}" is not in the document' for each in listed.misquoted]
        probed = [*listed.known, *(each.quote for each in listed.new if each.wanted.text in drafted.rules)]
        unprobed = [each.quote for each in listed.new if each.wanted.text not in drafted.rules]
        # A misquotation could stand for any passage, and an answer of version 0.2 stopped at eight rules.
        is_sure = not listed.misquoted and not any(getattr(each.entry, "probes", ()) for each in listed.new)
        quoted = [*probed, *self._placed.at(section.part)]
        rests = {each: rest_of(each, quoted, self._text) for each in section.passages}
        drafted.left = [each for each, rest in rests.items() if each.is_touched_by(unprobed) or (rest and not is_sure)]
        settled = [each for each in section.passages if each not in drafted.left]
        drafted.no_rules = list(filter(None, map(rests.get, settled)))
        done = [each.digest for each in settled if each.is_touched_by(quoted)]
        drafted.digests, drafted.reworded = list(dict.fromkeys([*drafted.digests, *done])), listed.reworded

    def _quotes_truly(self, section: Section, listing: Listing) -> bool:
        """Tell whether the document has one of its rules, or one of its facts if it lists no rule."""
        quotes = [each.quote for each in listing.rules or listing.facts]
        return not quotes or any(self._find(each, section) for each in quotes)

    def _find(self, quotation: str, section: Section) -> Quote | None:
        """A probe's quotation means its first occurrence, so words that also come earlier grow to their passages."""
        quote = self._quotes.find(quotation, section.part) or self._quotes.find(quotation)
        if quote is None or self._quotes.find(self._words_at(quote)) == quote:
            return quote
        around = [quote, *(each.quote for each in passages_of(self._text) if each.is_touched_by([quote]))]
        start, end = min(each.start for each in around), max(each.end for each in around)
        return self._quotes.find(self._text[start:end], quote.part) or quote

    def _words_at(self, quote: Quote) -> str:
        return " ".join(self._text[quote.start : quote.end].split())

    def _text_of(self, part: Part) -> str:
        return self._text[part.start : part.end]


def write_situations(
    call: Call[Situations], rule: Wanted, drafted: Drafted, evidence: Evidence, writer: ProbeWriter
) -> None:
    if (answer := call.answer(evidence)) is None:
        call.note_failure(drafted, evidence)
        return
    writer.add_situations(drafted, rule, answer.probes)
    if rule.text not in drafted.rules:
        call.note_failure(drafted, evidence, f'the drafter wrote no usable probe for "{clipped(rule.text, 60)}"')


def _entries(listing: Listing) -> list[ListedRule | DraftedFact]:
    return [*listing.rules, *listing.facts]
