"""Where a refit puts things: the region and the ground, and each keyframe."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotator.apps.labels.models import Edit, Keyframe, State
from annotator.apps.sequences import grounds
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.apps.sequences.selectors import rig_of, versions_unlike
from calibration.camera import Camera, ground_of
from calibration.carrying import carried_ground, carried_region, refitted
from calibration.cuboid import Cuboids
from calibration.similarity import UNMOVED, world_move

_SIZE = ("length", "width", "height")


class Place(NamedTuple):
    """The fields of a keyframe that a refit rewrites."""

    x: float
    y: float
    z: float
    yaw: float
    calibration_version: int


class Row(NamedTuple):
    pk: int
    identity: int
    deleted: bool
    proposed: bool
    frame: int
    size: tuple[float, float, float]
    place: Place


# Where keyframes stood before, by frame, x, y, z and yaw. It names no person, so it holds through swaps and merges.
Earlier = dict[tuple[float, ...], Place]


def site_after_refit(calibration: Calibration) -> dict[str, Any]:
    """The fields that change when its region and its ground follow the cameras from the versions they were set in."""
    sequence, changes = calibration.sequence, dict[str, Any]()
    if not calibration.solved:
        return changes
    new = rig_of(calibration)
    if calibration.ground_version:
        move = world_move(rig_of(sequence.calibrations.get(version=calibration.ground_version)), new)
        key = calibration.ground if move == UNMOVED else grounds.store(sequence, carried_ground(ground_of(new), move))
        if key != calibration.ground:
            changes |= {"ground": key, "ground_version": None}
    if calibration.region_version and (region := calibration.region):
        old = rig_of(sequence.calibrations.get(version=calibration.region_version))
        if (carried := carried_region(region, old, new)) != region:
            changes |= {"region_bounds": carried.to_json(), "region_version": None}
    return changes


def refits_of(sequence: Sequence) -> QuerySet[Edit]:
    """Each operation of a refit, of undoing one, and of going back. Oldest first."""
    return sequence.edits.filter(change__kind="refit").order_by("revision")


def places_before(edits: QuerySet[Edit]) -> tuple[Earlier, set[int]]:
    """For each place that these edits gave a keyframe, the one that it had before the first of them.

    Also the versions that they put keyframes under.
    """
    earlier, versions = Earlier(), set[int]()
    for steps in edits.values_list("steps", flat=True).iterator(10):
        for step in steps:
            for frame, before, after in zip(step["frames"], step["before"], step["after"], strict=True):
                earlier[frame, *after[:4]] = earlier.get((frame, *before[:4])) or Place(*before)
                versions.add(after[4])
    return earlier, versions


def cuboids_of(rows: Iterable[Row]) -> Cuboids:
    table = np.array([[*row.place[:4], *row.size] for row in rows]).reshape(-1, 7)
    return Cuboids(table[:, :3], table[:, 4:], table[:, 3])


@dataclass(eq=False)
class Moves:
    """First some earlier refits are taken back, exactly. Then what does not stand under `target` is fitted to it."""

    target: Calibration
    # The operations to take back, for each keyframe that nobody has moved since.
    taken_back: QuerySet[Edit] = field(default_factory=Edit.objects.none)
    # Keyframes that were placed under this version, or an older one, are not fitted.
    fit_after: int = 0

    def __post_init__(self) -> None:
        self.rig = cache(self._rig)

    def _rig(self, version: int) -> list[Camera]:
        return rig_of(self.target.sequence.calibrations.get(version=version))

    @cached_property
    def _history(self) -> tuple[Earlier, set[int]]:
        return places_before(self.taken_back)

    @cached_property
    def _unfit(self) -> set[int]:
        return {version for version in versions_unlike(self.target) if version > self.fit_after}

    def rows(self, among: list[int] | None = None) -> Iterator[Row]:
        """Those that move, by person and frame. Proposed, locked or deleted, whoever stayed would be off the person."""
        segments = self.target.sequence.segments.filter(identity__staged=None)
        keyframes = Keyframe.objects.filter(
            segment__in=segments, calibration_version__in=self._unfit | self._history[1]
        )
        keyframes = keyframes if among is None else keyframes.filter(pk__in=among)
        whose = ("pk", "segment__identity", "segment__identity__number", "segment__state", "frame")
        table = keyframes.order_by("segment__identity", "frame").values_list(*whose, *_SIZE, *Place._fields)
        for pk, identity, number, state, frame, length, width, height, *place in table.iterator(5000):
            row = Row(
                pk, identity, number is None, state == State.PROPOSED, frame, (length, width, height), Place(*place)
            )
            if self.is_fitted(row) or self.recalled(row) != row.place:
                yield row

    def recalled(self, row: Row) -> Place:
        return self._history[0].get((row.frame, *row.place[:4]), row.place)

    def is_fitted(self, row: Row) -> bool:
        return self.recalled(row).calibration_version in self._unfit

    def places(self, rows: list[Row]) -> list[Place]:
        rows = [row._replace(place=self.recalled(row)) for row in rows]
        places, versions = [row.place for row in rows], np.array([row.place.calibration_version for row in rows])
        for version in self._unfit.intersection(versions.tolist()):
            own = np.flatnonzero(versions == version).tolist()
            after = refitted(cuboids_of(rows[index] for index in own), self.rig(version), rig_of(self.target))
            for index, (x, y, z), yaw in zip(own, after.position.tolist(), after.yaw.tolist(), strict=True):
                places[index] = Place(x, y, z, yaw, self.target.version)
        return places
