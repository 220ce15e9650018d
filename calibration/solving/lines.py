"""Lines that are straight in the world. They show how a lens bends and, with a direction, how the camera is tilted."""

import numpy as np

from calibration.adjustment import Term, rotated
from calibration.arrays import Floats, Ints
from calibration.solving.optics import pixels_of, rays_of
from calibration.solving.problem import Problem


class Lines:
    """A line is a plane through its camera, given by how far it passes from its first and its last click.

    One with a direction contains that direction instead of passing the last click.
    """

    def __init__(self, problem: Problem) -> None:
        self._view = np.array([view for view, _ in problem.lines], int)
        self._views, directions = len(problem.views), np.array([line.direction for _, line in problem.lines], str)
        self.undirected, self._upright = directions == "any", directions == "upright"
        self._quarter = np.pi / 2 * (directions == "across")
        self._on_floor = ~self.undirected & ~self._upright
        self.with_heading = np.isin(np.arange(self._views), self._view[self._on_floor])
        pixels = [problem.views[view].straightened(np.array(line.pixels, float)) for view, line in problem.lines]
        self._line = np.repeat(np.arange(len(pixels)), [len(each) for each in pixels])
        self._pixel = np.concatenate([np.empty((0, 2)), *pixels])
        self._first, self._last = (np.reshape([each[end] for each in pixels], (-1, 2)) for end in (0, -1))
        aside = (self._last - self._first)[:, ::-1] * [1, -1]
        self._aside = aside / np.linalg.norm(aside, axis=1, keepdims=True)
        self._sigma_px = np.array([view.click_px for view in problem.views])[self._view[self._line], None]

    def headings(self, rotations: Floats, lenses: Floats) -> Floats:
        """(views, 1): the angle in the world of what each view calls along, given its rotation and its lens."""
        rows = lenses[self._view]
        normals = np.cross(rays_of(rows, self._first), rays_of(rows, self._last))
        x, y, _ = np.einsum("nji,nj->in", rotations[self._view], normals)
        # Doubled, since a line has no front.
        doubled = np.zeros(self._views, complex)
        np.add.at(doubled, self._view, self._on_floor * np.exp(2j * (np.arctan2(x, -y) - self._quarter)))
        return np.angle(doubled)[:, None] / 2

    def term(self, rotations: Floats, lens_of_view: Ints) -> Term:
        of, view = self._line, self._view[self._line]
        first, last, aside, turned = self._first[of], self._last[of], self._aside[of], rotations[view]
        upright, undirected, quarter = self._upright[of, None], self.undirected[of, None], self._quarter[of]

        def residuals(line: Floats, heading: Floats, pose: Floats, lens: Floats) -> Floats:
            pixels = np.concatenate([first + line[:, :1] * aside, last + line[:, 1:] * aside, self._pixel])
            start, end, rays = rays_of(np.tile(lens, (3, 1)), pixels).reshape(3, -1, 3)
            angle = heading[:, 0] + quarter
            in_world = np.where(upright, [0.0, 0, 1], np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1))
            direction = np.einsum("nij,nj->ni", turned, rotated(-pose[:, :3], in_world))
            normal = np.cross(start, np.where(undirected, end, direction))
            off = (rays * normal).sum(axis=1, keepdims=True) / (normal**2).sum(axis=1, keepdims=True)
            return np.asarray((pixels_of(lens, rays - off * normal) - self._pixel) / self._sigma_px)

        return Term(residuals, [("line", of), ("heading", view), ("pose", view), ("lens", lens_of_view[view])])

    def worst_px(self, residuals: Floats) -> Floats:
        worst = np.zeros(len(self._view))
        np.maximum.at(worst, self._line, np.linalg.norm(residuals * self._sigma_px, axis=1))
        return worst
