"""Clock offsets from the sound tracks of cameras that were started by hand."""

from collections.abc import Mapping
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from annotator.formats.recordings import Recording
from annotator.formats.video import open_video
from calibration.errors import InputError

Sound = NDArray[np.float32]
RATE = 8000
LISTEN_S = 180
MAX_APART_S = 120
_BAND_HZ = (100, 3400)
_SMOOTHING_HZ = 10
# Echoes, and clocks that drift, spread the match over a few milliseconds.
_SPREAD_S = 0.004
# Sounds from other corners of the room match a little earlier or later, and are no rivals.
_SAME_MATCH_S = 0.25
_LEAST_LEAD = 2.5


def _listen(recording: Recording) -> Sound | None:
    """The start of the sound track, in mono, from the time of the first picture."""
    sound, row = np.zeros(RATE * LISTEN_S, np.float32), 0
    for name, stamps in zip(recording.file_names, recording.video_timestamps, strict=False):
        start_s, row = recording.times[row], row + len(stamps)
        if start_s >= LISTEN_S:
            break
        try:
            with open_video(recording.path / name) as container:
                if container.streams.audio:
                    _decode(
                        container, start_s - float(int(stamps[0]) * (container.streams.video[0].time_base or 0)), sound
                    )
        except av.FFmpegError as error:
            raise InputError("the sound track is damaged", Path(Path(name).name)) from error
    heard = np.flatnonzero(sound)
    return _whitened(sound[: heard[-1] + 1]) if len(heard) and heard[-1] > RATE else None


def _whitened(sound: Sound) -> Sound:
    """As loud at every pitch, so that hum, wind and a microphone's colour count for little."""
    length = fft.next_fast_len(len(sound), real=True)
    spectrum, hertz = fft.rfft(sound, length), fft.rfftfreq(length, 1 / RATE)
    # Not pitch by pitch, which would make one repeat of a looped sound seem to be the only match.
    power = uniform_filter1d(np.abs(spectrum).astype(float) ** 2, max(round(_SMOOTHING_HZ / hertz[1]), 1))
    spectrum *= ((hertz > _BAND_HZ[0]) & (hertz < _BAND_HZ[1])) / np.sqrt(np.maximum(power, 1e-20))
    white = np.asarray(fft.irfft(spectrum, length)[: len(sound)], np.float32)
    # The fingers that start and stop the cameras knock, and any two knocks match.
    white[: RATE // 2] = white[-RATE // 2 :] = 0
    return white


def _decode(container: InputContainer, shift_s: float, sound: Sound) -> None:
    """Into `sound`, where a sample belongs at its time in the file plus `shift_s`."""
    stream, resampler, position = container.streams.audio[0], av.AudioResampler("flt", "mono", RATE), None
    for other in container.streams:
        other.discard = Discard.default if other.index == stream.index else Discard.all
    for frame in container.decode(stream):
        position = round(((frame.time or 0) + shift_s) * RATE) if position is None else position
        for samples in (np.nan_to_num(each.to_ndarray()[0]) for each in resampler.resample(frame)):
            kept = samples[max(-position, 0) : max(len(sound) - position, 0)]
            sound[max(position, 0) :][: len(kept)] = kept
            position += len(samples)
        if position >= len(sound):
            return


def _delay(first: Sound, second: Sound) -> float | None:
    """How much later the second track starts.

    First with the peaks cut off, so that a bump against each camera cannot outweigh all that both heard. Only if that
    finds nothing are the peaks asked, since a clap in a silent room is nothing else.
    """
    steady = _clear_match(*(each.clip(-(top := 2 * np.quantile(np.abs(each), 0.9)), top) for each in (first, second)))
    return _clear_match(first, second) if steady is None else steady


def _clear_match(first: Sound, second: Sound) -> float | None:
    """The delay that fits far better than every other, if there is one."""
    length = fft.next_fast_len(len(first) + len(second), real=True)
    cross = fft.rfft(first, length) * fft.rfft(second, length).conj()
    lags = np.arange(-min(len(second), MAX_APART_S * RATE), min(len(first), MAX_APART_S * RATE))
    energy = uniform_filter1d(fft.irfft(cross, length)[lags] ** 2, round(_SPREAD_S * RATE))
    best = int(energy.argmax())
    rivals = energy[np.abs(lags - lags[best]) > _SAME_MATCH_S * RATE]
    return float(lags[best] / RATE) if len(rivals) and energy[best] > _LEAST_LEAD * rivals.max() else None


def offsets_by_sound(recordings: Mapping[str, Recording]) -> dict[str, float]:
    """The clock offsets of the largest group of cameras that heard the same, from 0 for the one that started first.

    A camera that is too far from the first to share its sound may still share it with one between them.
    """
    sounds = {name: sound for name, each in recordings.items() if (sound := _listen(each)) is not None}
    if len(sounds) < 2:
        raise InputError("fewer than two of the recordings have sound; mark one moment in each view instead")
    waiting, groups = list(sounds), []
    while waiting:
        groups.append(group := {waiting.pop(0): 0.0})
        members = list(group)
        for placed in members:
            for name in list(waiting):
                if (delay := _delay(sounds[placed], sounds[name])) is not None:
                    group[name] = group[placed] + delay
                    waiting.remove(name)
                    members.append(name)
    largest = max(groups, key=len)
    if len(largest) < 2:
        cause = f"the first {LISTEN_S} s of the sound tracks have no single clear match"
        raise InputError(f"{cause}; mark one moment in each view instead")
    return {name: round(offset - min(largest.values()), 4) for name, offset in largest.items()}
