"""The researcher's page with its overlay, and following a person in the editor."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.review_page import expect_painted
from tests.scenes import walkers

TRUTH = walkers(16)
NOBODY_AT = (0, -3.5)


def as_csv(name, rows):
    lines = ["frame,id,x,y,score", *(",".join(map(str, row)) for row in rows)]
    return {"name": name, "mimeType": "text/csv", "buffer": "\n".join(lines).encode()}


def import_run(page, file):
    page.get_by_label("CSV of").set_input_files(file)
    page.get_by_role("button", name="Import, and replace proposals").click()


def test_runs_are_imported_scored_compared_and_overlaid_on_the_truth(editor, sequence, server, scene, sequence_name):
    page = editor.page
    right = [(*row, 0.95) for row in zip(TRUTH.frame, TRUTH.id, *TRUTH.cuboids.position[:, :2].T, strict=True)]
    # Person 1 is missed in four frames, person 2 becomes track 8, and track 9 is nobody in two.
    flawed = [(f, 8 if (n == 2 and f >= 8) else n, *rest) for f, n, *rest in right if not (n == 1 and f >= 12)]
    flawed += [(frame, 9, *NOBODY_AT, 0.3) for frame in (4, 5)]

    page.goto(f"/sequences/{sequence.id}/runs/")
    expect(page.get_by_role("heading", name="Nothing has been tracked yet")).to_be_visible()
    import_run(page, as_csv("bad.csv", [(0, 1, "east", 0, 1)]))
    expect(page.get_by_role("alert")).to_contain_text(re.compile("bad.csv", re.IGNORECASE))
    server.command("import_labels", sequence_name, scene / "truth.csv")
    import_run(page, as_csv("right.csv", right))
    expect(page.get_by_text("None on the scored frames.")).to_be_visible()
    import_run(page, as_csv("<b>flawed.csv", flawed))
    expect(page.get_by_role("heading", level=1, name="<b>flawed")).to_be_visible()
    expect(page.get_by_role("region", name="What was scored")).to_contain_text("16 done frames")
    expect(page.get_by_role("region", name="Reliability").locator("circle title")).to_have_text(
        ["2 cuboids at 30%: 0% were right", "44 cuboids at 95%: 100% were right"]
    )

    page.get_by_label("Compare with").select_option(index=1)
    mota = 100 * (1 - (4 + 2 + 1) / 48)
    expect(page.get_by_role("row", name="MOTA").get_by_role("cell")).to_have_text(
        [f"{mota:.1f}", "100.0", f"\N{MINUS SIGN}{100 - mota:.1f}"]
    )
    mistakes = page.get_by_role("region", name=re.compile("Mistakes of .*flawed"))
    expect(mistakes.get_by_role("link")).to_contain_text(["Person 1 is missed", "T9 is nobody", "from T2 to T8"])
    mistakes.get_by_label("Number of a track").fill("t8")
    expect(mistakes.get_by_role("link")).to_contain_text(["Person 2 goes"])
    mistakes.get_by_label("Number of a track").fill("")
    mistakes.get_by_role("button", name="False tracks").click()
    mistakes.get_by_role("link").click()

    editor.expect_frame(4)
    edge = (NOBODY_AT[0] - 0.25, NOBODY_AT[1] - 0.25, 0.4)
    for key, shown in [("f", True), ("Shift+O", False), ("Shift+O", True)]:
        editor.press(key)
        editor.expect_drawn("C1", edge, shown)
        for view in ("C3", "Map"):
            expect_painted(editor.canvas(view, "backdrop"), (255, 255, 255), shown)
    editor.press("f")
    editor.expect_drawn("C1", edge, drawn=False)
    expect(page).to_have_url(re.compile(r"frame=6&run=\d+&track=9$"))
    page.get_by_role("region", name="Overlaid run").get_by_role("link").click()
    expect(page.get_by_role("heading", level=1, name="flawed")).to_be_visible()


def test_the_runs_page_keeps_a_typed_name_and_shows_coverage_beside_the_score(
    page, sequence, server, scene, sequence_name
):
    server.command("import_labels", sequence_name, scene / "truth.csv")
    early = TRUTH[TRUTH.frame < 4]
    page.goto(f"/sequences/{sequence.id}/runs/")
    page.get_by_label("Name").fill("Stops early")
    page.reload()
    assert page.get_by_label("Name").input_value() == "Stops early"
    rows = zip(early.frame, early.id, *early.cuboids.position[:, :2].T, early.score, strict=True)
    import_run(page, as_csv("a.csv", rows))
    expect(page.get_by_role("row", name="MOTA")).to_contain_text("100.0")
    assert "Coverage of the truth\t25%" in page.get_by_role("table", name="Metrics").inner_text()
    expect(page.get_by_role("region", name="What was scored")).to_contain_text("covers only 4 of the 16 frames")
    expect(page.get_by_role("link", name="Stops early")).to_contain_text("Spans 25% of the sequence")
    expect(page.get_by_label("Name")).to_have_value("")


def test_one_click_and_one_key_follow_a_person_both_ways_as_one_undo_step(
    editor, sequence, server, scene, sequence_name
):
    server.command("import_detections", sequence_name, scene / "detections.csv")
    own = TRUTH[TRUTH.id == 1]
    editor.open(sequence, frame=4).click("C1", own.cuboids.position[4])
    editor.press("Shift+T")
    expect(editor.notice).to_contain_text("over frames")
    editor.expect_saved()
    (track,) = sequence.tracks().values()
    assert (track["segments"][0]["first"], track["segments"][-1]["last"]) == (0, 15)
    for keyframe in track["keyframes"]:
        place = keyframe["cuboid"]["x"], keyframe["cuboid"]["y"]
        assert place == pytest.approx(own.cuboids.position[keyframe["frame"], :2], abs=0.25)

    editor.press("Shift+H")
    expect(editor.page.get_by_role("region", name="History")).to_contain_text("Followed through the detections")
    editor.press("Control+z")
    expect(editor.notice).to_contain_text("Undo: Follow")
    editor.expect_saved()
    assert sequence.spans(track["number"]) == [(4, 4)]
