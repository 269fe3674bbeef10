"""Which record goes in which table."""

from functools import cache

from soulcheck.records import Charge, CheckResult, Decision, Item, Judgement, Pin, Response, Run, Scoring
from soulcheck.registry import installed_kinds

FORMAT = 1

TABLE_OF: dict[type, str] = {
    Scoring: "scorings",
    Item: "items",
    Response: "responses",
    CheckResult: "checks",
    Judgement: "judgements",
    Decision: "decisions",
    Charge: "charges",
    Pin: "pins",
    Run: "runs",
}


@cache
def all_tables() -> dict[str, type]:
    """Each table's record, in the order of writing. A run's state is last, so it never looks finished too early."""
    results: dict[str, type] = {kind.table: kind.result for kind in installed_kinds().values()}
    return results | {table: record for record, table in TABLE_OF.items()}
