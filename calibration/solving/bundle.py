"""Equation 3.1 of the thesis, for all cameras together: known points are held, and the others are solved too."""

from dataclasses import replace

import numpy as np

from calibration.adjustment import Adjustment, Tables, Term, rotated
from calibration.arrays import Bools, Floats
from calibration.camera import Camera
from calibration.solving import optics
from calibration.solving.lines import Lines
from calibration.solving.problem import Problem
from calibration.solving.starting import Start

# What is usual, and so decides what the marks leave open: a lens's focal length in logs, fy / fx, the centre as a
# share of the picture, k1 and k2.
USUAL_SPREAD = np.array([1.0, 0.04, 0.025, 0.025, 0.25, 0.08])
_TAPE_M = 0.005


class Bundle:
    """The unknowns, from one start. A pose is a turn in the world's axes away from that start, and a centre."""

    def __init__(self, problem: Problem, lines: Lines, start: Start) -> None:
        self._problem, self._lines, self._rotations = problem, lines, start.rotations
        self._lens_of_view = np.array([view.lens for view in problem.views])
        scale = 1.0 if problem.anchored else _scale_of(problem, start.points)
        points = start.points * scale
        points[:, 3] = np.where(problem.heights > 0, problem.heights, points[:, 3])
        self.tables: Tables = {
            "line": np.zeros((len(problem.lines), 2)),
            "point": points,
            "heading": lines.headings(start.rotations, start.lenses[self._lens_of_view]),
            "pose": np.c_[np.zeros_like(start.centres), start.centres * scale],
            "lens": start.lenses,
        }
        self._line_term = lines.term(start.rotations, self._lens_of_view)

    def adjustment(self, doubt: float, whole_lens: bool = True) -> Adjustment:
        """Without `whole_lens`, pixels keep their shape and the centre its place, which keeps a rough start sane."""
        marks = [replace(term, doubt=doubt) for term in (self._clicks(), self._line_term)]
        return Adjustment([*marks, self._lengths(), *self._priors()], self._free(whole_lens))

    def cameras(self) -> list[Camera]:
        cameras = []
        for view, start, pose in zip(self._problem.views, self._rotations, self.tables["pose"], strict=True):
            lens, matrix = view.given or optics.lens_of(self.tables["lens"][view.lens])
            camera = Camera(view.camera.name, *view.size, lens, matrix, start, np.zeros(3), view.camera.time_offset)
            cameras.append(view.kept or camera.moved(pose[:3], pose[3:] + self._problem.origin))
        return cameras

    def click_misses(self) -> Floats:
        """For each click, in standard deviations."""
        term = self._clicks()
        return np.asarray(np.linalg.norm(term.at(term.arguments(self.tables)), axis=1))

    def line_misses_px(self) -> Floats:
        """For each line, its worst click's distance from it."""
        return self._lines.worst_px(self._line_term.at(self._line_term.arguments(self.tables)))

    def _free(self, whole_lens: bool) -> dict[str, Bools]:
        problem = self._problem
        free = {name: np.ones(table.shape, bool) for name, table in self.tables.items()}
        free["line"][:, 1], free["heading"][:, 0] = self._lines.undirected, self._lines.with_heading
        free["point"][:, 2], free["point"][:, 3] = problem.raised, problem.with_head & (problem.heights == 0)
        free["point"][problem.known, :3] = free["lens"][:, optics.FISHEYE] = False
        free["lens"][:, [optics.ASPECT, optics.CX, optics.CY]] = whole_lens
        for index, view in enumerate(problem.views):
            free["pose"][index] = not view.kept
            free["lens"][view.lens] &= not view.given
        # Nothing says where the world's origin is, or which way x points.
        free["pose"][0, 2:5] &= problem.anchored
        return free

    def _clicks(self) -> Term:
        clicks, rotations = self._problem.clicks, self._rotations[self._problem.clicks.view]

        def residuals(point: Floats, pose: Floats, lens: Floats) -> Floats:
            reach = point[:, :3] - pose[:, 3:]
            reach[:, 2] += clicks.head * point[:, 3]
            in_camera = np.einsum("nij,nj->ni", rotations, rotated(-pose[:, :3], reach))
            return (optics.pixels_of(lens, in_camera) - clicks.pixel) / clicks.sigma_px[:, None]

        lenses = self._lens_of_view[clicks.view]
        return Term(residuals, [("point", clicks.point), ("pose", clicks.view), ("lens", lenses)])

    def _lengths(self) -> Term:
        start, end, metres = np.reshape(self._problem.lengths, (-1, 3)).T

        def residuals(one: Floats, other: Floats) -> Floats:
            # In logs and gently, or the first steps would spend themselves on the scale.
            ratio = np.linalg.norm((one - other)[:, :3], axis=1) / metres
            return np.asarray(np.log(ratio + 1e-9) / (0.003 + _TAPE_M / metres))[:, None]

        return Term(residuals, [("point", start.astype(int)), ("point", end.astype(int))])

    def _priors(self) -> list[Term]:
        views = self._problem.views
        owners = list({view.lens: view for view in views if not view.given}.values())
        usual = np.reshape([view.lens_row(0.8) for view in owners], (-1, 7))[:, :6]
        sizes = np.reshape([view.size for view in owners], (-1, 2))
        spread = USUAL_SPREAD * np.c_[np.ones_like(sizes), sizes, np.ones_like(sizes)]
        lenses = [("lens", np.array([view.lens for view in owners], int))]

        def mounting(pose: Floats) -> Floats:
            """Two views of a plane have a second solution. In the true one, cameras are about level, and above it."""
            up = np.einsum("nij,nj->ni", self._rotations, rotated(-pose[:, :3], np.array([[0.0, 0, 1]])))
            return np.asarray(np.c_[up[:, 0] * up[:, 1] / 0.15, 30 * (pose[:, 5] < 0) * (not self._problem.anchored)])

        return [
            Term(lambda lens: (lens[:, :6] - usual) / spread, lenses),
            Term(lambda lens: optics.short_of_corners(lens, sizes) / 0.02, lenses),
            Term(mounting, [("pose", np.arange(len(views)))]),
        ]


def _scale_of(problem: Problem, points: Floats) -> float:
    measured = problem.heights > 0
    metres = sum(length[2] for length in problem.lengths) + problem.heights.sum()
    found = sum(np.linalg.norm(points[start, :3] - points[end, :3]) for start, end, _ in problem.lengths)
    return float(metres / max(found + np.abs(points[measured, 3]).sum(), 1e-6))
