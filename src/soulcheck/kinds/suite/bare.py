"""The bare subject's replies from earlier runs. No edit of the identity can change them, so they are used again."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from soulcheck.kinds.suite.baseline import probes_in, subject_in, unpaid
from soulcheck.kinds.suite.held_against import Reusable
from soulcheck.kinds.suite.spec import SuiteSpec
from soulcheck.records import Response, Slot
from soulcheck.spec.targets import Subject
from soulcheck.store.evidence import Evidence
from soulcheck.store.history import History
from soulcheck.store.runs import read_runs

FRESH_FOR = timedelta(days=30)
_NO_BEARING_ON_REPLIES = {"price", "timeout", "concurrency", "api_key_env"}
_RUNS_THAT_ASKED = """
    select run_id from stored.responses join standing using (run_id)
    where spec = ? and kind = ? and subject = ? and reused_from is null and started_at > ?
    group by run_id order by max(started_at) desc
"""


def with_bare_replies(spec: SuiteSpec, history: History) -> SuiteSpec:
    """A script or an endpoint can change without a word in the spec, so only a named model's replies are kept."""
    controls = [each for each in spec.subjects if spec.is_asked_for_rules_alone(each) and (each.model or each.harness)]
    return spec.against(bare=tuple(found for each in controls for found in _earlier(spec, each, history)))


def _earlier(spec: SuiteSpec, control: Subject, history: History) -> list[Reusable]:
    rows = history.query(_RUNS_THAT_ASKED, [spec.name, spec.kind, control.name, datetime.now(UTC) - FRESH_FOR])
    probes, found = spec.probe_by_id, dict[Slot, Reusable]()
    for run in read_runs(history, [row["run_id"] for row in rows], evidence=False):
        run_id, then = run.standing.state.run_id, subject_in(run.standing, control.name)
        if then is None or _settings(then) != _settings(control):
            continue
        same = {old.id for old in probes_in(run.standing) if old.id in probes and probes[old.id].asks_as(old)}
        evidence = Evidence(history.records(Response, run_id, subject=control.name))
        for slot in (slot for slot, turn in evidence.responses if turn == 1 and slot.item in same):
            turns = evidence.answered(slot)
            if len(turns) == len(probes[slot.item].script) and turns[0].usage:
                marked = [replace(unpaid(turn), reused_from=run_id) for turn in turns]
                found.setdefault(slot, Reusable(version=turns[0].usage.model_version, turns=marked))
    return list(found.values())


def _settings(subject: Subject) -> dict[str, object]:
    return subject.model_dump(exclude=_NO_BEARING_ON_REPLIES)
