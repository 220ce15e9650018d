"""From marks to cameras, with how well each mark fits and what is still missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from calibration.arrays import Floats
from calibration.camera import AnyCamera, Camera, ground_of, on_ground
from calibration.similarity import Similarity
from calibration.solving.advice import advice_for, fault_of
from calibration.solving.bundle import Bundle
from calibration.solving.lines import Lines
from calibration.solving.marks import Marks
from calibration.solving.problem import Problem
from calibration.solving.references import Undetermined
from calibration.solving.starting import starts

# In standard deviations of a click: the losses from a rough start to the end, and what is called a wrong mark.
_ROUGH, _FINE, _WRONG = 15.0, 3.0, 5.0
_STARTS_TRIED = 4


@dataclass(frozen=True)
class Residual:
    point: int
    head: bool
    # Where the camera puts the point. None if that is behind it.
    pixel: list[float] | None
    miss_px: float | None
    wrong: bool


@dataclass(frozen=True)
class LineResidual:
    line: int
    miss_px: float
    wrong: bool


@dataclass(frozen=True)
class CameraVerdict:
    """About one camera."""

    solved: bool = False
    advice: list[str] = field(default_factory=list)
    points: list[Residual] = field(default_factory=list)
    lines: list[LineResidual] = field(default_factory=list)
    # Without the wrong points.
    rms_px: float | None = None


@dataclass(frozen=True, eq=False)
class SolvedCalibration:
    # Those that were not solved are as they were given.
    cameras: list[AnyCamera]
    verdicts: list[CameraVerdict]
    # What keeps all of them from being solved.
    obstacle: str | None = None
    # Metres, by point.
    positions: dict[int, Floats] = field(default_factory=dict)


def solve(cameras: Sequence[AnyCamera], marks: Marks) -> SolvedCalibration:
    marks.check(cameras)
    solved, verdicts, positions, obstacle = dict[str, Camera](), dict[str, CameraVerdict](), dict[int, Floats](), None
    try:
        problem = Problem(cameras, marks)
        verdicts = {name: CameraVerdict(advice=[lack]) for name, lack in problem.lacking.items()}
        if not all(view.kept for view in problem.views):
            bundle = _adjusted(problem)
            found, points = bundle.cameras(), bundle.tables["point"] + [*problem.origin, 0]
            verdicts |= _verdicts(problem, bundle, found, points)
            if not problem.anchored:
                found, points = _in_a_natural_world(problem, found, points)
            solved = {camera.name: camera for camera in found if verdicts[camera.name].solved}
            positions = {point.id: row[:3] for point, row in zip(problem.points, points, strict=True)}
    except Undetermined as missing:
        obstacle = str(missing)
    return SolvedCalibration(
        on_ground(
            (
                replace(solved.get(each.name, each), time_drift=each.time_drift, ignored=each.ignored)
                for each in cameras
            ),
            ground_of(cameras),
        ),
        [verdicts.get(camera.name, CameraVerdict()) for camera in cameras],
        obstacle,
        positions,
    )


def _adjusted(problem: Problem) -> Bundle:
    if not (problem.anchored or problem.lengths or problem.heights.any()):
        raise Undetermined("The scale is unknown. Give the measured length between two points, or a person's height.")
    lines = Lines(problem)
    bundles = [Bundle(problem, lines, start) for start in starts(problem)]
    if not bundles:
        raise Undetermined("No camera fits these points. Check that each number is the same spot in every view.")
    bundles.sort(key=lambda bundle: bundle.adjustment(_ROUGH).cost(bundle.tables))
    for bundle in bundles[:_STARTS_TRIED]:
        bundle.tables = bundle.adjustment(_ROUGH, whole_lens=False).solved(bundle.tables, 12, 1e-2)
        bundle.tables = bundle.adjustment(_FINE, whole_lens=False).solved(bundle.tables, 6, 1e-2)
    best = min(bundles[:_STARTS_TRIED], key=lambda bundle: bundle.adjustment(_FINE).cost(bundle.tables))
    best.tables = best.adjustment(_FINE).solved(best.tables)
    return best


def _verdicts(problem: Problem, bundle: Bundle, cameras: list[Camera], points: Floats) -> dict[str, CameraVerdict]:
    clicks, wrong, line_misses = problem.clicks, bundle.click_misses() > _WRONG, bundle.line_misses_px().tolist()
    pose, lens = (bundle.adjustment(_FINE).deviations(bundle.tables, name) for name in ("pose", "lens"))
    spots = points[clicks.point, :3] + np.outer(clicks.head * points[clicks.point, 3], [0, 0, 1])
    verdicts = {}
    for index, (view, camera) in enumerate(zip(problem.views, cameras, strict=True)):
        own, residuals = np.flatnonzero(clicks.view == index), []
        for row, pixel, exists in zip(own, *camera.project(spots[own]), strict=True):
            point, head = problem.points[clicks.point[row]], bool(clicks.head[row])
            miss = float(np.linalg.norm(pixel - (point.heads if head else point.pixels)[camera.name]))
            seen = (pixel.tolist(), miss, bool(wrong[row])) if exists else (None, None, True)
            residuals.append(Residual(point.id, head, *seen))
        lines = [
            LineResidual(line.id, miss, miss > _WRONG * view.click_px)
            for (of, line), miss in zip(problem.lines, line_misses, strict=True)
            if of == index
        ]
        fitting = [each.miss_px or 0 for each in residuals if not each.wrong]
        rms_px = float(np.sqrt(np.mean(np.square(fitting)))) if fitting else None
        fault = fault_of(camera, 1 - len(fitting) / len(residuals))
        advice = [fault] if fault else [*advice_for(problem, index, camera, pose[index], lens[view.lens])]
        verdicts[camera.name] = CameraVerdict(not (fault or view.kept), advice, residuals, lines, rms_px)
    return verdicts


def _in_a_natural_world(problem: Problem, cameras: list[Camera], points: Floats) -> tuple[list[Camera], Floats]:
    """As near as can be to the world that the cameras had. Without one, x runs from the first point to the second."""
    pairs = []
    for view in problem.views:
        for row, point in enumerate(problem.points):
            if isinstance(view.camera, Camera) and point.kind != "raised" and view.camera.name in point.pixels:
                old, hits = view.camera.cast_to_ground(point.pixels[view.camera.name], z=0.0)
                pairs += [(points[row, :3], old)] * bool(hits)
    if len(pairs) < 2:
        first, second = points[~problem.raised, :3][:2]
        pairs = [(first, np.zeros(3)), (second, np.array([np.linalg.norm(second - first), 0, 0]))]
    before, after = np.array(pairs).transpose(1, 0, 2)
    move = replace(Similarity.fitted(before, after, scale=1), rise=0.0)
    turn = np.array([0, 0, move.turn])
    return [camera.moved(turn, move.apply(camera.centre) - camera.centre) for camera in cameras], move.apply(points)
