"""The queue and the contact sheet, on runs with chosen mistakes."""

import re
import uuid

import numpy as np
import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from annotator.apps.sequences.selectors import sequence_named
from annotator.apps.sequences.services import adopt_frames
from annotator.data.tables import Instants, Tracks
from annotator.formats import scene_folder
from calibration.readers import cameras_json
from tests.apps.review.staging import as_id, stage_run, walk
from tests.apps.review.test_answers import ANN, BOB, MISTAKES
from tests.browser.editor_page import sign_in, stop_pushes, watched_context
from tests.browser.review_page import QueuePage, expect_painted
from tests.browser.server import SequenceApi, wait_until
from tests.scenes import COLOURS, FPS, REGION, corner_cameras, write_scene

SAME = "Are these two the same person?"
QUESTIONS = {
    "split": SAME,
    "swapped": "Did these two swap here?",
    "false": "Is this a real person?",
    "missing": "Is somebody missing here?",
    "short": "Does this track go on like this?",
    "astray": "Does this cuboid sit on its person?",
}
CLEO = walk(3, 0, 39, (-3, 0), (3, 0))
# What is proposed, and what the tracker believes.
RUNS = {name: mistake[:2] for name, mistake in MISTAKES.items()} | {
    "two splits": ([ANN[:20], as_id(3, ANN[22:]), BOB[:10], as_id(4, BOB[12:])], [ANN, BOB]),
    "right": ([ANN, BOB, CLEO],) * 2,
}

_COLOUR_AT_MIDDLE = """(image) => {
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(image, image.naturalWidth / 2, image.naturalHeight / 2, 1, 1, 0, 0, 1, 1);
    return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3);
}"""

_CUT_OFF = """() => [...document.querySelectorAll("button, a, input, aside")]
    .filter((each) => each.getBoundingClientRect().right > innerWidth || each.scrollWidth > each.clientWidth + 1)
    .map((each) => each.textContent)"""

# As if the 204 came before the card was first painted. A picture that has failed says so only once.
_FAIL_CROPS_AT_ONCE = """
    new MutationObserver(() => {
        for (const image of document.querySelectorAll(".crop img")) {
            if (window.failedOne) return;
            window.failedOne = image.early = true;
            image.dispatchEvent(new Event("error"));
        }
    }).observe(document, { childList: true, subtree: true });
    addEventListener("error", (event) => event.isTrusted && event.target.early && event.stopPropagation(), true);
"""

ROLE_A = (255, 179, 71)


def staged(run, *, filmed=False):
    """Most tests go without pictures, which cost more than all the rest."""
    return pytest.mark.parametrize(("run", "filmed"), [(run, filmed)])


def stage(name, run, folder):
    """Called in the server's own home."""
    call_command("import_sequence", folder, name=name)
    sequence = sequence_named(name)
    if not sequence.frame_count:
        adopt_frames(sequence, Instants(np.arange(40), np.arange(40) / FPS))
    stage_run(sequence, *RUNS[run])


@pytest.fixture(scope="module")
def sequences(request, tmp_path_factory, installation):
    """One for each test, all in one process, which is slow to start."""
    bare, script = tmp_path_factory.mktemp("bare"), [f"from {__name__} import stage"]
    cameras_json.write(bare / "cameras.json", corner_cameras())
    scene_folder.write_case(bare, FPS, REGION)
    for item in request.session.items:
        if getattr(item, "module", None) is request.module:
            run, folder = item.callspec.params["run"], bare
            if item.callspec.params["filmed"]:
                folder = tmp_path_factory.mktemp("filmed")
                write_scene(folder, frames=40, truth=Tracks.concatenate(RUNS[run][1]))
            script.append(f"stage({item.name!r}, {run!r}, {str(folder)!r})")
    installation.command("shell", "--command", "\n".join(script))


@pytest.fixture(scope="module")
def window(browser, installation):
    """Shared, since opening one costs more than most of these tests. What a browser keeps is kept by sequence."""
    installation.start()
    with watched_context(browser, installation) as context:
        context.new_page()
        yield context


@pytest.fixture
def context(window):
    yield window
    for page in window.pages[1:]:
        page.close()


@pytest.fixture
def sequence(request, sequences, page, run, filmed):
    return SequenceApi(page.context, request.node.name)


@pytest.fixture
def queue(page):
    return QueuePage(page)


