"""Where one sequence stands between its import and its release. It counts rows, and reads no cuboid or picture."""

from typing import Any

from django.db.models import Count, Max, Min, Q

from annotator.apps.audits.selectors import latest_audit
from annotator.apps.labels.models import END, State
from annotator.apps.labels.selectors import open_comments, segments_of
from annotator.apps.releases.models import ReleasedSequence
from annotator.apps.releases.selectors import live_releases, snapshot_of
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.apps.sequences.selectors import detection_sets_of, newest_calibration, pixel_aspects_of
from calibration.errors import InputError


def overview_of(sequence: Sequence) -> dict[str, Any]:
    calibration, recorded = newest_calibration(sequence), set(sequence.recordings.values_list("camera", flat=True))
    solved = calibration.solved
    frames = sequence.frames.aggregate(
        done_frames=Count("pk", filter=Q(done=True)), first_undone_frame=Min("number", filter=Q(done=False))
    )
    numbers = sequence.frames.order_by("number").values_list("number", flat=True)
    return {
        "sequence": sequence,
        "cameras": [
            camera | {"has_pose": index in solved, "has_pictures": index in recorded, "pixel_aspect": aspect}
            for index, (camera, aspect) in enumerate(zip(calibration.cameras, pixel_aspects_of(sequence), strict=True))
        ],
        # Cameras that start late or stop early are the likeliest to have a picture of this one.
        "middle_frame": numbers[sequence.frame_count // 2 :].first(),
        "has_boxes": detection_sets_of(sequence).exists(),
        "runs": sequence.runs.filter(provisional=False).count(),
        "untracked_frames": _untracked_frames(sequence),
        "tracks": _tracks_by_state(sequence),
        "open_comments": open_comments(sequence).count(),
        "audit": latest_audit(sequence),
        **frames,
        "release": _latest_release(calibration),
    }


def _tracks_by_state(sequence: Sequence) -> dict[str, int]:
    """A track counts once, under the lowest state of its segments."""
    up_to = segments_of(sequence).aggregate(
        **{each.label: Count("identity", filter=Q(state__lte=each), distinct=True) for each in State}
    )
    return {
        "proposed": up_to["proposed"],
        "accepted": up_to["accepted"] - up_to["proposed"],
        "verified": up_to["verified"] - up_to["accepted"],
    }


def _untracked_frames(sequence: Sequence) -> int:
    """Those that are not done, and lie outside every run. Without a run, outside the time that the tracks span."""
    spans = list(sequence.runs.order_by("first").values_list("first", "last", "rate"))
    if not spans:
        first, last = segments_of(sequence).aggregate(start=Min("first"), end=Max("last")).values()
        spans = [] if first is None else [(first, last, sequence.fps)]
    # A run tracks every n-th frame, so it may end a few frames before the range that it was given.
    step = max((sequence.fps / rate for _, _, rate in spans if rate > 0), default=0)
    untracked, start = 0, 0
    for first, last, _ in [*spans, (END, END, 0)]:
        if start < first:
            gap = sequence.frames.filter(done=False, number__range=(start, first - 1)).count()
            untracked += gap if gap >= step else 0
        start = max(start, last + 1)
    return untracked


def _latest_release(calibration: Calibration) -> dict[str, Any] | None:
    """Those that an export made for itself do not count."""
    members = calibration.sequence.released.filter(release__in=live_releases().filter(automatic=False))
    member = members.select_related("release__project", "release__sequence").order_by("release").last()
    if member is None:
        return None
    release = member.release
    changed = member.calibration_id != calibration.pk or _edited_since(member)
    return {"id": release.pk, "name": release.name, "created": release.created, "outdated": changed}


def _edited_since(member: ReleasedSequence) -> bool:
    try:
        revision = snapshot_of(member.release).contents.sequences[member.position].revision
    except InputError:
        # A damaged release is no longer a copy of the labels.
        return True
    edits = member.sequence.edits.filter(revision__gt=revision)
    return edits.exclude(change__kind__in=("comment", "resolve_comment")).exists()
