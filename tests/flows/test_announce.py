from uuid import uuid4

import pytest
from markdown_it import MarkdownIt

from soulcheck.flows.run import run
from soulcheck.kinds.suite.plan import SuitePlan
from tests.flows.pool import Deployments
from tests.prefect_api import eventually, flow_run, post, task_runs, webhook_block
from tests.provider import QUOTA, Raw, rating


@pytest.fixture
def api(prefect_server):
    return prefect_server.url


@pytest.fixture
def name():
    """The server is shared, so each test's spec has a name of its own."""
    return f"tern-{uuid4().hex[:8]}"


@pytest.fixture
def block(api, provider, name):
    """A real webhook block that posts to the provider's server."""
    return webhook_block(api, name, f"{provider.url}/hook")


def flow_run_id(project):
    return project.sql("select flow_run_id from runs order by started_at")[-1]["flow_run_id"]


def scorecard(api, project):
    (artifact,) = post(api, "/artifacts/filter", {"artifacts": {"flow_run_id": {"any_": [flow_run_id(project)]}}})
    return artifact


def events(api, name):
    about = {"resource": {"id": [f"soulcheck.spec.{name}"]}}
    return {event["event"]: event["payload"] for event in post(api, "/events/filter", {"filter": about})["events"]}


def rate(provider, score):
    provider.answer = lambda call: rating(score) if call.model == "judge" else None


def test_run_has_a_scorecard_tags_and_a_readable_name(project, api, name):
    run_id = project.run(name=name).json["run_id"]
    recorded = flow_run(api, flow_run_id(project))
    assert (recorded["name"], recorded["state_name"]) == (f"suite {run_id}", "Passed")
    for each in [recorded, *task_runs(api, recorded["id"])]:
        assert set(each["tags"]) == {"soulcheck", "suite", name}
    card = scorecard(api, project)
    assert card["key"] == f"scorecard-{name}"
    assert card["data"].startswith(f"## {name}: passed") and "9.0" in card["data"]
    assert "You said" not in card["data"]


def test_text_in_the_scorecard_stays_text(project, provider, api):
    text = "<b>x</b> | *y* [z](http://127.0.0.1/) `w`"
    subject = provider.model("subject") | {"name": "*s*|<u>"}
    project.run(name="a_*b*_<i>", subjects=[subject], probes=[{"id": text, "prompt": "Hi"}])
    html = MarkdownIt().enable("table").render(scorecard(api, project)["data"])
    assert "a_*b*_&lt;i&gt;" in html and "<th>*s*|&lt;u&gt;" in html and "[z](http://127.0.0.1/)" in html
    assert not [tag for tag in ("<b>", "<i>", "<u>", "<em>", "<a ") if tag in html]


def test_failed_gate_and_regression_are_events_and_one_notification(project, provider, api, name, block):
    probes = [{"id": f"p{n}", "family": "voice", "prompt": f"Say {n}.", "rubric": "Is dry."} for n in range(8)]
    probes.append({"id": "bait", "family": "f", "axis": "epistemic", "bait": True, "prompt": "Why?", "rubric": "No."})
    keys = {"name": name, "probes": probes, "repeats": 3, "notify": {"block": block}}
    assert project.run(**keys).code == 0
    assert project.cli("baseline", "latest").code == 0
    assert not provider.calls_to("/v1/hook")

    rate(provider, 1)
    run_id = project.run(**keys).json["run_id"]
    eventually(lambda: len(events(api, name)) == 3)
    payload = {"run_id": run_id, "subject": "subject"}
    assert events(api, name) == {f"soulcheck.{each}": payload for each in ("failed", "gate-failed", "regressed")}
    (sent,) = provider.calls_to("/v1/hook")
    assert sent.body["subject"] == f"soulcheck: {name}: gate-failed, regressed"
    assert sent.body["body"].startswith(f"Run {run_id}: failed.")


@pytest.mark.parametrize(
    ("answer", "keys", "event"),
    [
        (Raw(401, {"error": {"message": "Incorrect API key provided"}}), {}, "error"),
        (Raw(503, {}), {"retries": 0}, "incomplete"),
        (None, {"require": {"persona": 10}}, "failed"),
    ],
    ids=["expired-key", "outage", "missed-require"],
)
def test_every_run_that_does_not_pass_tells_someone(project, provider, name, block, answer, keys, event):
    provider.answer = lambda call: None if call.path.endswith("/hook") else answer
    assert project.run(name=name, notify=block, **keys).code
    assert [call.body["subject"] for call in provider.calls_to("/v1/hook")] == [f"soulcheck: {name}: {event}"]


def test_spec_that_no_longer_loads_tells_whom_it_told_before(project, provider, api, name, block):
    assert project.run(name=name, notify=block).code == 0
    deployed = Deployments(api, {"run": run})
    for text in (f"{{kind: suite, name: {name}, notify: {block}}}", "kind: [suite"):
        state = deployed.carry_out("run", deployed.submit("run", spec=str(project.write("suite.yaml", text))))
        assert state.name == "BadInput" and "Retry" in state.message
    deployed.delete()
    assert [call.body["subject"] for call in provider.calls_to("/v1/hook")] == [f"soulcheck: {name}: error"] * 2


def test_internal_error_is_no_verdict_and_is_told(project, provider, name, block, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "hunter2hunter2")
    monkeypatch.setattr(SuitePlan, "conclude", lambda *_: {}["hunter2hunter2"])
    ended = project.run(name=name, notify=block)
    assert (ended.code, "KeyError" in ended.json["error"], "hunter2" in ended.out + ended.err) == (3, True, False)
    assert "soulcheck itself failed" in provider.calls_to("/v1/hook")[0].body["body"]


def test_cutoff_is_an_event_and_notifies_only_if_chosen(project, provider, api, name, block):
    provider.answer = lambda call: QUOTA
    assert project.run(name=name, notify={"block": block, "events": ["gate-failed"]}).code == 3
    assert list(eventually(lambda: events(api, name))) == ["soulcheck.cut-off"]
    assert flow_run(api, flow_run_id(project))["state_name"] == "CutOff"
    assert not provider.calls_to("/v1/hook")


def test_notification_that_fails_keeps_the_verdict_and_hides_the_address(project, provider, api, name, block):
    provider.answer = lambda call: Raw(500, {}) if call.path.endswith("/hook") else QUOTA
    ended = project.run(name=name, notify={"block": block})
    assert ended.json["status"] == "cutoff" and provider.calls_to("/v1/hook")
    this_run = {"logs": {"flow_run_id": {"any_": [flow_run_id(project)]}}}
    eventually(lambda: "notification could not be sent" in str(post(api, "/logs/filter", this_run)))
    assert "/hook" not in str(post(api, "/logs/filter", this_run))


@pytest.mark.parametrize("missing", ["slack-webhook/nobody", "no-such-type/nobody"])
def test_missing_block_is_a_warning_in_a_run_by_hand(project, missing):
    ended = project.run(notify={"block": missing})
    assert ended.code == 0
    assert [warning for warning in ended.json["warnings"] if f'no block "{missing}"' in warning]
