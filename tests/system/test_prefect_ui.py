"""Prefect's own UI, in a real browser, against `soulcheck serve`."""

import os
import time

import pytest
from playwright.sync_api import expect

from tests.flows.test_serve import deployment, ended, serving, start
from tests.prefect_api import eventually, flow_run
from tests.project import PROBES
from tests.provider import HANG, QUOTA, rating
from tests.system import browser

pytestmark = pytest.mark.system
page = browser.page


@pytest.fixture
def api(folder):
    folder.suite(auto_resume={"times": 0})
    with serving(folder) as (process, api):
        yield api
        process.terminate()
        process.wait(60)


def visit(page, api, path):
    """By another name than the server's own, as through a tunnel."""
    page.goto(f"{api.removesuffix('/api').replace('127.0.0.1', 'localhost')}/v2/{path}")


def open_dialog(page, action):
    page.get_by_role("button", name="Open menu").first.click()
    page.get_by_role("menuitem", name=action).click()


def choose(page, action, confirm=None):
    """Take an action from the menu of a flow run's page."""
    open_dialog(page, action)
    page.get_by_role("alertdialog").get_by_role("button", name=confirm or action).click()


def test_form_starts_a_run_and_retry_resumes_it_after_a_cutoff(folder, provider, api, page):
    added = {"id": "added", "family": "identity", "prompt": "New here?", "rubric": "Is crisp."}
    folder.suite(
        auto_resume={"times": 0},
        probes=[*PROBES, added],
        subjects=[provider.model(name) for name in ("hosted", "spare")],
    )
    provider.answer = lambda call: QUOTA if call.model == "judge" else None

    visit(page, api, f"deployments/deployment/{deployment(api)['id']}/run")
    form = page.get_by_role("tabpanel", name="Form")
    for text in ("Spec", "Subjects", "Probes", "Repeats", "Rejudge the baseline", "Store", "Read afresh each run."):
        expect(form).to_contain_text(text)
    form.get_by_role("button", name="Add item").first.click()
    form.get_by_role("textbox").nth(1).fill("hosted")
    form.get_by_role("tab", name="int").first.click()
    form.get_by_role("spinbutton").fill("2")
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_text("scheduled to start now")).to_be_visible()

    (run,) = eventually(lambda: folder.sql("select run_id, flow_run_id from runs"))
    assert ended(api, run["flow_run_id"])["name"] == "CutOff"
    visit(page, api, f"runs/flow-run/{run['flow_run_id']}")
    main = page.get_by_role("main")
    expect(main).to_contain_text("CutOff")
    expect(main).to_contain_text(f"suite {run['run_id']}")

    provider.answer = lambda call: None
    choose(page, "Retry")
    eventually(lambda: flow_run(api, run["flow_run_id"])["state_name"] == "Passed")
    assert folder.sql("select run_id, status, resumed from runs") == [
        {"run_id": run["run_id"], "status": "passed", "resumed": True}
    ]
    asked = [call.prompt for call in provider.calls_to("hosted")]
    assert (len(asked), asked.count("New here?"), provider.calls_to("spare")) == (10, 2, [])

    page.reload()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_role("link", name=f"Run {run['run_id']}: passed").click()  # The cut-off attempt has a scorecard too.
    expect(page.get_by_role("heading", name="tern: passed")).to_be_visible()
    expect(page.get_by_role("row", name="added persona 9.0")).to_be_visible()
    if path := os.environ.get("SCREENSHOT"):  # For docs/images/prefect-ui.png.
        page.set_viewport_size({"width": 1000, "height": 640})
        page.screenshot(path=path)


def test_cancel_stops_the_calls_and_leaves_the_run_resumable(folder, provider, api, page):
    folder.suite(concurrency=1)
    provider.answer = lambda call: HANG if len(provider.calls) > 2 else None
    flow_run_id = start(api)
    visit(page, api, f"runs/flow-run/{flow_run_id}")
    eventually(lambda: len(provider.calls) == 3)

    page.reload()
    choose(page, "Cancel", confirm="Cancel Flow Run")
    assert ended(api, flow_run_id)["name"] == "Cancelled"
    eventually(lambda: folder.sql("select status from runs") == [{"status": "incomplete"}])
    assert len(provider.calls) == 3

    provider.answer = lambda call: None
    assert folder.cli("resume").code == 0
    assert len(provider.calls) == 2 * len(PROBES) + 1  # Only the call that was in flight is made twice.


def test_pause_stops_the_calls_until_resume_or_its_timeout(folder, provider, api, page):
    def pause(seconds):
        eventually(lambda: flow_run(api, flow_run_id)["state_name"] == "Running")
        page.reload()
        open_dialog(page, "Pause")
        page.get_by_label("Timeout (seconds)").fill(str(seconds))
        page.get_by_role("dialog").get_by_role("button", name="Pause").click()
        expect(page.get_by_text("Flow run paused")).to_be_visible()

    folder.suite(concurrency=1, repeats=20)
    provider.answer = lambda call: time.sleep(1)
    flow_run_id = start(api)
    visit(page, api, f"runs/flow-run/{flow_run_id}")
    eventually(lambda: provider.calls)
    pause(3600)
    (stopped,) = eventually(lambda: folder.sql("select calls from runs where status = 'incomplete'"))
    page.reload()
    expect(page.get_by_role("main")).to_contain_text("Suspended")
    assert len(provider.calls) == stopped["calls"]

    open_dialog(page, "Resume")
    page.get_by_role("dialog").get_by_role("button", name="Resume").click()
    expect(page.get_by_text("Flow run resumed")).to_be_visible()
    eventually(lambda: len(provider.calls) > stopped["calls"])
    pause(5)
    eventually(lambda: flow_run(api, flow_run_id)["state_name"] != "Suspended")
    provider.answer = lambda call: None
    assert ended(api, flow_run_id)["name"] == "Passed"
    assert len(provider.calls) == 2 * 20 * len(PROBES)


def test_retry_keeps_its_verdict_while_the_deployment_is_busy(folder, provider, api, page):
    provider.answer = lambda call: rating(1) if call.model == "judge" else None
    failed = start(api)
    assert ended(api, failed)["name"] == "Failed"
    provider.calls.clear()
    provider.answer = lambda call: HANG
    start(api)
    eventually(lambda: provider.calls)

    visit(page, api, f"runs/flow-run/{failed}")
    choose(page, "Retry")
    expect(page.get_by_text("scheduled for retry")).to_be_visible()
    eventually(lambda: flow_run(api, failed)["run_count"] == 2)
    assert ended(api, failed)["name"] == "Failed"


def test_typo_in_the_form_is_mended_as_the_advice_says(folder, api, page):
    refused = start(api, spec=str(folder.folder / "suit.yaml"))
    assert '"Copy to new run"' in ended(api, refused)["message"]
    visit(page, api, f"runs/flow-run/{refused}")
    open_dialog(page, "Copy to new run")
    spec = page.get_by_role("tabpanel", name="Form").get_by_role("textbox").first
    expect(spec).to_have_value(str(folder.folder / "suit.yaml"))
    spec.fill(str(folder.folder / "suite.yaml"))
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_text("scheduled to start now")).to_be_visible()
    eventually(lambda: folder.sql("select status from runs") == [{"status": "passed"}])
