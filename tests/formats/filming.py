"""Invented videos whose pictures show their own numbers, and whose sound is one room's, heard from several places."""

from fractions import Fraction

import av
import numpy as np
from scipy.signal import fftconvolve, lfilter

SOUND_RATE = 16000


def numbered(count):
    """Each picture shows its number modulo 256, as eight stripes."""
    bits = np.unpackbits(np.arange(count).astype(np.uint8)[:, None], axis=1) * np.uint8(255)
    return list(np.tile(np.repeat(bits, 8, axis=1)[:, None, :, None], (1, 48, 1, 3)))


def number_on(picture):
    return None if picture is None else int(np.packbits(picture[24, 4::8, 0] > 127)[0])


def damage(path, frames):
    with av.open(str(path)) as container:
        packets = [(each.pos, each.size) for each in container.demux(video=0) if each.size]
    with path.open("r+b") as file:
        for start, size in packets[frames]:
            file.seek(start)
            file.write(b"\xff" * size)


def room_sound(seconds, rng):
    """Bursts of voice-like noise and a few knocks, with pauses between."""
    count = int(seconds * SOUND_RATE)
    talking = np.repeat(rng.random(count // 3200 + 1) ** 3, 3200)[:count]
    sound = lfilter([1], [1, -1.6, 0.8], rng.normal(size=count)) * talking
    sound[rng.integers(count, size=int(seconds / 3))] += 40
    return sound / sound.std()


def heard(sound, rng, noise_db):
    """Through a microphone's own echoes and colour, under noise that much louder, and a mains hum that all share."""
    echoes = rng.normal(size=SOUND_RATE // 4) * np.exp(-np.arange(SOUND_RATE // 4) / 700) * 0.06
    echoes[0] = 1
    signal = fftconvolve(sound, echoes)[: len(sound)]
    noise = lfilter([1], [1, -rng.uniform(0.3, 0.9)], rng.normal(size=len(sound)))
    hum = np.sin(2 * np.pi * 150 * np.arange(len(sound)) / SOUND_RATE)
    mixed = signal / signal.std() + noise / noise.std() * 10 ** (noise_db / 20) + hum
    return (mixed / np.abs(mixed).max()).astype(np.float32)


def film(path, pictures, fps, sound=None, *, start_s=0.0, sound_late_s=0.0, rotation=0, codec="aac"):
    """The file's timestamps start at `start_s`, and its sound that much later again."""
    with av.open(str(path), "w") as container:
        height, width, _ = pictures[0].shape
        video = container.add_stream("libx264", fps, {"preset": "ultrafast", "crf": "10"}, width=width, height=height)
        audio = None if sound is None else container.add_stream(codec, SOUND_RATE, {"aac_coder": "fast"}, layout="mono")
        if rotation:
            video.set_display_rotation(rotation)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = round(start_s * fps) + index, 1 / Fraction(fps)
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if audio:
            frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            frame.sample_rate, frame.time_base = SOUND_RATE, Fraction(1, SOUND_RATE)
            frame.pts = round((start_s + sound_late_s) * SOUND_RATE)
            container.mux([*audio.encode(frame), *audio.encode()])


def film_one_event(folder, starts_s, seconds, fps, rng, noise_db):
    """C1.mp4 and on, started by hand at those times. Each picture shows the event's own frame number, modulo 256."""
    sound, pictures = room_sound(max(starts_s) + seconds + 1, rng), numbered(256)
    folder.mkdir(exist_ok=True)
    for index, start in enumerate(starts_s):
        own = heard(sound[round(start * SOUND_RATE) :][: int(seconds * SOUND_RATE)], rng, noise_db)
        shown = [pictures[round(start * fps + frame) % 256] for frame in range(int(seconds * fps))]
        film(folder / f"C{index + 1}.mp4", shown, fps, own)