def walks(sequence):
    """Each person's x and y in each of their frames, whatever their numbers."""
    found = []
    for track in sequence.tracks().values():
        frames, xs, ys = np.array([[k["frame"], k["cuboid"]["x"], k["cuboid"]["y"]] for k in track["keyframes"]]).T
        at = [frame for frame in range(40) if any(each["first"] <= frame <= each["last"] for each in track["segments"])]
        found.append(np.c_[at, np.interp(at, frames, xs), np.interp(at, frames, ys)].round(1).tolist())
    return sorted(found)


def walks_of(tracks):
    return sorted(
        np.c_[own.frame, own.cuboids.position[:, :2]].round(1).tolist() for _, own in Tracks.concatenate(tracks).by_id()
    )


def states(sequence):
    return {number: {each["state"] for each in track["segments"]} for number, track in sequence.tracks().items()}


@pytest.mark.parametrize(("run", "filmed"), [(run, False) for run in QUESTIONS])
def test_one_key_corrects_the_mistake_on_each_kind_of_card(queue, sequence, run):
    _, believed, _, verdict = MISTAKES[run]
    queue.open(sequence).go_to(QUESTIONS[run])
    for canvas in (queue.card.locator("canvas").first, queue.card.get_by_role("region", name="Map").locator("canvas")):
        expect_painted(canvas, ROLE_A)
    assert walks(sequence) != walks_of(believed)
    queue.answer(verdict)
    expect(queue.outcome).to_contain_text(f"{verdict.title()}: {QUESTIONS[run]}")
    assert walks(sequence) == walks_of(believed)


@staged("swapped", filmed=True)
def test_a_number_key_says_who_somebody_is_on_a_card_and_in_the_editor(queue, sequence, page, editor):
    before = walks(sequence)
    queue.open(sequence).go_to("Who is this?")
    portraits = queue.card.get_by_role("group", name="Who it may be").get_by_role("button").locator("img:first-child")
    colours = [each.evaluate(_COLOUR_AT_MIDDLE) for each in (queue.card.locator(".crop img").first, *portraits.all())]
    assert colours[0] == pytest.approx(colours[2], abs=25)
    assert colours[0] != pytest.approx(colours[1], abs=25)
    page.keyboard.press("2")
    expect(queue.outcome).to_contain_text("Moved frames 20-39")
    assert walks(sequence) == walks_of(RUNS["swapped"][1])
    page.keyboard.press("Control+z")
    wait_until(lambda: walks(sequence) == before, "the undo")

    page.goto(f"/sequences/{sequence.id}/?frame=36&select=1")
    editor.button("Pin").click()
    page.get_by_role("button", name="Person 2").wait_for()
    pinned = page.get_by_role("region", name="This person").locator("img").first
    wait_until(lambda: pinned.evaluate("(image) => image.naturalWidth"), "the crop")
    assert pinned.evaluate(_COLOUR_AT_MIDDLE) == pytest.approx(colours[0], abs=25)
    page.keyboard.press("2")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page).to_have_url(re.compile("select=2"))
    assert walks(sequence) == walks_of(RUNS["swapped"][1])
    page.keyboard.press("Control+z")
    wait_until(lambda: walks(sequence) == before, "the undo")


@staged("swapped")
def test_a_pin_is_not_offered_once_a_colleague_has_put_the_track_on_somebody_else(sequence, page, editor):
    page.goto(f"/sequences/{sequence.id}/?frame=36&select=1")
    editor.button("Pin").click()
    page.get_by_role("button", name="Person 2").wait_for()
    colleague = {"id": str(uuid.uuid4()), "client": sequence.client, "base": len(sequence.edits())}
    assert sequence.post("pins/", colleague | {"identity": sequence.tracks()[1]["id"], "frame": 36, "number": 2}).ok
    expect(page.get_by_role("dialog")).to_contain_text("Somebody has just changed this track")
    expect(page.get_by_role("button", name="Person 2")).to_be_hidden()


@staged("split", filmed=True)
def test_a_card_shows_its_person_and_undo_brings_it_back(queue, sequence, page):
    queue.open(sequence).go_to(SAME)
    subjects, before = queue.subjects(), walks(sequence)
    for side in ("Before", "After"):
        crop = queue.card.get_by_role("region", name=side).locator("img").first
        assert crop.evaluate(_COLOUR_AT_MIDDLE) == pytest.approx(COLOURS[0], abs=25)
    expect_painted(queue.card.locator("canvas").first, COLOURS[0])
    expect(queue.card.get_by_role("button", name="Yes")).to_contain_text("Merge them")
    queue.answer("yes")
    expect(queue.outcome).to_contain_text("Merged")

    page.keyboard.press("Control+z")
    expect(queue.outcome).to_contain_text("Undo: Yes")
    queue.wait_for_card()
    assert (queue.subjects(), walks(sequence)) == (subjects, before)

    page.keyboard.press("e")
    expect(page.get_by_role("region", name="Inspector")).to_contain_text("2 selected")
    assert 19 <= int(page.get_by_label("Frame", exact=True).input_value()) <= 22
    expect(page.get_by_role("link", name="Review")).to_have_attribute("href", f"/sequences/{sequence.id}/review/")


