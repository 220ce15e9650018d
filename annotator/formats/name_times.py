"""A recording's numbers and times, from the times in its files' names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.name_clocks import SECOND, past_midnight
from annotator.formats.recordings import Recording, usual_step
from calibration.arrays import Floats, Ints
from calibration.errors import InputError
from calibration.readers.stated import MAX_OFFSET_S

# Recorders cut the time in a name to whole seconds.
_SLACK_S = 1.0


def _seconds(times: Sequence[int]) -> Floats:
    return np.array([(time - times[0]) / SECOND for time in times])


def _numbers(recording: Recording, steps: Floats) -> Ints:
    """Each picture is at least one number after the one before it."""
    numbers = np.cumsum([0, *np.maximum(np.rint(steps), 1)])
    if numbers[-1] > MAX_WHOLE_NUMBER:
        raise InputError("the times in the names lie too far apart for one recording", recording.path)
    return numbers.astype(np.int64)


def timed_pictures(recording: Recording, times: Sequence[int], are_numbered: bool) -> Recording:
    """Pictures without numbers count periods from 0, so that a gap stays a gap."""
    seconds = _seconds(times)
    if are_numbered or len(times) == 1:
        return replace(recording, times=seconds)
    steps = np.diff(seconds)
    return replace(recording, numbers=_numbers(recording, steps / usual_step(steps)), times=seconds)


def timed_clips(recording: Recording, times: Sequence[int]) -> Recording:
    """Each clip starts when its name says, unless that is about where the one before it ends."""
    if len(times) == 1:
        return recording
    stamps, period = [*recording.video_timestamps], usual_step(np.diff(recording.times))
    clips = np.split(recording.times, np.cumsum([len(each) for each in stamps])[:-1])
    shift, gaps = 0.0, dict[int, float]()
    for place, start in enumerate(_seconds(times)):
        if abs(late := start - clips[place][0] - shift) > _SLACK_S + period / 2:
            shift += late
            # Of pictures that two clips share, the later clip's are kept.
            kept = int(np.searchsorted(clips[place - 1], start - period / 2))
            if kept <= len(clips[place - 1]) / 2:
                cause = f"by its name it starts long before {recording.file_names[place - 1]} ends"
                raise InputError(
                    f"{cause}; give a --pattern that says what the names mean",
                    recording.path / recording.file_names[place],
                )
            clips[place - 1], stamps[place - 1] = clips[place - 1][:kept], stamps[place - 1][:kept]
            gaps[sum(map(len, clips[:place])) - 1] = (start - clips[place - 1][-1]) / period
        clips[place] = clips[place] + shift
    seconds = np.concatenate(clips)
    steps = np.ones(len(seconds) - 1)
    steps[list(gaps)] = list(gaps.values())
    return replace(recording, numbers=_numbers(recording, steps), times=seconds, video_timestamps=stamps)


def offsets_by_names(starts: Mapping[str, int], recordings: Mapping[str, Recording]) -> dict[str, float] | None:
    """How late each camera started. None if some camera would record only after all before it have stopped."""
    times = past_midnight([*starts.values()])
    offsets = {name: (time - min(times)) / SECOND for name, time in zip(starts, times, strict=True)}
    end = 0.0
    for name in sorted(offsets, key=offsets.__getitem__):
        if offsets[name] > min(end + _SLACK_S, MAX_OFFSET_S):
            return None
        end = max(end, offsets[name] + float(recordings[name].times[-1]))
    return offsets
