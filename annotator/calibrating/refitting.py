"""Labels under a new calibration: how far they would slide, and the refit that takes them back onto their people."""

from collections.abc import Iterator, Mapping
from collections.abc import Sequence as Many
from itertools import groupby
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, QuerySet

from annotator.bulk import giving_way
from annotator.labels import steps
from annotator.labels.draft import Draft
from annotator.labels.models import CUBOID_FIELDS, Keyframe, State
from annotator.labels.selectors import cuboids_from_rows, segments_of
from annotator.labels.services import Operation, apply_operation
from annotator.rest import Conflict
from annotator.scenes import grounds
from annotator.scenes.models import Calibration, Sequence
from annotator.scenes.selectors import cameras_of, newest_calibration
from calibration.arrays import Floats, Ints
from calibration.camera import AnyCamera, Camera, on_ground
from calibration.carrying import refitted, slides_px
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.readers import cameras_json

MOST_KEYFRAMES = 100_000
_KEYFRAMES_AT_ONCE, _PEOPLE_AT_ONCE = 2500, 25
_SAMPLE = 5000
_FIELDS = ["x", "y", "z", "yaw", "calibration_version"]


def _keyframes(
    sequence: Sequence, cameras: Many[AnyCamera], ground: str, people: list[int] | None = None
) -> QuerySet[Keyframe]:
    """People's work from under another geometry or ground. Proposals are better made again, and locks hold."""

    def geometry(records: list[dict[str, Any]]) -> Floats:
        return np.concatenate([np.ravel(each.get(key, [])) for each in records for key in ("K", "dist", "R", "t")])

    wanted, versions = geometry(cameras_json.to_records(cameras)), []
    for calibration in sequence.calibrations.all():
        had = geometry(calibration.cameras)
        if calibration.ground != ground or had.shape != wanted.shape or not np.allclose(had, wanted, rtol=0, atol=1e-7):
            versions.append(calibration.version)
    segments = segments_of(sequence).exclude(state=State.PROPOSED).filter(identity__locked=False)
    segments = segments if people is None else segments.filter(identity__in=people)
    return Keyframe.objects.filter(segment__in=segments, calibration_version__in=versions)


def _by_version(sequence: Sequence, table: Floats) -> list[tuple[Ints, Cuboids, list[Camera]]]:
    """For rows of a cuboid's fields and then its version: each version's rows, their cuboids, and its cameras."""
    parts = []
    for calibration in sequence.calibrations.filter(version__in=np.unique(table[:, -1]).astype(int).tolist()):
        rows = np.flatnonzero(table[:, -1] == calibration.version)
        cameras = cameras_json.placed(cameras_of(calibration))
        parts.append((rows, cuboids_from_rows(table[rows, :-1]), cameras))
    return parts


def slide(sequence: Sequence, cameras: Many[AnyCamera], ground: str | None = None) -> dict[str, Any]:
    """In metres, how far a refit would move the labels; in pixels, how far off they are drawn without one.

    `ground` is the key of another ground than the one in use.
    """
    ground = newest_calibration(sequence).ground if ground is None else ground
    keyframes = _keyframes(sequence, cameras, ground)
    if not (count := keyframes.count()):
        return {"keyframes": 0, "median_m": 0, "most_m": 0, "cameras": []}
    new = on_ground(cameras_json.placed(cameras), grounds.load(sequence, ground))
    table = np.array(keyframes.order_by("?").values_list(*CUBOID_FIELDS, "calibration_version")[:_SAMPLE])
    parts = [part[1:] for part in _by_version(sequence, table)]
    moves = np.concatenate([refitted(cuboids, old, new).position - cuboids.position for cuboids, old in parts])
    metres, views = np.linalg.norm(moves, axis=1), []
    for index, camera in enumerate(new):
        pixels = np.concatenate([slides_px(cuboids, old[index], camera) for cuboids, old in parts])
        if len(pixels):
            views.append({"name": camera.name, "median_px": np.median(pixels), "most_px": pixels.max()})
    return {"keyframes": count, "median_m": np.median(metres), "most_m": metres.max(), "cameras": views}


