"""Stored 2D boxes: over the editor's views, and as a download."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.editor_page import CAMERAS

SPOT = np.array([0.0, 0.0, 1.0])


def test_one_key_shows_the_boxes_of_the_frame_and_a_link_downloads_them(
    page, editor, server, sequence, sequence_name, tmp_path
):
    card = page.get_by_role("region", name="2D boxes")
    editor.open(sequence, 3).press("2")
    expect(card).to_contain_text("This sequence has no boxes yet")
    left, top = CAMERAS["C2"].project(SPOT)[0].round()
    text = f"frame,camera,left,top,width,height,score,class\n3,C2,{left},{top},30.0,60.0,0.9,person\n"
    (tmp_path / "yolo.csv").write_text(text)
    server.command("import_detections", sequence_name, tmp_path / "yolo.csv")
    editor.press("2", "2")
    expect(card).to_contain_text("1 box from yolo (imported).")
    editor.expect_drawn("C2", SPOT)
    editor.expect_drawn("C1", SPOT, drawn=False)
    editor.press("2")
    expect(card).to_have_count(0)
    editor.expect_drawn("C2", SPOT, drawn=False)
    editor.open(sequence, 5).press("2")
    expect(card).to_contain_text("The nearest are in frame 3.")
    editor.expect_drawn("C2", SPOT, drawn=False)

    editor.button("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="yolo (imported)").click()
    assert download.value.path().read_text() == text
