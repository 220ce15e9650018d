import io

import av
import numpy as np
import pytest
from PIL import Image

from annotator.formats.footage import Playback
from annotator.releases.frozen.preview import colour_of
from tests.editing import command
from tests.releases.staging import files_of, halves
from tests.scenes import corner_cameras

CAMERA = corner_cameras()[0]


@pytest.fixture
def chequered(monkeypatch):
    """Every picture is fine detail all over."""
    board = np.repeat(255 * (np.indices((240, 320)).sum(axis=0) % 2)[..., None], 3, axis=2).astype(np.uint8)
    monkeypatch.setattr(Playback, "read", lambda *_, **__: board)


@pytest.fixture
def grey(monkeypatch):
    monkeypatch.setattr(Playback, "read", lambda *_, **__: np.full((240, 320, 3), 110, np.uint8))


def is_sharp(jpeg, pixel):
    x, y = np.rint(pixel).astype(int)
    return np.asarray(Image.open(io.BytesIO(jpeg)))[y - 1 : y + 2, x - 1 : x + 2].std() > 60


@pytest.mark.usefixtures("chequered")
def test_heads_of_the_labelled_the_proposed_and_the_detected_are_blurred_and_nothing_else(sequence, curator, tmp_path):
    curator.draw({0: -1})
    curator.draw({0: 2})
    sequence.segments.filter(identity__number=2).update(state=0)
    (tmp_path / "boxes.csv").write_text("frame,camera,left,top,width,height,score\n0,C1,20,120,30,100,0.4\n")
    command("import_detections", "walk", tmp_path / "boxes.csv")
    release = curator.freeze(include_undone=True)
    plain, blurred = (
        files_of(curator.export(release, format="csv", pictures=True, blur_heads=blur)[0]) for blur in (False, True)
    )
    heads = [*CAMERA.project([[-1, 0, 1.65], [-1, 0, 1.4], [2, 0, 1.65]])[0], (35, 130)]
    others = [*CAMERA.project([[-1, 0, 0.5], [2, 0, 0.5]])[0], (35, 190), (300, 20)]
    first = "all/frames/C1/00000000.jpg"
    assert all(is_sharp(plain[first], pixel) for pixel in heads)
    assert [is_sharp(blurred[first], pixel) for pixel in heads + others] == [False] * 4 + [True] * 4
    assert is_sharp(blurred["all/frames/C2/00000000.jpg"], (35, 130))
    assert b"misses whoever was neither labelled nor detected" in blurred["README.md"]
    assert b"15 of the 16 frames have no detector's boxes" in blurred["README.md"]


def test_what_a_release_or_a_format_cannot_give_is_refused_before_a_job_starts(labelled, curator):
    release = curator.freeze(splits=halves(labelled, withheld=True))
    for options, cause in [
        ({"pictures": True, "blur_heads": True}, "has boxes for 0% of its frames with people"),
        ({"blur_heads": True}, "ask for those too"),
        ({"detections": True}, "cannot hold detections"),
    ]:
        response = curator.start(release, format="csv", **options)
        assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert curator.start(release, "videos/", part=2).status_code == 400


@pytest.mark.usefixtures("grey")
def test_the_preview_shows_every_view_in_real_time_with_the_cuboids_on_their_corners(sequence, curator):
    curator.draw({0: 1, 15: 1}, y=-1, length=1, width=1)
    release = curator.freeze(include_undone=True)
    (video,) = curator.export(release, "videos/", part=0)
    with av.open(io.BytesIO(video)) as opened:
        frames = list(opened.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(16) / 4, abs=0.02)
    picture = frames[0].to_ndarray(format="rgb24").astype(float)
    assert picture.shape == (720, 960, 3)
    hue = np.array(colour_of(1)) - np.mean(colour_of(1))
    likeness = picture @ hue / (hue @ hue)
    for index, camera in enumerate(corner_cameras()):
        corner = camera.project([1.5, -1.5, 1.75])[0] * 1.5 + [index % 2 * 480, index // 2 * 360]
        x, y = np.rint(corner).astype(int)
        assert likeness[y - 2 : y + 3, x - 2 : x + 3].max() > 0.25 > likeness[y - 40 : y - 30, x - 2 : x + 3].max()
    assert curator.export(release, "videos/", part=0) == [video]
