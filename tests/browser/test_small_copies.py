"""Videos whose pictures show their own numbers, through the browser's own decoder and without it."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator.formats import scene_folder
from calibration.readers import cameras_json
from tests.browser.server import SequenceApi, wait_until
from tests.browser.test_firefox import firefox  # noqa: F401
from tests.formats.filming import damage, numbered
from tests.scenes import REGION, corner_cameras, write_video

# The small copies are then 640x127, which is odd.
SIZE, FRAMES, FPS = (704, 140), 70, 25
COLOURS = [(200, 40, 40), (40, 160, 60), (50, 80, 210), (128, 128, 128)]
# C2 starts so many frames late, and these pictures of it are damaged.
LATE, DAMAGED = 5, range(40, 50)

# Notes the frame, the camera and the picture's number at every paint of a small copy.
_WATCH = """{
    const { drawImage } = CanvasRenderingContext2D.prototype;
    Object.assign(window, { painted: [], colours: null });
    CanvasRenderingContext2D.prototype.drawImage = function (picture, ...place) {
        const pane = this.canvas.closest(".pane")?.ariaLabel;
        if (pane?.startsWith("C") && picture.width === 640) {
            const pen = new OffscreenCanvas(640, picture.height).getContext("2d");
            pen.drawImage(picture, 0, 0);
            const at = (left, top) => [...pen.getImageData(left, top, 1, 1).data.slice(0, 3)];
            const number = [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, bit) => 2 * sum + (at(80 * bit + 40, 20)[0] > 127), 0);
            window.painted.push([Number(document.querySelector(".position input").value), pane, number]);
            window.colours = [0, 1, 2, 3].map((index) => at(160 * index + 80, 100));
        }
        return drawImage.call(this, picture, ...place);
    };
}"""


def write_numbered(path, first):
    patches = np.repeat(np.array([COLOURS], np.uint8), SIZE[0] // 4, axis=1).repeat(SIZE[1] - 48, axis=0)
    pictures = [np.vstack([each.repeat(SIZE[0] // 64, axis=1), patches]) for each in numbered(first + FRAMES)[first:]]
    write_video(path, pictures, FPS, options={"preset": "ultrafast", "g": "10", "sc_threshold": "0"})


@pytest.fixture(scope="module")
def filmed(installation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbered")
    cameras_json.write(folder / "cameras.json", corner_cameras(SIZE)[:2])
    scene_folder.write_case(folder, FPS, REGION)
    write_numbered(folder / "C1.mp4", 0)
    write_numbered(folder / "C2.mp4", 100)
    damage(folder / "C2.mp4", slice(DAMAGED.start, DAMAGED.stop))
    installation.command("import_sequence", folder, "--name", "numbered", "--offset", f"C2={LATE / FPS}")


def wait_for_copies(sequence):
    wait_until(lambda: sequence.get("jobs/")[0]["state"] in ("done", "failed"), "the small copies")


def go_to(editor, frame):
    editor.page.get_by_label("Frame", exact=True).fill(str(frame))
    editor.press("Enter")
    editor.page.wait_for_function("(frame) => painted.at(-1)?.[0] === frame", arg=frame)


def step(editor, key, frames):
    for frame in frames:
        editor.press(key)
        editor.page.wait_for_function("(frame) => painted.at(-1)?.[0] === frame", arg=frame)


@pytest.mark.parametrize("decoder", ["own", "none", "broken"])
def test_every_frame_shows_its_own_pictures_in_their_colours(filmed, editor, decoder):
    page, sequence, as_jpegs = editor.page, SequenceApi(editor.page.context, "numbered"), set()
    wait_for_copies(sequence)
    page.add_init_script(_WATCH)
    if decoder == "none":
        page.add_init_script("delete window.VideoDecoder")
    if decoder == "broken":
        script = page.request.get("/static/annotator/vp9-decoder.js").text().replace("vp09.00.21.08", "vp8")
        page.route("**/vp9-decoder.js", lambda route: route.fulfill(body=script, content_type="text/javascript"))
    page.on("request", lambda request: as_jpegs.update(map(int, re.findall(r"/previews/(\d+)/", request.url))))
    editor.open(sequence, 2)
    expect(page.get_by_role("region", name="C2")).to_contain_text("no picture")
    go_to(editor, 39)
    step(editor, "d", range(38, 29, -1))
    assert np.array(page.evaluate("colours")) == pytest.approx(np.array(COLOURS), abs=5)
    go_to(editor, 47)
    expect(page.get_by_role("region", name="C2")).to_contain_text("picture could not be loaded")
    go_to(editor, 53)
    editor.press("Space")
    page.wait_for_function("() => painted.some(([frame]) => frame === 69)")

    painted = {tuple(each) for each in page.evaluate("painted") if each[0] < FRAMES}
    frames = {frame for frame, _, _ in painted}
    assert frames >= {*range(30, 40), 47, 53, 69}
    second = {(frame, "C2", 100 + frame - LATE) for frame in frames if frame >= LATE and frame - LATE not in DAMAGED}
    assert painted == {(frame, "C1", frame) for frame in frames} | second
    assert (as_jpegs <= {each + LATE for each in DAMAGED}) == (decoder == "own")


def test_firefox_decodes_each_frames_own_pictures_in_their_colours(filmed, page, firefox):  # noqa: F811
    def run(script):
        return firefox.driver.execute_script(script, sandbox=None)

    wait_for_copies(sequence := SequenceApi(page.context, "numbered"))
    firefox.goto(f"/sequences/{sequence.id}/?frame=38")
    firefox.find("canvas.backdrop")
    run(_WATCH)
    for frame in range(37, 29, -1):
        firefox.press("d")
        wait_until(lambda frame=frame: run("return window.painted.at(-1)?.[0]") == frame, "the step", patience_s=30)
    painted = {tuple(each) for each in run("return window.painted") if each[0] < 38}
    assert painted == {(at, *each) for at in range(30, 38) for each in (("C1", at), ("C2", 100 + at - LATE))}
    assert np.array(run("return window.colours")) == pytest.approx(np.array(COLOURS), abs=5)
    assert "/previews/3" not in run("return performance.getEntriesByType('resource').map(({ name }) => name).join()")


def test_an_open_editor_shows_a_replaced_video(filmed, server, editor, tmp_path):
    page, sequence = editor.page, SequenceApi(editor.page.context, "numbered")
    wait_for_copies(sequence)
    page.add_init_script(_WATCH)
    editor.open(sequence, 30)
    step(editor, "f", [31])
    write_numbered(tmp_path / "C2.mp4", 150)
    server.command("replace_recording", "numbered", "C2", tmp_path / "C2.mp4")
    page.wait_for_function(f"() => painted.some(([frame, , own]) => frame === 31 && own === {150 + 31 - LATE})")
