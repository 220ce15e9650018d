"""The review queue and the editor in Firefox."""

import numpy as np
import pytest

from annotator.client import connect
from annotator.data.tables import Tracks
from tests.browser.editor_page import CAMERAS
from tests.browser.firefox import running_firefox
from tests.browser.server import PASSWORD, wait_until
from tests.browser.test_review import ANN, RUNS, SAME, walks_of
from tests.scenes import COLOURS, write_scene

CARD, SAVE_STATE = "article[aria-label=Card]", "[aria-label='Save state']"


@pytest.fixture
def firefox(server, tmp_path):
    with running_firefox(server.url, tmp_path) as firefox:
        firefox.goto("/")
        firefox.find("[name=username]").send_keys("ada")
        firefox.find("[name=password]").send_keys(PASSWORD + "\ue007")
        firefox.expect_text("h1", "Sequences")
        yield firefox


@pytest.fixture
def sequence(server, tmp_path):
    """Videos of one person, whom the run has cut in two."""
    write_scene(folder := tmp_path / "scene", frames=40, truth=Tracks.concatenate(RUNS["split"][1]), videos=True)
    script = f"from tests.browser.test_review import stage\nstage('firefox', 'split', {str(folder)!r})"
    server.command("shell", "--command", script)
    with connect(server.url, "Default", token=server.command("make_token", "ada")) as project:
        yield project.sequence("firefox")


def on_screen(firefox, point):
    camera, box = CAMERAS["C1"], firefox.find("[aria-label=C1] canvas.overlay").rect
    corner, pane = np.array([box["x"], box["y"]]), np.array([box["width"], box["height"]])
    picture = np.array([camera.width, camera.height])
    return corner + pane / 2 + (camera.project(point)[0] - (picture - 1) / 2) * min(pane / picture)


def test_pictures_are_painted_and_an_answer_and_an_edit_are_saved(firefox, sequence):
    firefox.goto(f"/sequences/{sequence.id}/review/")
    firefox.expect_text(CARD, SAME)
    view = firefox.find(f"{CARD} canvas").rect
    firefox.expect_colour(COLOURS[0], view["x"], view["y"], view["width"], view["height"])
    firefox.find(f"{CARD} button[aria-disabled=false]")
    firefox.press("y")
    firefox.expect_text("[role=log]", f"Yes: {SAME}")
    firefox.expect_text(SAVE_STATE, "Saved")
    assert walks_of([sequence.labels().tracks]) == walks_of(RUNS["split"][1])

    firefox.goto(f"/sequences/{sequence.id}/?frame=4")
    for frame, keys in ((4, ""), (12, "f" * 8)):
        firefox.press(*keys)
        firefox.expect_colour(COLOURS[0], *on_screen(firefox, ANN.cuboids.position[frame] + [0, 0, 0.9]) - 3, 7, 7)
    wait_until(lambda: "frame=12" in firefox.driver.get_url(), "frame 12", patience_s=30)
    firefox.drag(on_screen(firefox, ANN.cuboids.position[12]), on_screen(firefox, (0, -3, 0)))
    wait_until(lambda: sequence.labels(12, 12).tracks.cuboids.position[0, 1] < -2, "the edit", patience_s=30)
    firefox.expect_text(SAVE_STATE, "Saved")
    assert sequence.labels(12, 12).tracks.cuboids.position[0] == pytest.approx([0, -3, 0], abs=0.15)
