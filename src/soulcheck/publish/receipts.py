"""What a kind publishes. By default that is the public fields of its results, and none of its items or replies."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_
from types import UnionType
from typing import Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import create_model

from soulcheck.errors import InputError
from soulcheck.publish import formats
from soulcheck.publish.marks import SPEC, Mark, Thing
from soulcheck.publish.privacy import Privacy
from soulcheck.publish.text import Text
from soulcheck.registry import Kind, kind_named
from soulcheck.report.blocks import Block, Table
from soulcheck.report.cells import Cell, badge
from soulcheck.report.words import interval, number
from soulcheck.spec.base import Spec
from soulcheck.store.runs import StoredScoring

P = TypeVar("P", bound=formats.Public)


@dataclass(frozen=True)
class Source:
    """One scoring to publish."""

    scoring: StoredScoring
    spec: Any
    privacy: Privacy
    """Every text that is published must pass through it."""
    probes: dict[tuple[str, str, int], formats.Probe]
    """The publication's probes so far, by spec, id and revision."""


class Receipts:
    public_kind: ClassVar[str | None] = None
    """What a published result gives as its kind, if not the kind's name."""
    derived_fields: ClassVar[dict[str, Any]] = {}
    """The types of the fields that are published in another form than they are stored."""
    tabled_apart: ClassVar[tuple[str, ...]] = ()
    """The fields that the plain table of `blocks` leaves out."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind

    @cached_property
    def format(self) -> type[formats.Result]:
        name = self.public_kind or self._kind.name
        fields = self.derived_fields | {key: _with_text(hint) for key, hint in self._stored_types.items()}
        for key in (key for key, hint in fields.items() if not formats.can_be_published(hint)):
            remedy = "take it out of public_fields, or give the kind its own receipts"
            raise InputError(f'the field "{key}" of the kind "{name}" has a type that cannot be published; {remedy}')
        return _format(self._kind.result.__name__, name, tuple(fields.items()))

    @cached_property
    def _stored_types(self) -> dict[str, Any]:
        result, hints = self._kind.result, get_type_hints(self._kind.result)
        return {
            key: hints.get(key) or get_type_hints(getattr(result, key).fget)["return"]
            for key in self._kind.public_fields
        }

    def inventory(self, spec: Any) -> Iterator[tuple[Thing, Mark]]:
        """List the spec's names and probes, each with its mark. What is listed keeps its number for good."""
        things = [Thing(SPEC, spec.name), *(Thing("subject", each.name) for each in spec.subjects)]
        things += (Thing("judge", each.name) for each in spec.judges)
        things += (Thing("model", each.source) for each in (*spec.subjects, *spec.judges))
        return ((thing, mark_of_spec(spec)) for thing in things)

    def public(self, source: Source, result: Any, **derived: object) -> formats.Result:
        """Return the public result. Any text in a public field that is not among the `derived` is taken for a name."""
        texts = [key for key, hint in self._stored_types.items() if key not in derived and _with_text(hint) != hint]
        named = {key: _named(source.privacy, key, getattr(result, key)) for key in texts}
        is_a_judge = not source.spec.subjects and any(judge.name == result.subject for judge in source.spec.judges)
        subject = source.privacy.name("judge" if is_a_judge else "subject", result.subject)
        return pick(self.format, result, subject=subject, **named, **derived)

    def results(self, source: Source) -> Iterator[formats.Result]:
        return (self.public(source, result) for result in source.scoring.results)

    def scoring_fields(self, source: Source) -> dict[str, object]:
        return {}

    def index_rows(self, standing: Source) -> Iterator[formats.IndexRow]:
        return iter(())

    def matrix(self, standing: Source) -> formats.Matrix | None:
        return None

    def blocks(self, run: formats.Run, scoring: formats.Scoring) -> Iterator[Block]:
        """The page is made from the public records alone."""
        names = [name for name in (*self.derived_fields, *self._kind.public_fields) if name not in self.tabled_apart]
        names = [name for name in names if any(getattr(result, name) not in (None, ()) for result in scoring.results)]
        rows = []
        for result in scoring.results:
            subject = [result.subject, result.cut_off and badge("cutoff")]
            rows.append([subject, *(_cell(name, getattr(result, name)) for name in names)])
        yield Table(["Subject", *(name.replace("_", " ").capitalize() for name in names)], rows)


@cache
def receipts_of(kind: str) -> Receipts:
    receipts: Receipts = kind_named(kind).load("receipts")(kind_named(kind))
    return receipts


def mark_of_spec(spec: Spec) -> Mark:
    return "public" if spec.public else None


def pick(public: type[P], record: object, **given: object) -> P:
    """The record's values for the fields that the format names, at every depth, with `given` in place of its own."""
    values = {name: getattr(record, name) for name in public.model_fields if hasattr(record, name)} | given
    return public.model_validate(values, from_attributes=True)


def _with_text(hint: Any) -> Any:
    """Return a stored field's type with `Text` in place of every `str`."""
    if get_origin(hint) is tuple:
        return tuple.__class_getitem__(tuple(map(_with_text, get_args(hint))))
    if get_origin(hint) in (Union, UnionType):
        return reduce(or_, map(_with_text, get_args(hint)))
    return Text if hint is str else hint


def _named(privacy: Privacy, what: str, value: object) -> object:
    if isinstance(value, tuple):
        return tuple(_named(privacy, what, each) for each in value)
    return privacy.name(what, value) if isinstance(value, str) else value


@cache
def _format(name: str, kind: str, fields: tuple[tuple[str, Any], ...]) -> type[formats.Result]:
    definitions: Any = {"kind": (Literal[kind], kind), **dict(fields)}
    return create_model(name, __base__=formats.Result, **definitions)


def _cell(name: str, value: Any) -> Cell:
    if name in ("status", "change", "verdict", "outcome"):
        return badge(value)
    if isinstance(value, tuple):
        return interval(value) if value and isinstance(value[0], float) else ", ".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(value, 2) if value is None or isinstance(value, float) else value
