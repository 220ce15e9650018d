"""The ways back: to an earlier version of the whole site, and to before a refit."""

from typing import Any, NamedTuple
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.calibrations import refitting
from annotator.apps.calibrations.moving import Moves, refits_of
from annotator.apps.labels.models import Edit
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.apps.sequences.selectors import newest_calibration
from annotator.apps.sequences.services import add_version, refuse_stale_calibration
from annotator.server.rest import Conflict
from calibration.errors import InputError


class Refit(NamedTuple):
    id: UUID
    calibration: int


def _copy_of(sequence: Sequence, version: int) -> dict[str, Any]:
    if not (earlier := sequence.calibrations.filter(version=version).first()):
        raise InputError(f"this sequence has no calibration {version}")
    if not earlier.solved:
        raise InputError(f"no camera of version {version} has a pose, and the sequence cannot lose those that it has")
    return earlier.site | {"restores": version}


def _moves_back(restoring: Calibration) -> Moves:
    return Moves(restoring, refitting.refits_since(restoring), fit_after=restoring.restores or 0)


def slide_back(sequence: Sequence, version: int) -> dict[str, Any]:
    newest = newest_calibration(sequence)
    target = newest.followed_by(**_copy_of(sequence, version))
    site = {"region_moves": target.region != newest.region, "ground_moves": target.ground != newest.ground}
    return refitting.report(_moves_back(target)) | site


def go_back(
    sequence: Sequence, author: User, refit_id: UUID, version: int, *, base: int | None = None, labels: bool = True
) -> None:
    """The next version is a copy of that one. Sending it again is safe, and finishes one that was cut short.

    Keyframes get the numbers that they had while it was last in use. Those placed since are fitted to it.
    """
    newest = newest_calibration(sequence)
    resumed = (newest.refit, newest.restores) == (refit_id, version)
    if not resumed:
        refuse_stale_calibration(base, newest)
    copy = _copy_of(sequence, version)
    moves = _moves_back(newest if resumed else newest.followed_by(**copy))
    parts = refitting.planned(moves) if labels else []
    if not resumed:
        add_version(sequence, newest.version, refit=refit_id, **copy)
    refitting.move(moves, parts, author, refit_id, restores=version)


def _lineage(sequence: Sequence) -> list[int]:
    """The versions that led to the one in use, without those that going back has left. Newest first."""
    restores = dict(sequence.calibrations.values_list("version", "restores"))
    lineage = [max(restores)]
    while (earlier := restores[lineage[-1]] or lineage[-1] - 1) in restores:
        lineage.append(earlier)
    return lineage


def _operations_in_effect(sequence: Sequence) -> list[Edit]:
    """Of refits proper. Oldest first."""
    lineage = set(_lineage(sequence))
    logged = refits_of(sequence).filter(edit__isnull=True).defer("steps")
    edits = [edit for edit in logged if edit.change["calibration"] in lineage]
    undone = {edit.change.get("undoes") for edit in edits}
    return [edit for edit in edits if not ({"restores", "undoes"} & set(edit.change) or edit.change["refit"] in undone)]


def _site_before(made: Calibration, newest: Calibration) -> dict[str, Any]:
    """The region and the ground as they were before a refit made that version, unless they have been set since."""
    before, changes = made.sequence.calibrations.get(version=made.version - 1).site, dict[str, Any]()
    for name, placed_under in (("region_bounds", "region_version"), ("ground", "ground_version")):
        if getattr(newest, name) == getattr(made, name) != before[name]:
            changes |= {name: before[name], placed_under: before[placed_under]}
    return changes


def _versions_by_refits(sequence: Sequence) -> QuerySet[Calibration]:
    return sequence.calibrations.filter(version__in=_lineage(sequence), restores=None).exclude(refit=None)


def last_refit(sequence: Sequence) -> Refit | None:
    """Whoever made it, and whatever has been saved since."""
    newest = newest_calibration(sequence)
    edits = _operations_in_effect(sequence)[-1:]
    refits = [Refit(UUID(edit.change["refit"]), edit.change["calibration"]) for edit in edits]
    made = _versions_by_refits(sequence)
    refits += [Refit(each.refit, each.version) for each in made if each.refit and _site_before(each, newest)]
    return max(refits, key=lambda refit: refit.calibration, default=None)


def undoable_operations(sequence: Sequence, author: User, refit: Refit | None) -> list[UUID]:
    """Newest first. The `undo` operation takes back their labels alone."""
    own = [edit for edit in _operations_in_effect(sequence)[::-1] if edit.author_id == author.pk]
    return [edit.uuid for edit in own if refit and edit.change["calibration"] == refit.calibration]


def undo_refit(sequence: Sequence, author: User, refit_id: UUID, base: int | None = None) -> None:
    """The cameras stay. So does whatever has been edited since, which was placed under them."""
    target = newest_calibration(sequence)
    refuse_stale_calibration(base, target)
    if not ((last := last_refit(sequence)) and last.id == refit_id):
        raise Conflict("that refit has been undone already, or another one has followed it.")
    made = _versions_by_refits(sequence).filter(refit=refit_id).first()
    if made and (changes := _site_before(made, target)):
        target = add_version(sequence, target.version, **changes)
    moves = Moves(target, refits_of(sequence).filter(change__refit=str(refit_id)), fit_after=target.version)
    *parts, last_part = refitting.planned(moves) or [[]]
    # Only its last operation says that it is undone, so that an undo that was cut short is still offered.
    refitting.move(moves, parts, author, undo_id := uuid4(), undoes=None)
    refitting.move(moves, [last_part], author, undo_id, undoes=refit_id)