def refit(sequence: Sequence, author: User, refit_id: UUID, calibration: int) -> None:
    """In several operations, each short enough not to hold up the editors, and each undone by the ordinary `undo`.

    One that was cut short leaves the rest to the next, since a keyframe knows the version that it stands under.
    """
    newest = _still_newest(sequence, calibration)
    keyframes = _keyframes(sequence, cameras_of(newest), newest.ground)
    counts = dict(keyframes.values_list("segment__identity").annotate(Count("pk")).order_by("segment__identity"))
    if not (counts or sequence.edits.filter(change__kind="refit", change__refit=str(refit_id)).exists()):
        raise InputError("no label was placed under another calibration")
    if sum(counts.values()) > MOST_KEYFRAMES:
        raise InputError(f"a refit takes at most {MOST_KEYFRAMES:,} keyframes, and these are {sum(counts.values()):,}")
    for people in _parts(counts):
        change = {"kind": "refit", "calibration": calibration, "refit": refit_id, "people": people}
        with giving_way(), transaction.atomic():
            # Its base and its labels are both read under the lock, so it cannot conflict.
            request = Operation(uuid4(), refit_id, Draft(sequence, author).log.revision, change)
            apply_operation(author=author, sequence=sequence, operation=request, apply=_refit)


def _still_newest(sequence: Sequence, version: int) -> Calibration:
    if (newest := newest_calibration(sequence)).version != version:
        raise Conflict(f"the calibration is now at version {newest.version}, saved in another tab or by someone else.")
    return newest


def _parts(counts: Mapping[int, int]) -> Iterator[list[int]]:
    """Of people, given their numbers of keyframes. One with very many is in several parts, alone."""
    part, size = list[int](), 0
    for person, count in counts.items():
        if part and (size + count > _KEYFRAMES_AT_ONCE or len(part) == _PEOPLE_AT_ONCE):
            yield part
            part, size = [], 0
        yield from [[person]] * ((count - 1) // _KEYFRAMES_AT_ONCE)
        part, size = [*part, person], size + (count - 1) % _KEYFRAMES_AT_ONCE + 1
    if part:
        yield part


def _refit(draft: Draft, change: dict[str, Any]) -> None:
    newest = _still_newest(draft.sequence, change["calibration"])
    new = cameras_json.placed(cameras_of(newest))
    keyframes = _keyframes(draft.sequence, new, newest.ground, change["people"]).order_by("segment__identity", "frame")
    fields = (*CUBOID_FIELDS, "calibration_version")
    if not (rows := list(keyframes.values("segment__identity", "frame", *fields)[:_KEYFRAMES_AT_ONCE])):
        return
    moved = np.empty((len(rows), 4))
    for own, cuboids, old in _by_version(draft.sequence, np.array([[row[name] for name in fields] for row in rows])):
        after = refitted(cuboids, old, new)
        moved[own] = np.c_[after.position, after.yaw]
    for identity, group in groupby(zip(rows, moved.tolist(), strict=True), lambda pair: pair[0]["segment__identity"]):
        track = list(group)
        before = [[row[name] for name in _FIELDS] for row, _ in track]
        values = [[*place, draft.calibration_version] for _, place in track]
        draft.do(steps.Rewrite(identity, _FIELDS, [row["frame"] for row, _ in track], before, values))


def undoable_refit(sequence: Sequence, author: User) -> list[UUID]:
    """The operations of this user's refits to the calibration in use that are still in effect, newest first."""
    version = newest_calibration(sequence).version
    refits = sequence.edits.filter(author=author, change__kind="refit", change__calibration=version)
    return list(refits.filter(edit__isnull=True).order_by("-revision").values_list("uuid", flat=True))
