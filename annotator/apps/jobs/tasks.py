"""The `previews` job: small copies made ahead, since a seek in a video or a large picture keeps the editor waiting."""

from collections import defaultdict

from annotator.apps.jobs.runner import Attempt
from annotator.apps.sequences.pictures import preview, preview_cache, slow_cameras
from annotator.apps.sequences.selectors import playback_of
from annotator.formats.footage import Playback
from calibration.camera import AnyCamera
from calibration.errors import InputError


def make_previews(attempt: Attempt) -> None:
    sequence = attempt.job.sequence
    footage, written = playback_of(sequence), 0
    cameras, unreadable = slow_cameras(footage), defaultdict[int, list[int]](list)
    for count, frame in enumerate(footage.instants.frame.tolist()):
        attempt.report("Making small copies of the frames", count / len(footage.instants))
        # Any more would only push out this job's own first copies.
        if written > 0.9 * preview_cache().size_limit:
            outcome = f"Stopped before frame {frame}, at ANNOTATOR_PREVIEW_GB. Later frames load more slowly."
            break
        for camera in cameras:
            try:
                written += len(preview(sequence, footage, camera, frame) or b"")
            except InputError:
                unreadable[camera].append(frame)
    else:
        outcome = "Every frame is ready to be shown at once."
    if unreadable:
        places = "; ".join(_place(footage, camera, frames) for camera, frames in unreadable.items())
        raise InputError(
            f"Some pictures are damaged or missing: {places}. A curator can replace them on the setup page."
        )
    attempt.finish(outcome)


def _place(footage: Playback[AnyCamera], camera: int, frames: list[int]) -> str:
    name = footage.cameras[camera].name
    if len(frames) == 1:
        return f"frame {frames[0]} of {name}"
    return f"{len(frames):,} of {name}, from frame {frames[0]} to {frames[-1]}"
