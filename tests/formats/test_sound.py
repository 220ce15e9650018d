import numpy as np
import pytest

from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import playback_of
from annotator.formats.assembly import read_scene
from annotator.formats.sound import offsets_by_sound
from calibration.errors import InputError
from tests.editing import command
from tests.formats.filming import SOUND_RATE, film, film_one_event, heard, number_on, numbered, room_sound


def offsets(folder):
    return offsets_by_sound(read_scene(folder, uncalibrated=True).recorded)


def test_videos_with_noisy_sound_started_20_s_apart_show_the_same_frames(db, tmp_path):
    film_one_event(tmp_path, [7.3, 0, 20], 30, 10, np.random.default_rng(0), noise_db=6)
    command("import_sequence", tmp_path, "--name", "hall", "--uncalibrated", "--sync", "sound")
    playback = playback_of(Sequence.objects.get())
    assert [camera.time_offset for camera in playback.cameras] == pytest.approx([7.3, 0, 20], abs=0.005)
    assert [number_on(playback.read(camera, 230)) for camera in range(3)] == [230] * 3


def test_sound_is_timed_against_the_first_picture_and_across_files(tmp_path):
    rng = np.random.default_rng(1)
    sound = room_sound(12, rng)

    def part(name, start, end, **options):
        own = heard(sound[int((start + options.get("sound_late_s", 0)) * SOUND_RATE) : end * SOUND_RATE], rng, -10)
        film(tmp_path / name, numbered(5 * (end - start)), 5, own, **options)

    part("a.mp4", 6, 12, start_s=3.0, sound_late_s=0.5)
    part("b part1.mkv", 0, 5, codec="pcm_s16le")
    part("b part2.mkv", 5, 12, codec="pcm_s16le", start_s=1.0)
    assert offsets(tmp_path) == pytest.approx({"a": 6, "b": 0}, abs=0.005)


def test_a_camera_that_heard_something_else_gets_no_offset(db, tmp_path):
    rng = np.random.default_rng(2)
    film_one_event(tmp_path, [2, 0], 8, 2, rng, noise_db=0)
    film(tmp_path / "C0.mp4", numbered(16), 2, heard(room_sound(8, rng), rng, 0))
    film(tmp_path / "C3.mp4", numbered(16), 2)
    options = ["import_sequence", tmp_path, "--name", "hall", "--uncalibrated", "--sync", "sound"]
    with pytest.raises(InputError, match="the sound of C0, C3 is missing, or matches no other"):
        command(*options)
    assert "C2 0.000 s, C0 1.500 s" in command(*options, "--offset", "C0=1.5", "C3=0")


def test_a_sound_that_repeats_is_not_taken_for_a_match(tmp_path):
    rng = np.random.default_rng(3)
    loop = np.tile(room_sound(1, rng), 10)
    for name, start in (("a", 0), ("b", 2.4)):
        film(
            tmp_path / f"{name}.mp4", numbered(7), 1, heard(loop[int(start * SOUND_RATE) :][: 7 * SOUND_RATE], rng, -20)
        )
    with pytest.raises(InputError, match="no single clear match; mark one moment"):
        offsets(tmp_path)


@pytest.mark.parametrize("kind", ["a clap in silence", "a bump against each camera"])
def test_a_lone_peak_counts_only_where_nothing_else_was_heard(tmp_path, kind):
    rng = np.random.default_rng(4)
    sound = room_sound(8, rng) * (kind != "a clap in silence")
    for name, start, bump in (("a", 0, 3), ("b", 2, 4)):
        own = sound[start * SOUND_RATE :].copy()
        own[(5 - start if kind == "a clap in silence" else bump) * SOUND_RATE] += 1000
        film(tmp_path / f"{name}.mp4", numbered(6), 1, heard(own, rng, -30))
    assert offsets(tmp_path) == pytest.approx({"a": 0, "b": 2}, abs=0.005)
