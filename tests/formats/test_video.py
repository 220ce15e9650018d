import io
import random
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from annotator.apps.sequences.models import Sequence
from annotator.formats.assembly import read_scene
from annotator.formats.footage import Reel
from annotator.formats.video import VideoReader, index_video
from calibration.errors import InputError
from calibration.lens import OpenCVLens
from calibration.readers import cameras_json, wildtrack
from tests.calibration.samples import put
from tests.editing import Editor, command
from tests.formats.filming import film, number_on, numbered
from tests.scenes import corner_cameras, write_video


def index(path):
    return index_video(path.parent, [path.name])


@pytest.mark.parametrize(
    ("name", "codec", "x264"),
    [
        ("v.mp4", "libx264", ""),
        ("v.mp4", "libx264", "open-gop=1"),
        ("v.mkv", "libx264", ""),
        ("v.mts", "libx264", ""),
        ("v.avi", "mpeg4", ""),
        ("v.avi", "libx264", "b-adapt=0"),
        ("v.avi", "libx264", "b-adapt=0:bframes=7:open-gop=1"),
        ("v.avi", "libx264", "bframes=0"),
    ],
)
def test_any_frame_of_a_video_is_exact_in_any_order(tmp_path, name, codec, x264):
    write_video(tmp_path / name, numbered(200), 30, codec, {"g": "25", "bf": "2", "x264-params": x264})
    recording = index(tmp_path / name)
    assert len(recording.numbers) == 200
    assert recording.times[120] == pytest.approx(4.0, abs=0.001)
    reader, order = VideoReader(recording), [*range(30), 199, 199, 0, *random.Random(0).sample(range(200), 200)]
    assert [number_on(reader.read(row)) for row in order] == order


