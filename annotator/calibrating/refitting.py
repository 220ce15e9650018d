"""Labels under a new calibration: how far they would slide, and the refit that takes them back onto their people."""

from collections.abc import Sequence as Many
from itertools import groupby
from typing import Any
from uuid import UUID

import numpy as np
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.labels import steps
from annotator.labels.draft import Draft
from annotator.labels.models import CUBOID_FIELDS, Edit, Keyframe, State
from annotator.labels.selectors import cuboids_from_rows, revision_of, segments_of
from annotator.labels.services import Operation, apply_operation
from annotator.scenes.models import Sequence
from annotator.scenes.selectors import newest_calibration
from calibration.arrays import Floats, Ints
from calibration.camera import AnyCamera, Camera
from calibration.carrying import refitted, slides_px
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.readers import cameras_json

MOST_KEYFRAMES = 100_000
_SAMPLE = 5000
_FIELDS = ["x", "y", "yaw", "calibration_version"]


def _keyframes(sequence: Sequence, cameras: Many[AnyCamera]) -> QuerySet[Keyframe]:
    """People's work that was placed under another geometry. Proposals are better made again, and locks hold."""

    def geometry(records: list[dict[str, Any]]) -> Floats:
        return np.concatenate([np.ravel(each.get(key, [])) for each in records for key in ("K", "dist", "R", "t")])

    wanted, versions = geometry(cameras_json.to_records(cameras)), []
    for calibration in sequence.calibrations.all():
        had = geometry(calibration.cameras)
        if had.shape != wanted.shape or not np.allclose(had, wanted, rtol=0, atol=1e-7):
            versions.append(calibration.version)
    segments = segments_of(sequence).exclude(state=State.PROPOSED).filter(identity__locked=False)
    return Keyframe.objects.filter(segment__in=segments, calibration_version__in=versions)


def _by_version(sequence: Sequence, table: Floats) -> list[tuple[Ints, Cuboids, list[Camera]]]:
    """For rows of a cuboid's fields and then its version: each version's rows, their cuboids, and its cameras."""
    parts = []
    for calibration in sequence.calibrations.filter(version__in=np.unique(table[:, -1]).astype(int).tolist()):
        rows = np.flatnonzero(table[:, -1] == calibration.version)
        cameras = cameras_json.placed(cameras_json.from_records(calibration.cameras))
        parts.append((rows, cuboids_from_rows(table[rows, :-1]), cameras))
    return parts


def slide(sequence: Sequence, cameras: Many[AnyCamera]) -> dict[str, Any]:
    """In metres, how far a refit would move the labels; in pixels, how far off they are drawn without one."""
    keyframes = _keyframes(sequence, cameras)
    if not (count := keyframes.count()):
        return {"keyframes": 0, "median_m": 0, "most_m": 0, "cameras": []}
    new = cameras_json.placed(cameras)
    table = np.array(keyframes.order_by("?").values_list(*CUBOID_FIELDS, "calibration_version")[:_SAMPLE])
    parts = [part[1:] for part in _by_version(sequence, table)]
    moves = np.concatenate([refitted(cuboids, old, new).position - cuboids.position for cuboids, old in parts])
    metres, views = np.linalg.norm(moves, axis=1), []
    for index, camera in enumerate(new):
        pixels = np.concatenate([slides_px(cuboids, old[index], camera) for cuboids, old in parts])
        if len(pixels):
            views.append({"name": camera.name, "median_px": np.median(pixels), "most_px": pixels.max()})
    return {"keyframes": count, "median_m": np.median(metres), "most_m": metres.max(), "cameras": views}


def refit(sequence: Sequence, author: User, operation: UUID, calibration: int) -> Edit:
    """One operation, which the ordinary `undo` takes back. It reads the labels under the lock, so cannot conflict."""
    change = {"kind": "refit", "calibration": calibration}
    request = Operation(operation, operation, revision_of(sequence), change)
    return apply_operation(author=author, sequence=sequence, operation=request, apply=_refit)


def _refit(draft: Draft, change: dict[str, Any]) -> None:
    if change["calibration"] != draft.calibration_version:
        raise InputError(f"the calibration is now at version {draft.calibration_version}; reload the page")
    new = cameras_json.placed(cameras_json.from_records(newest_calibration(draft.sequence).cameras))
    keyframes = _keyframes(draft.sequence, new).order_by("segment__identity", "frame")
    if not (count := keyframes.count()):
        raise InputError("no label was placed under another calibration")
    if count > MOST_KEYFRAMES:
        raise InputError(f"a refit takes at most {MOST_KEYFRAMES:,} keyframes, and these are {count:,}")
    rows = list(keyframes.values("segment__identity", "frame", *CUBOID_FIELDS, "calibration_version"))
    table = np.array([[row[name] for name in (*CUBOID_FIELDS, "calibration_version")] for row in rows])
    moved = np.empty((count, 3))
    for own, cuboids, old in _by_version(draft.sequence, table):
        after = refitted(cuboids, old, new)
        moved[own] = np.c_[after.position[:, :2], after.yaw]
    for identity, group in groupby(zip(rows, moved.tolist(), strict=True), lambda pair: pair[0]["segment__identity"]):
        track = list(group)
        before = [[row[name] for name in _FIELDS] for row, _ in track]
        values = [[*place, draft.calibration_version] for _, place in track]
        draft.do(steps.Rewrite(identity, _FIELDS, [row["frame"] for row, _ in track], before, values))


def undoable_refit(sequence: Sequence, author: User) -> UUID | None:
    """This user's last refit, if it was to the calibration in use and is still in effect."""
    version = newest_calibration(sequence).version
    refits = sequence.edits.filter(author=author, change__kind="refit", change__calibration=version)
    return refits.filter(edit__isnull=True).order_by("revision").values_list("uuid", flat=True).last()
