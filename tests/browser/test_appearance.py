import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.browser.server import PATIENCE_S

PATIENT = {"timeout": PATIENCE_S * 1000}


@pytest.mark.usefixtures("backbone")
@pytest.mark.thorough
def test_train_find_merge_and_map(editor, sequence, server, scene, sequence_name, tmp_path):
    server.command("import_labels", sequence_name, scene / "truth.csv")
    page, project = editor.page, sequence.get()["project"]
    whole = sequence.tracks()[2]["id"]
    split = {"kind": "split", "identity": whole, "frame": 8, "new_identity": str(uuid.uuid4())}
    assert sequence.operate(split, base=sequence.get("outline/")["revision"]).ok

    page.goto(f"/projects/{project}/")
    page.get_by_role("link", name="Trained models").click()
    form = page.get_by_role("region", name="Train a model")
    form.get_by_label("Sequence").select_option(label=sequence_name)
    form.get_by_label("Last frame").fill("11")
    form.get_by_label("Steps").fill("12")
    form.get_by_role("button", name="Train").click()
    model = page.get_by_role("article").filter(has_text=f"Trained on {sequence_name}")
    expect(model).to_contain_text("unseen frames", **PATIENT)
    expect(model).to_contain_text("frames it was trained on")
    expect(model.get_by_role("img", name="Circle loss by step")).to_be_visible()

    with page.expect_download() as download:
        model.get_by_role("link", name="Download").click()
    download.value.save_as(copy := tmp_path / "copy.safetensors")
    page.get_by_label("Upload a model").set_input_files(scene / "truth.csv")
    expect(page.get_by_role("alert")).to_contain_text("not a whole safetensors file")
    page.get_by_label("Upload a model").set_input_files(copy)
    uploaded = page.get_by_role("article").filter(has_text="copy.safetensors")
    uploaded.get_by_role("button", name="Always use this").click()
    expect(uploaded).to_contain_text("chosen")

    # The uploaded model has no embeddings yet, so the search must ask for them.
    editor.open(sequence).find(2)
    editor.press("Shift+F")
    matches = page.get_by_role("dialog").get_by_role("option")
    expect(matches.first).to_have_accessible_name("Track 4", **PATIENT)
    expect(matches.last).to_contain_text("Elsewhere at the same time")
    with editor.actions(1):
        editor.press("m")
    expect(matches).to_have_count(2)
    assert sequence.tracks().keys() == {1, 2, 3}
    editor.press("Control+z")
    expect(matches).to_have_count(3)

    page.goto(f"/sequences/{sequence.id}/appearance/")
    page.get_by_role("button", name="Draw the map").click()
    expect(page.get_by_role("group", name="People").get_by_role("button")).to_have_count(4, **PATIENT)
    point, plot = sequence.get("embedding-map/")["points"][0], page.get_by_label("Map of embeddings")
    side = plot.bounding_box()["width"]
    position = {"x": 1 + point["u"] * (side - 2), "y": 1 + point["v"] * (side - 2)}
    plot.hover(position=position)
    expect(page.get_by_role("tooltip").locator("img")).to_have_js_property("naturalHeight", 128)
    plot.click(position=position)
    expect(page).to_have_url(re.compile(rf"/sequences/{sequence.id}/\?frame=\d+&select={point['number']}"))

    page.goto(f"/projects/{project}/appearance/")
    uploaded.get_by_role("button", name="Delete").click()
    uploaded.get_by_role("button", name="Delete for good").click()
    expect(uploaded).to_have_count(0)


def test_a_model_is_judged_by_the_loss_whose_task_stays_the_same(page, sequence):
    # As with many tracklets: the classifier's figures worsen while it gains rivals.
    losses = [(0.7, 54, 0.75), (2.7, 23, 0.39), (1.8, 17, 0.44)]
    curve = [
        {"step": step, "identity_loss": identity, "circle_loss": circle, "accuracy": accuracy}
        for step, (identity, circle, accuracy) in enumerate(losses, 1)
    ]
    model = {"id": 1, "name": "any", "created": "2026-01-01T00:00Z", "lessons": [], "scores": [], "curve": curve}
    page.route("**/appearance-models/", lambda route: route.fulfill(json={"models": [model], "in_use": []}))
    page.goto(f"/projects/{sequence.get()['project']}/appearance/")
    card = page.get_by_role("article", name="Model 1")
    expect(card).to_be_visible()
    assert re.findall(r"[\d.]+ → [\d.]+", card.inner_text()) == ["54.0 → 17.0"]