@staged("two splits")
def test_a_key_that_is_held_or_pressed_twice_answers_one_card(queue, sequence, page):
    queue.open(sequence).go_to(SAME)
    expect(page.locator(".question")).to_have_count(2)
    page.keyboard.down("y")
    queue.wait_for_card()
    page.keyboard.down("y")
    page.keyboard.up("y")
    queue.expect_saved()
    assert len(sequence.tracks()) == 3

    page.keyboard.press("Control+z")
    expect(queue.outcome).to_contain_text("Undo")
    queue.wait_for_card()
    # From within the page, so that a busy machine cannot put time between the two.
    page.evaluate("""async () => {
        for (const _ of [1, 2]) await dispatchEvent(new KeyboardEvent("keydown", { key: "y", code: "KeyY" }));
    }""")
    expect(queue.outcome).to_contain_text("Merged")
    queue.expect_saved()
    assert len(sequence.tracks()) == 3


@staged("split")
def test_a_colleague_gets_a_card_only_once_it_is_handed_back_and_then_lesser_ones(queue, sequence, page):
    queue.open(sequence).go_to(SAME)
    colleague = QueuePage(page.context.new_page()).open(sequence)
    expect(colleague.page.get_by_role("heading", name="Colleagues are reviewing the rest")).to_be_visible()
    subjects = queue.subjects()
    with page.expect_navigation():
        page.get_by_role("link", name="Sequences").click()
    colleague.wait_for_card()
    assert colleague.subjects() == subjects

    colleague.answer("yes")
    colleague.page.get_by_role("button", name="lesser question").click()
    colleague.wait_for_card()


@staged("two splits")
def test_an_answer_to_a_card_that_has_changed_is_not_applied_and_says_so(queue, sequence, page):
    queue.open(sequence).go_to(SAME)
    stop_pushes(page)
    page.route("**/operations/**", lambda route: route.abort())
    expect(queue.save_state).to_contain_text("Offline")
    gone = sequence.tracks()[int(queue.subjects()[0].split()[0])]
    assert sequence.operate({"kind": "delete", "identity": gone["id"]}, base=len(sequence.edits())).ok
    queue.answer("yes")
    expect(queue.outcome).to_contain_text("Not applied. The tracks on this card have changed")
    page.unroute("**/operations/**")
    queue.wait_for_card()
    queue.expect_saved()
    assert len(sequence.tracks()) == 3


@staged("two splits")
def test_answers_outlive_a_dead_server_and_an_expired_sign_in(queue, sequence, page):
    queue.open(sequence).go_to(SAME)
    page.route("**/api/**", lambda route: route.abort("connectionrefused"))
    queue.answer("yes")
    queue.answer("yes")
    expect(queue.save_state).to_have_text("2 changes not saved")
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    warning.value.dismiss()

    page.context.clear_cookies(name="annotator_session")
    page.unroute("**/api/**")
    page.get_by_role("link", name="Sign in again").click()
    sign_in(page, "ada")
    expect(page.get_by_role("log").get_by_text("Merged")).to_have_count(2)
    assert walks(sequence) == walks_of([ANN, BOB])


@staged("two splits")
def test_the_queue_keeps_to_the_range_and_says_what_to_do_once_it_is_dry(queue, sequence, page):
    queue.open(sequence, "?first=500")
    expect(page.get_by_role("heading", name="There is no frame in that range")).to_be_visible()
    page.get_by_label("First frame").fill("15")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Work left")).to_contain_text("frames 15\N{EN DASH}39")
    queue.go_to(SAME)
    queue.answer("yes")
    expect(queue.next_steps).to_be_visible()
    assert walks(sequence) == walks_of([ANN, BOB[:10], as_id(4, BOB[12:])])
    expect(page.get_by_role("region", name="Work left")).to_contain_text(re.compile("^0 questions left"))
    queue.next_steps.click()
    expect(page.get_by_role("img", name="Path of")).to_have_count(2)


