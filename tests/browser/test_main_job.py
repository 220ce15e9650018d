"""From signing in to an export, through the real server and workers."""

import csv
import io
import re
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.editor_page import EditorPage, sign_in
from tests.browser.server import PASSWORD, PATIENCE_S, SequenceApi

FRAME = 4


def position(cuboid, height=0.0):
    return np.array([cuboid["x"], cuboid["y"], height])


def cuboid_at(sequence, number, frame):
    """Proposals have few keyframes. The scene's frames are evenly spaced."""
    keyframes = sequence.tracks()[number]["keyframes"]
    frames, cuboids = [each["frame"] for each in keyframes], [each["cuboid"] for each in keyframes]
    values = {name: np.interp(frame, frames, [each[name] for each in cuboids]) for name in ("x", "y", "z", "height")}
    return {name: round(float(value), 6) for name, value in values.items()}


def read_split(archive, split):
    name = next(name for name in archive.namelist() if name.endswith(f"{split}/tracks.csv"))
    rows = csv.DictReader(io.StringIO(archive.read(name).decode()))
    return {(int(row["frame"]), int(row["id"])): (float(row["x"]), float(row["y"])) for row in rows}


@pytest.mark.usefixtures("backbone")
def test_propose_move_swap_undo_reload_and_export(context, server, scene, sequence_name):
    server.command("import_detections", sequence_name, scene / "detections.csv")
    page = context.new_page()
    page.goto("/")
    sign_in(page, "ada")
    page.get_by_role("link", name=sequence_name).click()
    editor, sequence = EditorPage(page), SequenceApi(context, sequence_name)
    page.get_by_role("link", name="Propose tracks").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"About \d+ (s|min) for 16 frames"))
    editor.button("Start").click()
    job = page.get_by_role("region", name="Proposals")
    expect(job.get_by_role("button", name="Dismiss")).to_be_visible(timeout=PATIENCE_S * 1000)
    expect(job).to_contain_text("finished")
    expect(editor.button("Accept all 3")).to_be_visible()

    editor.press(*"f" * FRAME)
    editor.expect_frame(FRAME)
    near, _, far = sorted(sequence.tracks(), key=lambda number: cuboid_at(sequence, number, FRAME)["y"])
    cuboid = cuboid_at(sequence, near, FRAME)
    start = position(cuboid)
    end = start + np.array([0.5, -1.5, 0])
    # The handle on top of the selected cuboid shows where it is in the other view.
    up = np.array([0, 0, cuboid["height"]])
    editor.row(near).click()
    editor.expect_drawn("C2", start + up)
    editor.expect_drawn("C2", end + up, drawn=False)
    editor.grab("C1", start, end)
    editor.expect_drawn("C2", end + up)
    editor.expect_drawn("C2", start + up, drawn=False)
    page.mouse.up()
    editor.expect_saved()
    assert position(cuboid_at(sequence, near, FRAME)) == pytest.approx(end, abs=0.06)

    before = sequence.tracks()
    moved, other = cuboid_at(sequence, near, FRAME), cuboid_at(sequence, far, FRAME)
    editor.click("C4", position(other, height=0.9), modifiers=["Shift"])
    editor.press("x")
    editor.expect_saved()
    assert (cuboid_at(sequence, near, FRAME), cuboid_at(sequence, far, FRAME)) == (other, moved)
    assert sequence.tracks()[near]["keyframes"][0] == before[near]["keyframes"][0]

    editor.press("Control+z")
    editor.expect_saved()
    assert sequence.tracks() == before

    expect(page).to_have_url(re.compile(rf"\?frame={FRAME}&select={near},{far}$"))
    page.reload()
    editor.expect_frame(FRAME)
    editor.row(near).click()
    expect(editor.field("x")).to_have_value(f"{moved['x']:.2f}")
    editor.expect_drawn("C2", end + up)

    editor.button("Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 tracks would be left out")
    editor.button("Train 90% / test 10%").click()
    page.get_by_label("Include proposed tracks").check()
    page.get_by_role("dialog").get_by_role("button", name="Export").click()
    with page.expect_download(timeout=PATIENCE_S * 1000) as download:
        page.get_by_role("link", name="Download").click(timeout=PATIENCE_S * 1000)
    with zipfile.ZipFile(download.value.path()) as archive:
        train, test = read_split(archive, "train"), read_split(archive, "test")
    assert train[FRAME, near] == pytest.approx((moved["x"], moved["y"]), abs=1e-3)
    assert train[FRAME, far] == pytest.approx((other["x"], other["y"]), abs=1e-3)
    assert ({frame for frame, _ in train}, {frame for frame, _ in test}) == (set(range(14)), {14, 15})


