"""Turns stored runs into the public records."""

from collections.abc import Mapping, Sequence
from functools import partial

from soulcheck.publish import formats
from soulcheck.publish.barriers import Barriers, PrivateTexts
from soulcheck.publish.marks import SPEC, WORDING, Thing
from soulcheck.publish.privacy import Privacy
from soulcheck.publish.receipts import Source, pick, receipts_of
from soulcheck.publish.redaction import Redactor
from soulcheck.publish.register import NumberRegister
from soulcheck.publish.text import own_word
from soulcheck.registry import installed_kinds
from soulcheck.spec.loading import stored_spec
from soulcheck.store.runs import StoredRun, StoredScoring


class Collection:
    """Takes runs, the oldest first, and hands out their public records."""

    def __init__(self, redactor: Redactor, register: NumberRegister, identities: Mapping[str, Sequence[str]]) -> None:
        """`identities` holds every text that each spec has had."""
        self._redactor, self._register = redactor, register
        self._identities = {spec: PrivateTexts(redactor, texts) for spec, texts in identities.items()}
        self._heads: list[formats.RunHead] = []
        self._rows: list[formats.IndexRow] = []
        self._probes: dict[tuple[str, str, int], formats.Probe] = {}

    def add(self, stored: StoredRun) -> tuple[formats.Run, formats.Matrix | None]:
        run, receipts = stored.standing.state, receipts_of(stored.run.kind)
        said = PrivateTexts(self._redactor, stored.said)
        sources = {each.number: self._source(each, said) for each in stored.scorings if each.results}
        standing = sources[stored.standing.number]
        head = pick(
            formats.RunHead,
            run,
            spec=standing.privacy.name(SPEC, run.spec),
            kind=own_word(run.kind, installed_kinds()),
            identity_revision=run.identity_digest and standing.privacy.number(Thing("identity", run.identity_digest)),
        )
        self._heads.append(head)
        self._rows += receipts.index_rows(standing)
        scorings = list(map(_public_scoring, sources.values()))
        return pick(formats.Run, head, scorings=scorings, standing=stored.standing.number), receipts.matrix(standing)

    def __len__(self) -> int:
        return len(self._heads)

    def index(self) -> formats.Index:
        return formats.Index(runs=tuple(self._heads), rows=tuple(self._rows))

    def probes(self) -> formats.Probes:
        return formats.Probes(probes=tuple(self._probes.values()))

    def _source(self, scoring: StoredScoring, said: PrivateTexts) -> Source:
        spec = stored_spec(scoring.spec_json)
        marks = self._register.marks(spec)
        wordings = [thing for thing, _ in receipts_of(spec.kind).inventory(spec) if thing.what == WORDING]
        shown = {each.probe for each in wordings} - {each.probe for each in wordings if not marks.allow(each)}
        barriers = Barriers(spec, scoring, self._identities[spec.name], said, shown, names_are_public=marks.is_public)
        privacy = Privacy(spec.name, marks, shown, partial(self._register.number, spec.name), barriers)
        return Source(scoring, spec, privacy, self._probes)


def _public_scoring(source: Source) -> formats.Scoring:
    scoring, privacy, receipts = source.scoring, source.privacy, receipts_of(source.spec.kind)
    judges = [
        formats.Judge(name=privacy.name("judge", judge.name), model=privacy.name("model", judge.source))
        for judge in source.spec.judges
    ]
    fields = receipts.scoring_fields(source) | {"results": list(receipts.results(source))}
    return pick(
        formats.Scoring, scoring, note=privacy.note(scoring.note) if scoring.note else None, judges=judges, **fields
    )
