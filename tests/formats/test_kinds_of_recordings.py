"""Containers, interlacing, HDR and deep pictures."""

import random

import av
import cv2
import numpy as np
import pytest

from annotator.formats.assembly import read_scene
from annotator.formats.footage import Reel
from annotator.formats.inventory import take_inventory
from annotator.formats.tones import HLG, PQ
from annotator.formats.video import index_video, videos_among
from calibration.errors import InputError
from tests.formats.field_coding import film_fields
from tests.formats.filming import film, number_on, numbered
from tests.scenes import write_video

INTERLACED = {"flags": "+ildct+ilme"}


def index(path):
    return index_video(path.parent, [path.name])


def assert_exact(recording, count):
    assert recording.times == pytest.approx(np.arange(count) / 25, abs=0.001)
    reel, order = Reel(recording), [0, 1, 2, *random.Random(0).sample(range(count), count)]
    assert [number_on(reel.read(row)) for row in order] == order


def noisy(count):
    """So that frames differ in size, and start anywhere in a container's packets."""
    rng = np.random.default_rng(0)
    noise = rng.integers(255, size=(count, 16, 64, 3)) * rng.random((count, 1, 1, 1)) ** 2
    return list(np.concatenate([numbered(count), noise.astype(np.uint8)], axis=1))


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("v.ts", "libx264", {}),
        ("v.ts", "mpeg2video", INTERLACED),
        ("v.m2ts", "libx264", INTERLACED),
        ("v.mpg", "mpeg2video", {}),
        ("v.mpg", "mpeg2video", {"bf": "0"}),
        ("v.mxf", "mpeg2video", {}),
        ("v.mxf", "libx264", {}),
        ("v.wmv", "wmv2", {"bf": "0"}),
        ("v.flv", "libx264", {}),
    ],
)
def test_every_container_is_found_and_exact_in_any_order(tmp_path, name, codec, options):
    write_video(tmp_path / name, noisy(80), 25, codec, {"g": "12", "bf": "2"} | options)
    assert_exact(read_scene(tmp_path, uncalibrated=True).recorded["v"], 80)


@pytest.mark.parametrize("name", ["v.asf", "v.mpg"])
def test_frames_that_a_seek_could_not_tell_apart_are_refused(tmp_path, name):
    write_video(tmp_path / name, numbered(30), 25)
    with pytest.raises(InputError, match="no display times"):
        index(tmp_path / name)


def test_an_original_beside_its_converted_copy_and_typescript_are_no_recordings(tmp_path):
    for name in ("door.ts", "door.mp4", "hall.TS"):
        write_video(tmp_path / name, numbered(20), 25)
    (tmp_path / "viewer.ts").write_text("export const frames = 2;\n")
    assert videos_among(tmp_path, ["door.mp4", "door.ts", "hall.TS", "viewer.ts"]) == ["door.mp4", "hall.TS"]
    assert list(read_scene(tmp_path, uncalibrated=True).recorded) == ["door", "hall"]


def test_raw_streams_are_named_as_passed_over(tmp_path):
    for name in ("door.mp4", "hall.h264"):
        write_video(tmp_path / name, numbered(20), 25)
    (tmp_path / "yard.dav").write_bytes(b"DHAV" + bytes(60))
    found = take_inventory(tmp_path)
    assert [path.name for path in found.passed_over(found.recordings)] == ["hall.h264", "yard.dav"]


def test_streams_that_were_joined_with_their_own_clocks_are_refused(tmp_path):
    write_video(tmp_path / "v.ts", numbered(50), 25)
    film(tmp_path / "later.ts", numbered(50), 25, start_s=10)
    (tmp_path / "v.ts").write_bytes((tmp_path / "later.ts").read_bytes() + (tmp_path / "v.ts").read_bytes())
    with pytest.raises(InputError, match="clock jumps back"):
        index(tmp_path / "v.ts")


@pytest.mark.parametrize(
    "text",
    ["ffconcat version 1.0\nfile o.ts\n", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\no.ts\n#EXT-X-ENDLIST\n"],
)
@pytest.mark.parametrize("name", ["v.ts", "v.m3u8"])
def test_no_playlist_is_followed(tmp_path, name, text):
    write_video(tmp_path / "o.ts", numbered(4), 25)
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="not a video"):
        index(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "ticks", "whole"),
    [("v.mts", 1800, ()), ("v.mkv", 0, ()), ("v.mts", 1800, (1, 2, 7, 20)), ("v.mp4", 1800, ()), ("v.mkv", 1800, (5,))],
)
def test_two_fields_are_one_frame(tmp_path, name, ticks, whole):
    film_fields(tmp_path / name, [each[:32] for each in numbered(30)], ticks, whole)
    assert_exact(index(tmp_path / name), 30)
    assert index_video(tmp_path, [name, name]).times[30] == pytest.approx(30 / 25)


@pytest.mark.parametrize("name", ["fields_both.mts", "fields_first.mts"])
def test_the_reported_field_coded_videos_have_ten_frames(shared, name):
    if not (path := shared / "inputs/field-coded-video" / name).exists():
        pytest.skip("the file is missing")
    reel = Reel(index(path))
    assert reel.recording.times == pytest.approx(np.arange(10) / 25)
    greys = [reel.read(row).mean() for row in range(9, -1, -1)]
    assert greys == pytest.approx((210 - 20 * np.arange(10) - 16) * 255 / 219, abs=2)


