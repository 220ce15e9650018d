"""The choices in the dialog that starts a run."""

from playwright.sync_api import expect

from tests.browser.server import SequenceApi

TRACKER_MODEL = """
from annotator.apps.sequences.models import Sequence
from tests.apps.registry.stand_ins import stand_in_tracker
stand_in_tracker(Sequence.objects.get(pk={sequence}))"""


def test_the_fine_tune_button_says_what_it_needs_and_then_starts_the_job(editor, server, scene):
    # In a project of its own, since fine-tuning looks at all of a project's sequences.
    server.commands(
        ["import_sequence", str(scene), "--name", "tuning", "--project", "Tuning"],
        ["add_member", "ada", "--role", "admin", "--project", "Tuning"],
        ["import_detections", "tuning", str(scene / "detections.csv")],
    )
    page, sequence = editor.page, SequenceApi(editor.page.context, "tuning")
    editor.open(sequence).press("p")
    button = page.get_by_role("button", name="Fine-tune on this project's done frames")
    button.click()
    expect(page.get_by_role("alert")).to_contain_text("marked done")
    assert sequence.get("jobs/") == []

    sequence.add_person({0: (-2, -1.5), 15: (1.75, -1.5)})
    assert sequence.operate({"kind": "mark_done", "first": 0, "last": 15, "done": True}).ok
    button.click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    job = page.get_by_role("region", name="Fine-tuning")
    job.get_by_role("button", name="Cancel").click()
    expect(job).to_contain_text("cancelled")
    assert [each["kind"] for each in sequence.get("jobs/")] == ["fine_tune"]


def test_the_chosen_tracker_goes_into_the_run(editor, sequence, server):
    server.command("shell", "--command", TRACKER_MODEL.format(sequence=sequence.get()["id"]))
    page, model = editor.open(sequence).page, sequence.get("run-options/")["tracker_models"][0]["id"]
    editor.press("p")
    choice = page.get_by_role("dialog").get_by_label("Tracker")
    choice.select_option("can")
    page.get_by_label("Use what people look like").uncheck()
    expect(page.get_by_role("dialog")).to_contain_text("The CAN method tracks by appearance")

    expect(choice.get_by_role("option").nth(1)).to_contain_text(f"on {sequence.get()['name']}")
    choice.select_option(index=1)
    with page.expect_response("**/runs/") as answer:
        editor.button("Start").click()
    sent = answer.value.request.post_data_json
    assert (answer.value.status, sent["tracker_model"], sent["method"]) == (202, model, "graph")