@staged("right", filmed=True)
def test_the_contact_sheet_verifies_deletes_accepts_and_undoes(sequence, page):
    def press(key, on):
        expect(page.get_by_role("article", name=f"Track {on}").get_by_role("button", name="Verify")).to_be_enabled()
        page.keyboard.press(key)

    def expect_states(*wanted):
        wait_until(lambda: [states(sequence).get(n) for n in (1, 2, 3)] == [each and {each} for each in wanted], wanted)

    page.goto(f"/sequences/{sequence.id}/tracks/")
    press("s", on=1)
    crops = page.get_by_role("article", name="Track 2").locator("img")
    expect(page.get_by_role("article", name="Track 2").get_by_role("button", name="Verify")).to_be_enabled()
    assert crops.first.evaluate(_COLOUR_AT_MIDDLE) == pytest.approx(COLOURS[1], abs=25)
    press("y", on=2)
    press("Delete", on=3)
    expect(page.get_by_role("heading", name="That was the last track")).to_be_visible()
    expect_states("proposed", "verified", None)

    page.keyboard.press("Control+z")
    press("Shift+A", on=3)
    expect_states("accepted", "verified", "accepted")
    press("e", on=3)
    expect(page).to_have_url(re.compile(r"frame=0&select=3$"))
    expect(page.get_by_role("region", name="Inspector").get_by_label("Number")).to_have_value("3")


def verify_button(page, number):
    button = page.get_by_role("article", name=f"Track {number}").get_by_role("button", name="Verify")
    expect(button).to_be_enabled()
    return button


@staged("right")
def test_a_double_click_does_not_act_on_the_row_that_slides_under_the_pointer(sequence, page):
    page.goto(f"/sequences/{sequence.id}/tracks/")
    verify_button(page, 1).click()
    verify_button(page, 2).dispatch_event("click", {"detail": 2})
    page.get_by_role("article", name="Track 3").dispatch_event("click", {"detail": 2})
    assert page.locator(".sheet-rows > [aria-current=true]").get_attribute("aria-label") == "Track 2"


@staged("right")
def test_the_contact_sheet_verifies_and_speaks_of_its_range_alone(sequence, page):
    page.goto(f"/sequences/{sequence.id}/tracks/?first=10&last=15")
    for number in (1, 2, 3):
        verify_button(page, number).click()
    expect(page.locator(".empty")).to_contain_text("No track is left to verify in frames 10\N{EN DASH}15")
    expect(page.locator(".empty")).to_contain_text("In other frames: 3 tracks still to verify")
    for track in sequence.tracks().values():
        assert [(each["first"], each["last"]) for each in track["segments"] if each["state"] == "verified"] == [
            (10, 15)
        ]


@staged("split")
def test_the_queue_and_the_contact_sheet_fit_a_window_of_1024_pixels(queue, sequence, page):
    page.set_viewport_size({"width": 1024, "height": 768})
    queue.open(sequence).wait_for_card()
    assert page.evaluate(_CUT_OFF) == []
    page.get_by_role("link", name="Contact sheet").click()
    expect(page.get_by_role("button", name="Verify")).to_be_visible()
    assert page.evaluate(_CUT_OFF) == []


@staged("split", filmed=True)
def test_a_card_takes_an_answer_although_a_crop_has_nothing_to_show(queue, sequence, page):
    page.route("**/crops/**", lambda route: route.fulfill(status=204))
    page.add_init_script(_FAIL_CROPS_AT_ONCE)
    queue.open(sequence).answer("unsure")
    expect(queue.outcome).to_contain_text("Unsure")


@staged("missing")
def test_an_unsure_card_is_taken_again_and_its_fault_is_resolved_in_the_editor(queue, sequence, page):
    queue.open(sequence).go_to(QUESTIONS["missing"])
    queue.answer("unsure")
    expect(queue.next_steps).to_be_visible()
    page.get_by_role("button", name="Look again").click()
    expect(queue.card).to_contain_text("ada was unsure about this.")
    queue.answer("neither")
    expect(page.get_by_role("group", name="What is wrong?")).to_be_visible()
    page.keyboard.press("3")
    page.get_by_role("textbox", name="What is wrong?").press_sequentially("<b>Any</b> 2 nuns\n")
    places = page.get_by_role("region", name="Places to fix")
    expect(places).to_contain_text("<b>Any</b> 2 nuns")
    places.get_by_role("button", name="Resolve").dblclick()
    expect(places).to_be_hidden()
    page.keyboard.press("Control+z")
    places.get_by_role("link", name="Not labelled, frame 20").click()
    page.get_by_role("region", name="Comments").get_by_role("button", name="Resolve").click()
    wait_until(lambda: sequence.get("places-to-fix/")["count"] == 0, "the comment to be resolved")