@pytest.mark.parametrize("folder", ["scene", "only"])
def test_the_reported_transport_streams_have_twenty_frames(shared, folder):
    if not (path := shared / "inputs/ts-video" / folder).exists():
        pytest.skip("the folder is missing")
    recorded = read_scene(path, uncalibrated=folder == "only").recorded
    assert {name: len(each.numbers) for name, each in recorded.items()} == {"door": 20, "hall": 20}


def test_interlaced_frames_at_uneven_times_are_all_kept(tmp_path):
    times = [0, 4, 8, 12, 16, 20, 22, 24, 28, 32]
    with av.open(str(tmp_path / "v.mkv"), "w") as container:
        stream = container.add_stream("libx264", 100, INTERLACED, width=64, height=48)
        for picture, time in zip(numbered(10), times, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts = time
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    assert index(tmp_path / "v.mkv").times * 100 == pytest.approx(times)


def test_what_moves_between_the_fields_is_shown_where_the_first_has_it(tmp_path):
    picture = np.zeros((64, 64, 3), np.uint8)
    picture[0::2, 8:24] = picture[1::2, 32:48] = 255
    film_fields(tmp_path / "v.mts", [picture] * 3)
    shown = Reel(index(tmp_path / "v.mts")).read(1)[4:-4]
    assert shown[:, 10:22].min() > 240
    assert shown[:, 34:46].max() < 15


def film_colours(path, signal, transfer, primaries=9, matrix="BT2020", options=None):
    picture = np.tile(np.repeat(np.rint(signal * 65535).astype(np.uint16), 16, axis=0), (32, 1, 1))
    frame = av.VideoFrame.from_ndarray(picture, "rgb48le")
    frame = frame.reformat(format="yuv420p10le", dst_colorspace=matrix, dst_color_range="MPEG")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "1"} | (options or {}), width=frame.width, height=32)
        codec = stream.codec_context
        codec.pix_fmt, codec.colorspace = "yuv420p10le", frame.colorspace
        codec.color_trc, codec.color_primaries = transfer, primaries
        container.mux([*stream.encode(frame), *stream.encode()])


@pytest.mark.parametrize("options", [{}, INTERLACED])
@pytest.mark.parametrize("transfer", [HLG, PQ])
def test_hdr_comes_back_in_its_own_colours_with_its_highlights(tmp_path, transfer, options):
    colours = np.array([[192, 48, 32], [128, 128, 128], [40, 40, 40], [60, 140, 190]])
    bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    nits = np.vstack([203 * ((colours / 255 + 0.055) / 1.055) ** 2.4 @ np.transpose(bt2020), [[203] * 3, [800] * 3]])
    if transfer == PQ:
        power = (nits / 1e4) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        scene = nits / 1000 * (nits / 1000 @ [0.2627, 0.678, 0.0593])[:, None] ** (-1 / 6)
        upper = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(scene < 1 / 12, np.sqrt(3 * scene), upper)
    film_colours(tmp_path / "v.mp4", signal, transfer, options=options)
    reel = Reel(index(tmp_path / "v.mp4"))
    for shown in (reel.read(0)[16, 8::16], reel.read(0, 48)[8, 4::8]):
        assert shown[:4] == pytest.approx(colours, abs=8)
        assert 220 < shown[4].min() < shown[5].min() - 10


def pictures_in(folder, pictures, suffix):
    (folder / "C1").mkdir()
    for number, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"C1/{number}{suffix}"), picture)
    return Reel(read_scene(folder, uncalibrated=True, fps=5).recorded["C1"])


@pytest.mark.parametrize(
    ("suffix", "kind", "white", "channels"),
    [
        (".png", np.uint16, 2**16, 1),
        (".png", np.uint16, 2**12, 1),
        (".tif", np.uint16, 2**12, 1),
        (".png", np.uint16, 2**12, 3),
        (".tiff", np.uint16, 2**10, 3),
        (".tif", np.float32, 1, 1),
    ],
)
def test_deep_pictures_are_scaled_alike_through_the_recording(tmp_path, suffix, kind, white, channels):
    ramp = np.tile(np.arange(256)[:, None] / 256, (8, 1, channels)) * [1, 1, 0.5][-channels:] * (3 - channels or 1)
    reel = pictures_in(tmp_path, [(ramp * light * white).astype(kind) for light in (0.2, 1, 0.5)], suffix)
    for row, light in enumerate((0.2, 1, 0.5)):
        expected = np.broadcast_to(ramp[..., ::-1] * light * 256, (8, 256, 3))
        assert np.abs(reel.read(row) - expected).max() < 1.5
        assert reel.read(row, 64).mean() == pytest.approx(expected.mean(), abs=1.5)


def test_a_thermal_cameras_narrow_band_is_stretched_despite_a_hot_pixel_and_a_lost_picture(tmp_path):
    picture = np.full((200, 200), 7600, np.uint16)
    picture[50:90, 50:60], picture[0, 0] = 7900, 65535
    reel = pictures_in(tmp_path, [picture] * 3, ".tif")
    (tmp_path / "C1/0.tif").unlink()
    assert reel.read(1)[[100, 60], [100, 55], 0].tolist() == [25, 230]