def test_a_video_keeps_its_own_uneven_times_from_its_first_frame(tmp_path):
    with av.open(str(tmp_path / "v.mkv"), "w") as container:
        stream = container.add_stream("libx264", width=64, height=48, time_base=Fraction(1, 1000))
        for picture, milliseconds in zip(numbered(4), (500, 540, 700, 730), strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = milliseconds, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    assert index(tmp_path / "v.mkv").times == pytest.approx([0, 0.04, 0.2, 0.23])
    assert index(tmp_path / "v.mkv").at_rate(10).times == pytest.approx([0, 0.1, 0.2, 0.3])


def test_a_video_is_turned_as_its_display_matrix_says(tmp_path):
    picture = np.zeros((48, 64, 3), np.uint8)
    picture[5, 10] = 255
    with av.open(str(tmp_path / "v.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=1, width=64, height=48, options={"crf": "0"})
        stream.set_display_rotation(90)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")), *stream.encode()])
    recording = index(tmp_path / "v.mp4")
    assert recording.size == (48, 64)
    assert np.argwhere(VideoReader(recording).read(0)[..., 0] > 127).tolist() == [[53, 5]]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("v.mp4", {}),
        ("v.mp4", {"movflags": "faststart"}),
        ("v.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("v.mkv", {}),
        ("v.avi", {}),
    ],
)
def test_a_cut_off_video_is_refused(tmp_path, name, options):
    noise = list(np.random.default_rng(0).integers(255, size=(30, 48, 64, 3), dtype=np.uint8))
    write_video(tmp_path / name, noise, 30, "mpeg4", container_options=options)
    whole = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 2 // 3])
    with pytest.raises(InputError, match=name + ": the video is cut off"):
        index(tmp_path / name)


@pytest.mark.parametrize("skipped", [0, 7])
def test_an_mp4s_header_gives_the_frames_that_its_decoder_does(tmp_path, skipped):
    """With uneven times, reordered frames, and an edit list that hides the first few, as trimming leaves one."""
    milliseconds = np.cumsum(np.random.default_rng(0).integers(20, 60, 80))
    with av.open(str(tmp_path / "v.mp4"), "w") as container:
        stream = container.add_stream("libx264", width=64, height=48, time_base=Fraction(1, 1000))
        for picture, time in zip(numbered(80), (milliseconds - milliseconds[skipped]).tolist(), strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    with av.open(str(tmp_path / "v.mp4")) as container:
        decoded = [(frame.time, number_on(frame.to_ndarray(format="rgb24"))) for frame in container.decode()]
    recording = index(tmp_path / "v.mp4")
    assert decoded[0][1] == skipped
    assert recording.times == pytest.approx([time for time, _ in decoded])
    assert [number_on(Reel(recording).read(row)) for row in (0, 40)] == [skipped, 40 + skipped]


def test_indexing_an_mp4_reads_little_more_than_its_header(tmp_path):
    noise = np.random.default_rng(0).integers(255, size=(240, 320, 3), dtype=np.uint8)
    write_video(tmp_path / "v.mp4", [noise] * 200, 30, "mpeg4", {"g": "1", "qmax": "2"})
    counters = Path("/proc/self/io")
    if not counters.exists():
        pytest.skip("only Linux counts the bytes that a process reads")
    before = int(counters.read_text().split()[1])
    assert len(index(tmp_path / "v.mp4").numbers) == 200
    assert int(counters.read_text().split()[1]) - before < (tmp_path / "v.mp4").stat().st_size / 10


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_a_video_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr("annotator.formats.video.MAX_FRAMES", 15)
    write_video(tmp_path / name, numbered(10), 30)
    with pytest.raises(InputError, match="at most 15 frames"):
        index_video(tmp_path, [name, name])


def test_a_playlist_under_a_videos_name_is_not_followed(tmp_path):
    write_video(tmp_path / "private.mp4", numbered(4), 30)
    (tmp_path / "v.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(InputError, match="not a video"):
        index(tmp_path / "v.mp4")


def parts(folder, names, fps=25):
    for part, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        film(folder / name, numbered(10 * part + 10)[-10:], fps, start_s=2.0 * part)


@pytest.mark.parametrize(
    ("camera", "names"),
    [
        ("GX010042", ["GX010042.MP4", "GX020042.MP4", "GX030042.MP4"]),
        ("GOPR0042", ["GOPR0042.MP4", "GP010042.MP4", "GP020042.MP4"]),
        ("C1", ["C1/DJI_0009.mp4", "C1/DJI_0010.mp4", "C1/DJI_0011.mp4"]),
        ("door", ["door part9.mkv", "door part10.mkv", "door part11.mkv"]),
        ("cam1", ["cam1_001.mp4", "cam1_002.mp4", "cam1_003.mp4"]),
    ],
)
def test_a_cameras_consecutive_files_are_one_recording(tmp_path, camera, names):
    parts(tmp_path, names)
    ((name, recording),) = read_scene(tmp_path, uncalibrated=True).recorded.items()
    assert (name, recording.times.tolist()) == (camera, pytest.approx(np.arange(30) / 25))
    reel, order = Reel(recording), [29, 0, 9, 10, 11, 20, 19]
    assert [number_on(reel.read(row)) for row in order] == order


def test_a_rate_is_not_bent_by_timestamps_in_milliseconds(tmp_path):
    write_video(tmp_path / "C1.mkv", numbered(61), 30)
    assert read_scene(tmp_path, uncalibrated=True).fps == pytest.approx(30)


def test_the_picture_that_is_labelled_is_the_one_that_is_exported(db, tmp_path):
    """Ten seconds at 30 frames a second in two files, with a stride, beside a slower camera that started late."""
    (scene := tmp_path / "scene").mkdir()
    for part in (0, 1):
        write_video(scene / f"C1_0{part}.mp4", numbered(300)[150 * part :][:150], 30)
    write_video(scene / "C2.avi", numbered(200), 25)
    cameras_json.write(scene / "cameras.json", corner_cameras((64, 48))[:2])
    assert "50 frames" in command("import_sequence", scene, "--name", "v", "--stride", 6, "--offset", "C2=0.4")
    editor = Editor(Sequence.objects.get(), "curator")
    frames = editor.get("")["frames"]
    assert dict(zip(frames["times"], frames["numbers"], strict=True))[4.0] == 120
    editor.draw({120: 0, 180: 1})
    command("export", "v", "--format", "csv", "--pictures", "--out", tmp_path / "out")
    for camera, frame, number in ((0, 120, 120), (1, 120, 90), (0, 180, 180), (1, 180, 140)):
        shown = Image.open(io.BytesIO(editor.http.get(f"{editor.url}pictures/{camera}/{frame}/").content))
        exported = Image.open(tmp_path / f"out/all/frames/C{camera + 1}/{frame:08d}.jpg")
        assert (number_on(np.array(shown)), number_on(np.array(exported))) == (number, number)


@pytest.mark.parametrize("second", ["GX030042.MP4", "GX010043.MP4"])
def test_files_with_time_missing_between_them_are_not_joined(tmp_path, second):
    parts(tmp_path, ["C1/GX010042.MP4", f"C1/{second}"])
    with pytest.raises(InputError, match=f"{second}: it does not go straight on from GX010042"):
        read_scene(tmp_path, uncalibrated=True)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_calibration_of_the_stored_pictures_is_asked_about_and_turned_with_them(tmp_path, rotation):
    camera, point, picture = corner_cameras((64, 48))[0], [2, -1, 0], np.zeros((48, 64, 3), np.uint8)
    picture[tuple(np.rint(camera.project(point)[0]).astype(int)[::-1])] = 255
    film(tmp_path / "C1.mp4", [picture], 1, rotation=rotation)
    cameras_json.write(tmp_path / "cameras.json", [camera])
    with pytest.raises(InputError, match="give --orientation as-stored or as-shown"):
        read_scene(tmp_path)
    scene = read_scene(tmp_path, orientation="as-stored")
    (spot,) = np.argwhere(Reel(scene.recordings[0]).read(0)[..., 0] > 127)
    assert scene.cameras[0].project(point)[0] == pytest.approx(spot[::-1], abs=0.5)
    cameras_json.write(tmp_path / "cameras.json", scene.cameras)
    again = read_scene(tmp_path, orientation="as-shown" if rotation == 180 else None)
    assert again.cameras[0].project(point)[0] == pytest.approx(spot[::-1], abs=0.5)


def test_wildtracks_raw_videos_take_the_distorted_lenses_and_no_labels(tmp_path):
    folder, camera = tmp_path / "calibrations", corner_cameras((64, 48))[0]
    wildtrack.write(folder, [camera], mirrored=False)
    (folder / "intrinsic_zero").rename(folder / "intrinsic_original")
    wildtrack.write(folder, [replace(camera, lens=OpenCVLens())], mirrored=False)
    put(tmp_path / "annotations_positions/00000000.json", [{"personID": 0, "positionID": 0}])
    write_video(tmp_path / "cam1.mp4", numbered(3), 60)
    scene = read_scene(tmp_path)
    assert (scene.cameras[0].lens.coefficients[0], scene.labels, scene.fps) == (-0.12, None, pytest.approx(60))
