"""The marks as arrays, for the cameras and points that they can determine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Bools, Floats, Ints
from calibration.camera import AnyCamera, Camera
from calibration.lens import LENSES, Lens
from calibration.solving.marks import Marks
from calibration.solving.optics import lens_row
from calibration.solving.references import Undetermined, in_a_line, known_positions

LEAST_POINTS = 4
MOST_CAMERAS = 40
# Feet and a head are less sharp than a tile's corner: this share of the person's height in the picture.
_PERSON_BLUR = 0.015


@dataclass(frozen=True, eq=False)
class MarkedView:
    camera: AnyCamera
    # A row of the table of lenses.
    lens: int
    # A lens that is not solved, with its K. Its marks are straightened, so the solver sees a plain pinhole.
    given: tuple[Lens, Floats] | None
    fisheye: bool
    kept: Camera | None
    # None where nobody has stated it, and pixels are taken for square.
    pixel_aspect: float | None

    @property
    def size(self) -> tuple[int, int]:
        return self.camera.width, self.camera.height

    @property
    def click_px(self) -> float:
        """How exact a click is."""
        return max(1.0, max(self.size) / 1920)

    def straightened(self, pixels: Floats) -> Floats:
        if not self.given:
            return pixels
        lens, matrix = self.given
        ideal, exists = lens.undistort((pixels - matrix[:2, 2]) @ np.linalg.inv(matrix[:2, :2]).T)
        if not exists.all():
            raise Undetermined(f"A mark in {self.camera.name} lies where its lens sees nothing. Remove the mark.")
        return np.asarray(ideal * matrix[0, 0] + (np.array(self.size) - 1) / 2)

    def lens_row(self, focal_in_sides: float, k1: float = 0.0) -> Floats:
        if self.given:
            return lens_row(self.given[1][0, 0], self.size)
        aspect = self.pixel_aspect or 1.0
        focal = focal_in_sides * max(self.camera.width, self.camera.height / aspect)
        return lens_row(focal, self.size, self.fisheye, 0 if self.fisheye else k1, aspect)


@dataclass(frozen=True, eq=False)
class Clicks:
    """A row for each click on a point or a head."""

    view: Ints
    point: Ints
    head: Bools
    pixel: Floats
    sigma_px: Floats


class Problem:
    def __init__(self, cameras: Sequence[AnyCamera], marks: Marks) -> None:
        known = known_positions(marks)
        clicked = {name for point in marks.points for name in point.pixels}
        kept = [each.name for each in cameras if isinstance(each, Camera) and marks.setting(each.name).keep]
        moving = [camera.name for camera in cameras if camera.name not in kept]
        marked = [name for name in moving if name in clicked]
        if len(marked) > MOST_CAMERAS:
            raise Undetermined(f"At most {MOST_CAMERAS} cameras are solved at once. Keep those that are finished.")
        # Why a camera cannot be solved, by its name.
        self.lacking = dict.fromkeys(set(moving) - clicked, _what_is_lacking([], others_solved=False))
        order = self._order(marked, marks, set(known), [name for name in kept if name in clicked])
        self.views = _views(cameras, marks, order, kept)
        self.anchored = bool(known) or any(view.kept for view in self.views)
        self.points = [
            point
            for point in marks.points
            if len(set(point.pixels) & set(order)) >= (2 if point.kind == "raised" and point.id not in known else 1)
        ]
        self.known = np.array([point.id in known for point in self.points], bool)
        self.raised = np.array([point.kind == "raised" for point in self.points], bool)
        given = np.array([known.get(point.id, np.zeros(3)) for point in self.points]).reshape(-1, 3)
        # Surveyed sites lie far from zero, where a finite difference would be lost in rounding.
        anchors = [*given[self.known], *(view.kept.centre for view in self.views if view.kept)] or [np.zeros(3)]
        self.origin: Floats = np.mean(anchors, axis=0) * [1, 1, 0]
        self.given: Floats = given - self.origin
        row = {point.id: index for index, point in enumerate(self.points)}
        self.lengths = [
            (row[each.start], row[each.end], each.metres)
            for each in marks.lengths
            if each.start in row and each.end in row
        ]
        self.clicks = self._clicks()
        self.with_head = np.isin(np.arange(len(self.points)), self.clicks.point[self.clicks.head])
        self.heights = np.array([point.height or 0.0 for point in self.points]) * self.with_head
        self.lines = [
            (order.index(line.camera), line)
            for line in marks.lines
            if line.camera in order
            and len(line.pixels) >= (3 if line.direction == "any" else 2)
            and line.pixels[0] != line.pixels[-1]
        ]

    def _order(self, moving: list[str], marks: Marks, known: set[int], kept: list[str]) -> list[str]:
        """The cameras that can be placed, each from the points of those before it."""

        def usable(name: str, placed: list[str]) -> list[tuple[float, float]]:
            return [
                point.pixels[name]
                for point in marks.points
                if name in point.pixels
                and (point.id in known or len(set(point.pixels) & set(placed)) >= 1 + (point.kind == "raised"))
            ]

        def enough(pixels: list[tuple[float, float]]) -> bool:
            return len(pixels) >= LEAST_POINTS and not in_a_line(np.array(pixels))

        order, waiting = list(kept), list(moving)
        if moving and not known and not kept:
            first = max(waiting, key=lambda name: sum(enough(usable(each, [name])) for each in waiting if each != name))
            order, waiting = [first], [name for name in waiting if name != first]
        while ready := [name for name in waiting if enough(usable(name, order))]:
            order.append(max(ready, key=lambda name: len(usable(name, order))))
            waiting.remove(order[-1])
        if not known and not kept and len(order) == 1:
            order, waiting = [], moving
        for name in waiting:
            others = order if order or known else [each for each in waiting if each != name]
            self.lacking[name] = _what_is_lacking(usable(name, others), bool(order))
        return order

    def _clicks(self) -> Clicks:
        rows = []
        for index, view in enumerate(self.views):
            name = view.camera.name
            for row, point in enumerate(self.points):
                if name in point.pixels:
                    head = point.heads.get(name) if point.kind == "person" else None
                    pixels = view.straightened(np.array([point.pixels[name], *([head] if head else [])], float))
                    sigma = np.hypot(view.click_px, _PERSON_BLUR * np.linalg.norm(pixels[0] - pixels[-1]))
                    rows += [(index, row, is_head, *pixel, sigma) for is_head, pixel in enumerate(pixels)]
        table = np.array(rows).reshape(-1, 6)
        return Clicks(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2] > 0, table[:, 3:5], table[:, 5])


def _what_is_lacking(pixels: list[tuple[float, float]], others_solved: bool) -> str:
    if len(pixels) >= LEAST_POINTS and in_a_line(np.array(pixels)):
        return "Its points lie in one line, so it could be anywhere around that line. Add points to both sides."
    if len(pixels) >= LEAST_POINTS:
        return (
            f"Its points are shared among several views. Click {LEAST_POINTS} of them in one and the same other view."
        )
    return (
        f"{len(pixels)} of the {LEAST_POINTS} points that it takes to place it. Click points that have coordinates, "
        f"or floor points that {'a solved' if others_solved else 'another'} view shows too."
    )


def _views(cameras: Sequence[AnyCamera], marks: Marks, order: list[str], kept: list[str]) -> list[MarkedView]:
    by_name, owners, views = {camera.name: camera for camera in cameras}, list[str](), []
    for name in order:
        camera = by_name[name]
        owner = by_name[name if name in kept else marks.setting(name).like or name]
        setting, given = marks.setting(owner.name), None
        if setting.board and owner.name not in kept:
            given = LENSES[setting.board.model](setting.board.dist), np.array(setting.board.K, float)
        elif (setting.lens == "present" or owner.name in kept) and owner.lens and owner.K is not None:
            given = owner.lens, owner.K
        owners += [owner.name] * (owner.name not in owners)
        held = camera if name in kept and isinstance(camera, Camera) else None
        fisheye, aspect = setting.lens == "fisheye", setting.pixel_aspect
        views.append(MarkedView(camera, owners.index(owner.name), given, fisheye, held, aspect))
    return views
