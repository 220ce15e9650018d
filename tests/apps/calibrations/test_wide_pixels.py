"""Video whose pixels are not square."""

from dataclasses import asdict
from fractions import Fraction

import av
import numpy as np
import pytest

from annotator.apps.sequences.models import Sequence
from annotator.formats.video import pixel_aspect_of
from calibration.solving.marks import Marks, Point, Setting
from calibration.solving.solver import solve
from tests.calibration.marking import clicks, random_camera, spots_seen, unplaced
from tests.editing import Editor, command


def film_squeezed(path, picture, aspect, rotation=0):
    with av.open(str(path), "w") as container:
        height, width, _ = picture.shape
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast"}, width=width, height=height)
        stream.codec_context.sample_aspect_ratio = aspect
        stream.set_display_rotation(rotation)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")), *stream.encode()])


def marked(size, top=0.0):
    """A camera whose 1920x1080 is stored at that size, and points with their coordinates."""
    rng = np.random.default_rng(1)
    spots = spots_seen(rng, camera := random_camera(rng), 12, top)
    camera = camera.resized(*size)
    return camera, [Point(i + 1, pixels=clicks(rng, [camera], at, 0.3), world=tuple(at)) for i, at in enumerate(spots)]


@pytest.mark.parametrize(
    ("size", "in_file", "typed"),
    [((960, 1080), Fraction(2), None), ((704, 576), Fraction(16, 11), None), ((1440, 1080), Fraction(1), 4 / 3)],
)
def test_marks_start_from_the_files_ratio_or_the_users(db, tmp_path, size, in_file, typed):
    film_squeezed(tmp_path / "C1.mp4", np.zeros((*size[::-1], 3), np.uint8), in_file)
    command("import_sequence", tmp_path, "--name", "s", "--uncalibrated")
    editor, (camera, points) = Editor(Sequence.objects.get(), "curator"), marked(size)
    (shown,) = editor.get("overview/")["cameras"]
    assert (shown["width"], shown["height"], shown["pixel_aspect"]) == (*size, pytest.approx(in_file))
    marks = Marks(points, settings={"C1": Setting(pixel_aspect=typed)} if typed else {})
    solution = editor.post("calibrating/solution/", asdict(marks)).json()
    (found,) = solution["cameras"]
    assert -np.transpose(found["R"]) @ found["t"] == pytest.approx(camera.centre, abs=0.3)
    assert found["K"][1][1] / found["K"][0][0] == pytest.approx(typed or in_file, rel=0.03)
    assert "aspect" not in str(solution["verdicts"])


@pytest.mark.parametrize(("size", "top"), [((960, 1080), 0), ((1440, 1080), 0), ((1200, 1080), 2.5)])
def test_a_ratio_that_nobody_states_gets_advice(size, top):
    camera, points = marked(size, top)
    assert "pixel aspect ratio" in str(solve(unplaced([camera]), Marks(points)).verdicts[0].advice)


def test_a_turned_videos_wide_pixels_are_tall(tmp_path):
    film_squeezed(tmp_path / "v.mp4", np.zeros((48, 32, 3), np.uint8), Fraction(2), rotation=90)
    assert pixel_aspect_of(tmp_path / "v.mp4", 1) == 0.5
    assert pixel_aspect_of(tmp_path / "lost.mp4", 0) == 1
