"""The `previews` job: small copies made ahead, since a seek in a video or a large picture keeps the editor waiting."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from annotator.apps.jobs.runner import Attempt
from annotator.apps.sequences.chunks import CHUNK_FRAMES, Chunks, chunk_cache, set_wanted, wanted_frames
from annotator.apps.sequences.pictures import slow_cameras
from annotator.apps.sequences.selectors import playback_of
from annotator.formats.footage import Playback
from annotator.formats.scene import NO_PICTURE
from calibration.arrays import Ints
from calibration.camera import AnyCamera
from calibration.errors import InputError


def make_previews(attempt: Attempt) -> None:
    sequence = attempt.job.sequence
    footage, limit = playback_of(sequence), chunk_cache().size_limit
    frames, unreadable = footage.instants.frame, defaultdict[int, list[int]](list)
    # Any more would only push out this job's own first copies. One that nobody started pushes out few of the others'.
    room = max(0.9 * limit - chunk_cache().volume(), 0.05 * limit) if attempt.job.arguments else 0.9 * limit
    reels = {camera: reel for camera in slow_cameras(footage) if (reel := footage.reels[camera])}
    chunks = {camera: Chunks(sequence, camera, reel.recording) for camera, reel in reels.items()}
    to_make = {camera: chunks[camera].by_chunk(_rows_shown(footage, camera, frames)) for camera in reels}
    outcome = "Every frame is ready to be shown at once."
    for count, part in enumerate(_wanted_first(str(sequence.key), frames)):
        if room <= 0:
            outcome = f"Stopped before frame {part[0]}, at ANNOTATOR_PREVIEW_GB. The other frames load more slowly."
            break
        for camera, reel in reels.items():
            attempt.report("Making small copies of the frames", count * CHUNK_FRAMES / len(frames))
            for index in chunks[camera].by_chunk(_rows_shown(footage, camera, part)):
                if index in to_make[camera]:
                    written, failed = chunks[camera].make(reel, to_make[camera].pop(index))
                    room -= written
                    unreadable[camera] += failed
    set_wanted(str(sequence.key), None)
    if places := [_place(footage, camera, rows) for camera, rows in unreadable.items() if rows]:
        raise InputError(
            f"Some pictures are damaged or missing: {'; '.join(places)}. A curator can replace them on the setup page."
        )
    attempt.finish(outcome)


def _rows_shown(footage: Playback[AnyCamera], camera: int, frames: Ints) -> Ints:
    rows = np.unique(footage.rows_at(camera, frames))
    return np.asarray(rows[rows != NO_PICTURE])


def _wanted_first(key: str, frames: Ints) -> Iterator[Ints]:
    """All the frames, a few at a time. It goes on from wherever someone has had to wait."""
    left, at = np.ones(-(-len(frames) // CHUNK_FRAMES), bool), 0
    while left.any():
        if (wanted := wanted_frames().get(key)) is not None:
            set_wanted(key, None)
            at = int(np.searchsorted(frames, wanted)) // CHUNK_FRAMES
        at = (at + int(np.roll(left, -at).argmax())) % len(left)
        left[at] = False
        yield frames[at * CHUNK_FRAMES :][:CHUNK_FRAMES]


def _place(footage: Playback[AnyCamera], camera: int, rows: list[int]) -> str:
    name, frames = footage.cameras[camera].name, footage.instants.frame
    frames = frames[np.isin(footage.rows_at(camera, frames), rows)]
    if len(frames) == 1:
        return f"frame {frames[0]} of {name}"
    return f"{len(frames):,} of {name}, from frame {frames[0]} to {frames[-1]}"