# A run as its row shows it. No worker has it and its heartbeat never ages, so it cannot end before it is cancelled.
ENDLESS_RUN = """
from datetime import timedelta
from django.contrib.auth.models import User
from django.utils import timezone
from annotator.apps.jobs.models import Job
Job.objects.create(
    sequence_id={sequence}, author=User.objects.get(username="ada"), kind="propose", arguments={{}},
    state="running", progress=0.4, heartbeat=timezone.now() + timedelta(days=1),
)"""


def test_a_run_shows_its_progress_in_the_editor_and_on_the_jobs_page_and_can_be_cancelled(editor, sequence, server):
    server.command("shell", "--command", ENDLESS_RUN.format(sequence=sequence.id))
    editor.page.goto("/jobs/")
    job = editor.page.get_by_role("region", name="Proposals").first
    expect(job).to_contain_text("40%")
    job.get_by_role("link").click()
    expect(editor.page.get_by_role("region", name="Next step")).to_contain_text("40%")
    editor.page.get_by_role("link", name="Open the editor").click()
    editor.expect_frame(0)
    job.get_by_role("button", name="Cancel").click()
    expect(job).to_contain_text("cancelled")
    assert sequence.get("jobs/")[0]["state"] == "cancelled"


def test_a_failed_run_says_why(editor, sequence):
    page = editor.open(sequence).page
    jobs = page.get_by_role("region", name="Proposals")
    editor.press("p")
    page.get_by_label("Last frame").fill("99")
    expect(page.get_by_role("alert")).to_have_text("The frames run from 0 to 15.")
    expect(editor.button("Start")).to_be_disabled()
    page.get_by_label("Last frame").fill("3")
    expect(page.get_by_role("dialog")).to_contain_text("4 frames, with 16 pictures to detect objects in")
    editor.button("Start").click()
    expect(jobs).to_contain_text("failed", timeout=PATIENCE_S * 1000)
    expect(jobs).to_contain_text("no-detector")
    editor.button("Dismiss").click()
    expect(jobs).to_have_count(0)


def test_a_half_filled_form_is_not_shown_to_the_next_user_of_the_browser(context, server):
    server.command("add_member", "cleo", "--role", "annotator", stdin=PASSWORD)
    page = context.new_page()
    purpose = page.get_by_label("What it is for")
    for username, kept in (("cleo", ""), ("ada", ""), ("cleo", "a script of cleo")):
        page.goto("/")
        sign_in(page, username)
        page.get_by_role("link", name=username, exact=True).click()
        expect(purpose).to_have_value(kept)
        purpose.fill(f"a script of {username}")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_an_annotator_is_offered_no_runs_or_exports_and_can_sign_out(context, server, sequence_name):
    server.command("add_member", "ben", "--role", "annotator", stdin=PASSWORD)
    page = context.new_page()
    page.goto("/")
    sign_in(page, "ben")
    page.get_by_role("link", name=sequence_name).click()
    next_step = page.get_by_role("region", name="Next step")
    expect(next_step).to_contain_text("A researcher or an admin must")
    expect(next_step.get_by_role("link")).to_have_count(0)
    page.get_by_role("link", name="Open the editor").click()
    editor = EditorPage(page)
    expect(editor.button("New")).to_be_visible()
    expect(editor.button("Propose").or_(editor.button("Export"))).to_have_count(0)
    editor.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Swap two identities")
    expect(page.get_by_role("dialog")).not_to_contain_text("Export")
    editor.press("Escape")

    page.get_by_role("link", name="Sequences").click()
    editor.button("Sign out").click()
    expect(editor.button("Sign in")).to_be_visible()
    assert context.request.get("/api/me/").status == 401
