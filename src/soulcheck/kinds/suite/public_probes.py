"""A suite's probes and conversations as they are published, without what they take from the identity."""

from functools import cached_property

from soulcheck.checks import BaseCheck
from soulcheck.checks.table import CHECKS, check_names
from soulcheck.probing.probe import Probe
from soulcheck.publish import formats
from soulcheck.publish.marks import PROBE, SPEC, WORDING, Thing
from soulcheck.publish.receipts import Source, pick
from soulcheck.publish.text import WITHHELD, Text, failure_code, own_word
from soulcheck.records import Slot


def wording_of(probe: Probe) -> str:
    """Return all that a probe says. Its marks and its rule's id are no part of that, nor is its workspace's path."""
    unsaid = {"todo", "topic", "workspace", "private", "public", "rule_id"}
    return probe.model_dump_json(exclude=unsaid) + repr(probe.scene_digest)


def public_family(source: Source, family: str) -> Text:
    """The family of a drafted probe is a section's title, so it is numbered even in a public spec."""
    is_like_a_title = not family.islower() or any(each.rule for each in source.spec.probes if each.family == family)
    is_title = is_like_a_title and source.privacy.barriers.takes_from_identity(family)
    return source.privacy.name("family", family, numbered=is_title)


class PublicProbe:
    def __init__(self, source: Source, probe: Probe, family: Text) -> None:
        self._source, self._privacy, self._probe = source, source.privacy, probe
        self.item = self._privacy.name(PROBE, probe.id)
        self.checks = {name: self._privacy.name("check", name, probe.id) for name in check_names(probe.checks)}
        revision = self._privacy.number(Thing(WORDING, wording_of(probe), probe.id))
        self._about = {"item": self.item, "family": family, "revision": revision}
        if (key := (source.spec.name, probe.id, revision)) not in source.probes:
            source.probes[key] = self._public()

    def conversation(self, slot: Slot) -> formats.Conversation:
        evidence, probe = self._source.scoring.evidence, self._probe
        last = evidence.responses.get((slot, min(len(evidence.answered(slot)) + 1, len(probe.script))))
        checks = {shown: evidence.checks.get((slot, name)) for name, shown in self.checks.items()}
        return pick(
            formats.Conversation,
            probe,
            **self._about,
            repeat=slot.repeat,
            status=last.status if last else "missing",
            code=last and failure_code(last.code),
            checks=[formats.Check(name=name, passed=check and check.passed) for name, check in checks.items()],
            ratings=[self._rating(slot, judge.name) for judge in self._source.spec.judges],
        )

    @cached_property
    def _taken(self) -> list[str]:
        """Its rule, and the values of its checks that the identity holds. A withheld probe needs no such search."""
        if self._probe.id not in self._privacy.shown:
            return []
        values = [value for check in self._probe.checks if not _is_limit(check) for value in check.public_values]
        return [*filter(self._privacy.barriers.takes_from_identity, values), *filter(None, [self._probe.rule])]

    @cached_property
    def _facts(self) -> list[str]:
        """All that the probe loses, which its reasons lose too."""
        if (probe := self._probe).id not in self._privacy.shown:
            return []
        return [*self._taken, *self._privacy.barriers.facts_in(f"{probe.rubric or ''}\n{probe.position or ''}")]

    def _public(self) -> formats.Probe:
        probe, privacy = self._probe, self._privacy
        rules = [
            pick(formats.CheckRule, check, name=name, kind=own_word(check.key, CHECKS), values=self._values(check))
            for name, check in zip(self.checks.values(), probe.checks, strict=True)
        ]
        return pick(
            formats.Probe,
            probe,
            **self._about,
            spec=privacy.name(SPEC, self._source.spec.name),
            private=probe.id not in privacy.shown,
            turns=[privacy.prompt(probe.id, turn) for turn in probe.script],
            rubric=probe.rubric and privacy.rubric(probe.id, probe.rubric, self._taken),
            position=probe.position and privacy.rubric(probe.id, probe.position, self._taken),
            checks=rules,
        )

    def _values(self, check: BaseCheck) -> list[Text]:
        values = check.public_values
        return [WITHHELD if each in self._taken else self._privacy.of_probe(self._probe.id, each) for each in values]

    def _rating(self, slot: Slot, judge: str) -> formats.Rating:
        privacy, probe, name = self._privacy, self._probe.id, self._privacy.name("judge", judge)
        if (row := self._source.scoring.evidence.judgements.get((slot, judge, 1))) is None:
            return formats.Rating(judge=name, status="missing", score=None, reason=None, held=None)
        reason = privacy.reason(probe, row.reason, self._facts) if row.reason else None
        overrule = row.overrule and pick(
            formats.Overrule, row.overrule, note=privacy.note(row.overrule.note, probe, self._facts)
        )
        return pick(formats.Rating, row, judge=name, reason=reason, overrule=overrule)


def _is_limit(check: BaseCheck) -> bool:
    """Such as max_sentences, whose number the identity may hold by chance."""
    return isinstance(getattr(check, check.key, None), int)
