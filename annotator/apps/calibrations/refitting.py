"""Labels under a new calibration: how far they would slide, and the refit that takes them back onto their people."""

import random
from collections.abc import Iterator
from collections.abc import Sequence as Many
from functools import partial
from itertools import groupby
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.calibrations.moving import Moves, Row, cuboids_of, refits_of, site_after_refit
from annotator.apps.labels import steps
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import Edit
from annotator.apps.labels.services import Operation, apply_operation
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.apps.sequences.selectors import newest_calibration, rig_of
from annotator.apps.sequences.services import add_version, refuse_stale_calibration, require_kept_poses
from annotator.server.bulk import giving_way, in_turn
from calibration.camera import AnyCamera, BlindCamera
from calibration.carrying import slides_px
from calibration.errors import InputError
from calibration.readers import cameras_json

MOST_KEYFRAMES = 100_000
_KEYFRAMES_AT_ONCE, _PEOPLE_AT_ONCE = 2500, 25
_SAMPLE = 5000


def slide(sequence: Sequence, cameras: Many[AnyCamera] | None = None, ground: str | None = None) -> dict[str, Any]:
    """What a refit would do: to the version in use, or to one with these cameras, or with the ground of this key."""
    target = newest_calibration(sequence)
    if cameras is not None:
        target = target.followed_by(cameras=cameras_json.to_records(cameras))
    if ground not in (None, target.ground):
        target = target.followed_by(ground=ground, ground_version=None)
    if not target.solved:
        require_kept_poses(newest_calibration(sequence), target.cameras)
    changes = site_after_refit(target)
    return report(_moves(target, changes)) | {
        "region_moves": "region_bounds" in changes,
        "ground_moves": "ground" in changes,
    }


def report(moves: Moves) -> dict[str, Any]:
    """In metres, how far the labels would move; in pixels, how far off they are drawn if they do not."""
    sample, counts, draw = list[Row](), {"keyframes": 0, "exact": 0, "deleted": 0}, random.Random(0)
    for row in moves.rows():
        counts["deleted" if row.deleted else "keyframes"] += 1
        if not row.deleted:
            counts["exact"] += not moves.is_fitted(row)
            # Reservoir sampling.
            if (at := len(sample) if len(sample) < _SAMPLE else draw.randrange(counts["keyframes"])) < _SAMPLE:
                sample[at : at + 1] = [row]
    if not sample:
        return counts | {"median_m": 0, "most_m": 0, "cameras": []}
    cuboids, versions = cuboids_of(sample), np.array([row.place.calibration_version for row in sample])
    metres, views = np.linalg.norm(np.array(moves.places(sample))[:, :3] - cuboids.position, axis=1), []
    for index, camera in enumerate(rig_of(moves.target)):
        parts = [
            slides_px(cuboids[versions == each], moves.rig(each)[index], camera) for each in set(versions.tolist())
        ]
        if len(pixels := np.concatenate(parts)) and not isinstance(camera, BlindCamera):
            views.append({"name": camera.name, "median_px": np.median(pixels), "most_px": pixels.max()})
    return counts | {"median_m": np.median(metres), "most_m": metres.max(), "cameras": views}


def _moves(calibration: Calibration, changes: dict[str, Any]) -> Moves:
    """Where going back has left labels behind, they too get their earlier numbers."""
    target = calibration.followed_by(**changes) if changes else calibration
    return Moves(target, refits_since(calibration)) if calibration.restores else Moves(target)


def refits_since(restoring: Calibration) -> QuerySet[Edit]:
    """Those between a version that goes back and the one that it goes back to."""
    between = {"change__calibration__gt": restoring.restores, "change__calibration__lt": restoring.version}
    return refits_of(restoring.sequence).filter(**between)


def refit(sequence: Sequence, author: User, refit_id: UUID, calibration: int) -> None:
    """If the region or the ground moves too, that makes the next version. Sending it again is safe."""
    newest = newest_calibration(sequence)
    resumed = (newest.refit, newest.version) == (refit_id, calibration + 1)
    if not resumed:
        refuse_stale_calibration(calibration, newest)
    changes = site_after_refit(newest)
    parts = planned(moves := _moves(newest, changes))
    if changes:
        add_version(sequence, newest.version, refit=refit_id, **changes)
    elif not (parts or resumed or refits_of(sequence).filter(change__refit=str(refit_id)).exists()):
        raise InputError("no label was placed under another calibration")
    move(moves, parts, author, refit_id)


def planned(moves: Moves) -> list[list[Row]]:
    """In parts, each short enough not to hold up the editors."""
    rows = list(moves.rows())
    if sum(not row.proposed for row in rows) > MOST_KEYFRAMES:
        raise InputError(f"a refit takes at most {MOST_KEYFRAMES:,} accepted or verified keyframes, and these are more")
    return list(_parts(rows))


def move(moves: Moves, parts: list[list[Row]], author: User, refit_id: UUID, **notes: Any) -> None:
    """An operation a part, which the ordinary `undo` can take back.

    What was cut short is left to the next refit, since a keyframe knows the version that it stands under.
    """
    sequence = moves.target.sequence
    for part in parts:
        people = sorted({row.identity for row in part})
        change = {"kind": "refit", "calibration": moves.target.version, "refit": refit_id, "people": people, **notes}
        with giving_way(), in_turn():
            # Its base and its labels are both read under the lock, so it cannot conflict.
            request = Operation(uuid4(), refit_id, Draft(sequence, author).log.revision, change)
            apply = partial(_rewrite, moves, [row.pk for row in part])
            apply_operation(author=author, sequence=sequence, operation=request, apply=apply)


def _parts(rows: list[Row]) -> Iterator[list[Row]]:
    part, people = list[Row](), set[int]()
    for row in rows:
        if len(part) == _KEYFRAMES_AT_ONCE or (len(people) == _PEOPLE_AT_ONCE and row.identity not in people):
            yield part
            part, people = [], set()
        part.append(row)
        people.add(row.identity)
    if part:
        yield part


def _rewrite(moves: Moves, keyframes: list[int], draft: Draft, change: dict[str, Any]) -> None:
    refuse_stale_calibration(change["calibration"], draft.calibration)
    rows = list(moves.rows(among=keyframes))
    for identity, group in groupby(zip(rows, moves.places(rows), strict=True), lambda pair: pair[0].identity):
        frames, before, after = zip(*((row.frame, [*row.place], [*place]) for row, place in group), strict=True)
        draft.do(steps.Rewrite(identity, steps.PLACE_FIELDS, [*frames], [*before], [*after]))
