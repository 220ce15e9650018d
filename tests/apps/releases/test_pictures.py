import io

import av
import numpy as np
import pytest
from PIL import Image

from annotator import load_release
from annotator.apps.releases.frozen.preview import colour_of
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.services import add_detections
from annotator.data.tables import Detections
from annotator.formats.footage import Playback
from tests.apps.releases.staging import Curator, files_of, halves
from tests.editing import command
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


@pytest.mark.usefixtures("chequered")
def test_the_detectors_cars_stay_sharp_and_a_release_keeps_each_boxs_label(sequence, curator, tmp_path):
    curator.draw({0: 2})
    (tmp_path / "boxes.csv").write_text("frame,camera,left,top,width,height,class\n0,C1,20,20,30,60,car\n")
    command("import_detections", "walk", tmp_path / "boxes.csv", "--classes", "add")
    zeros, boxes = np.zeros(2, np.int64), np.array([[20.0, 120, 30, 60], [270, 120, 30, 60]])
    found = Detections(zeros, zeros, boxes, np.ones(2), np.array(["car", "bicycle"], object))
    add_detections(sequence.detection_sets.create(name="own", imported=False), found, np.array([(0, 0)]))
    release = curator.freeze(include_undone=True)
    (archive,) = curator.export(release, format="csv", pictures=True, blur_heads=True)
    picture = files_of(archive)["all/frames/C1/00000000.jpg"]
    assert [is_sharp(picture, pixel) for pixel in [(35, 30), (35, 130), (285, 130)]] == [False, True, False]
    command("export_release", "v1", "--format", "native", "--detections", "--out", tmp_path / "out")
    assert load_release(tmp_path / "out").splits["all"][0].detections("C1").label.tolist() == ["car"]


def bystander(tmp_path, frames):
    """Walks from left to right in C1, at 1.6 m/s if there are 12 frames a second. Returns where their head is."""
    rows = "".join(f"{frame},C1,{20 + 7.5 * frame},120,30,100,0.9\n" for frame in frames)
    (tmp_path / "boxes.csv").write_text(f"frame,camera,left,top,width,height,score\n{rows}")
    command("import_detections", "fast", tmp_path / "boxes.csv")
    return {frame: (35 + 7.5 * frame, 130) for frame in range(16)}


@pytest.fixture
def fast(sequence, scene_folder):
    """A curator of the same pictures, at 12 a second and with no boxes. One person is labelled, at the far side."""
    command("import_sequence", scene_folder, "--name", "fast", "--fps", "12", "--project", "Lab")
    sequence = Sequence.objects.get(name="fast")
    sequence.detection_sets.all().delete()
    (curator := Curator(sequence)).draw({0: 3, 15: 3}, y=3)
    return curator


def sharp_frames(files, heads):
    """Of those that are there."""
    named = {frame: files.get(f"all/frames/C1/{frame:08d}.jpg") for frame in heads}
    assert all(is_sharp(jpeg, (300, 225)) for jpeg in named.values() if jpeg), "the rest stays as it is"
    return [frame for frame, jpeg in named.items() if jpeg and is_sharp(jpeg, heads[frame])]


@pytest.mark.usefixtures("chequered")
@pytest.mark.parametrize("boxed", [(0, 3, 6, 9, 12), (6, 7, 8), (2, 14)], ids=["third", "middle", "far-apart"])
def test_a_bystander_is_blurred_between_before_and_after_their_boxes(fast, tmp_path, boxed):
    heads = bystander(tmp_path, boxed)
    files = files_of(fast.export(fast.freeze(include_undone=True), format="csv", pictures=True, blur_heads=True)[0])
    assert sharp_frames(files, heads) == []


@pytest.mark.usefixtures("chequered")
def test_boxes_in_frames_that_a_release_lacks_blur_those_that_it_has(fast, tmp_path):
    heads = bystander(tmp_path, (0, 3, 6, 9, 12))
    fast.sequence.frames.filter(number__in=(4, 5, 10)).update(done=True)
    release = fast.freeze()
    fast.sequence.detection_sets.all().delete()
    files = files_of(fast.export(release, format="csv", pictures=True, blur_heads=True)[0])
    assert (sum("frames/C1" in name for name in files), sharp_frames(files, heads)) == (3, [])


@pytest.mark.usefixtures("chequered")
def test_the_release_of_an_export_without_blur_is_blurred_from_the_sequences_boxes(fast, tmp_path):
    heads = bystander(tmp_path, range(16))
    command("export", "fast", "--format", "csv", "--out", tmp_path / "labels")
    files = files_of(fast.export(fast.sequence.releases.get(), format="csv", pictures=True, blur_heads=True)[0])
    assert sharp_frames(files, heads) == []


@pytest.mark.usefixtures("chequered")
def test_a_labelled_person_is_blurred_in_a_gap_of_their_track_and_past_its_end(fast):
    fast.do("delete", identity=fast.draw({2: -2.25, 12: -1}), first=5, last=9)
    heads = {frame: CAMERA.project([frame / 8 - 2.5, 0, 1.65])[0] for frame in range(16)}
    files = files_of(fast.export(fast.freeze(include_undone=True), format="csv", pictures=True, blur_heads=True)[0])
    assert sharp_frames(files, heads) == []


@pytest.mark.usefixtures("chequered")
def test_crops_and_the_preview_blur_a_bystander_between_their_boxes(fast, tmp_path, monkeypatch):
    # Their head passes in front of this person's legs in the first frame, which is the one that gets a crop.
    fast.draw({0: 0, 15: 0})
    x, y = CAMERA.project([0, 0, 0.4])[0]
    rows = "".join(f"{frame},C1,{x - 15 + frame},{y - 10},30,80,0.9\n" for frame in (1, 4, 7, 10, 13))
    (tmp_path / "boxes.csv").write_text(f"frame,camera,left,top,width,height,score\n{rows}")
    command("import_detections", "fast", tmp_path / "boxes.csv")
    release = fast.freeze(include_undone=True)
    crops = files_of(fast.export(release, format="market1501", blur_heads=True)[0])
    crop = next(content for name, content in crops.items() if "/0002_c1s1_000000" in name)
    width, height = Image.open(io.BytesIO(crop)).size
    assert not is_sharp(crop, (width / 2, height * 0.75))
    stripes = np.repeat(255 * (np.indices((240, 320))[1] // 2 % 2)[..., None], 3, axis=2).astype(np.uint8)
    monkeypatch.setattr(Playback, "read", lambda *_, **__: stripes)
    with av.open(io.BytesIO(fast.export(release, "videos/", part=0, blur_heads=True)[0])) as opened:
        pictures = [frame.to_ndarray(format="gray") for frame in opened.decode(video=0)]
    row, column = round(1.5 * y), round(1.5 * x)
    contrasts = [np.median(np.abs(np.diff(each[row, column - 9 : column + 18 : 3].astype(int)))) for each in pictures]
    assert max(contrasts) < 30 < pictures[0][340, 440:460].std()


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
