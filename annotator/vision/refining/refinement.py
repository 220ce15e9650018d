"""Track, fit, and judge the fit on frames that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from annotator.data.tables import Detections
from annotator.vision.progress import Progress, portion, silent
from annotator.vision.refining.fitting import fit_cameras
from annotator.vision.refining.timed_boxes import TimedBoxes
from annotator.wording import count_of
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera, degrees_between, scene_times
from calibration.clocks import held_camera
from calibration.errors import InputError
from calibration.region import Region
from calibration.solving.disagreement import Pairs, padding_of, trimmed

_LEAST_PAIRS = 30
_SAME_DRIFT_S = 0.2
# A refinement must bring the disagreement down to this share, for all cameras or for one.
_WORTH_IT_FOR_ALL, _WORTH_IT_FOR_ONE = 0.95, 0.85


@dataclass(frozen=True, eq=False)
class RefinedCameras:
    # The refined cameras if they help, and otherwise those given.
    cameras: list[Camera]
    # Plain JSON; docs/reference/commands.md lists its keys.
    report: dict[str, Any]


def refine(
    cameras: Sequence[Camera],
    detections: Detections,
    own_times: Floats,
    periods_s: Sequence[float],
    *,
    region: Region | None = None,
    held_clock: int | None = None,
    reference: int = 0,
    progress: Progress = silent,
) -> RefinedCameras:
    """`own_times` has each box's time on its camera's clock, and `periods_s` each camera's time between pictures.

    The camera `held_clock` keeps its clock. Without one, those whose clocks agree with most others do, and of equal
    groups the one with the `reference`.
    """
    if len(cameras) < 2 or not len(detections):
        raise InputError("refining needs boxes of people from at least two cameras")
    crowd, periods = TimedBoxes(cameras, detections, own_times), np.array(periods_s)
    first = crowd.tracked(cameras, region, portion(progress, 0, 0.45))
    if (judged_by := len(Pairs(cameras, first[first.left_out]))) < _LEAST_PAIRS:
        cause = f"too few people are seen by two cameras at once ({count_of(judged_by, 'pair')} of boxes to judge by)"
        raise InputError(f"{cause}. Use more frames or, if the views are far off, calibrate from marks first")
    fitted = first[~first.left_out]
    fit = partial(fit_cameras, cameras, cameras, trimmed(cameras, fitted, padding_of(cameras, fitted)), periods)
    refined = fit(reference if held_clock is None else held_clock)
    if held_clock is None:
        held_clock = _in_time_with_most(cameras, refined, np.unique(fitted.camera), periods, reference)
        refined = refined if held_clock == reference else fit(held_clock)
    # Again, to match the boxes that could not be while the cameras were off.
    second = crowd.tracked(refined, region, portion(progress, 0.5, 0.95))
    fitted = second[~second.left_out]
    # A late clock spoils the padding, and a wrong padding tilts the poses: so it is the given ones, in better time.
    padding = padding_of(_retimed(cameras, refined), fitted)
    refined = fit_cameras(cameras, refined, trimmed(cameras, fitted, padding), periods, held_clock)
    # Matched under the given cameras, which if anything flatters those.
    pairs = Pairs(cameras, trimmed(cameras, first, padding)[first.left_out])
    retimed = _retimed(cameras, refined)
    # What the clocks gain must not count for poses that gain nothing.
    if _helps(pairs.distances_m(cameras), timed := pairs.distances_m(retimed, periods), pairs):
        refined = refined if _helps(timed, pairs.distances_m(refined, periods), pairs) else retimed
    report = _report(cameras, refined, pairs, periods)
    progress("Done", 1)
    return RefinedCameras(refined if report["helps"] else list(cameras), report)


def _in_time_with_most(
    given: Sequence[Camera], refined: Sequence[Camera], seeing: Ints, periods_s: Floats, reference: int
) -> int:
    """Only the cameras that are `seeing` people have a say."""
    corrections, tolerance_s = {}, periods_s[seeing].max() / 2
    for index in sorted(seeing.tolist(), key=lambda index: index != reference):
        old, new = given[index], refined[index]
        times = np.array([time for time, _ in new.time_drift] or [0.0])
        # A drift counts by its greatest error, which is less sure than a steady one.
        corrections[old.name] = max(scene_times(new, times) - scene_times(old, times), key=abs)
        tolerance_s = max(tolerance_s, _SAME_DRIFT_S * (new.time_drift != old.time_drift))
    return [camera.name for camera in given].index(held_camera(corrections, tolerance_s))


def _retimed(cameras: Sequence[Camera], clocks: Sequence[Camera]) -> list[Camera]:
    both = zip(cameras, clocks, strict=True)
    return [replace(camera, time_offset=clock.time_offset, time_drift=clock.time_drift) for camera, clock in both]


def _helps(before_m: Floats, after_m: Floats, pairs: Pairs) -> bool:
    of_each = [(pairs.camera == index).any(axis=1) for index in np.unique(pairs.camera)]
    judged = [own for own in of_each if own.sum() >= _LEAST_PAIRS]
    for_one = any(np.median(after_m[own]) < _WORTH_IT_FOR_ONE * np.median(before_m[own]) for own in judged)
    return bool(np.median(after_m) < (1 if for_one else _WORTH_IT_FOR_ALL) * np.median(before_m))


def _report(given: Sequence[Camera], refined: Sequence[Camera], pairs: Pairs, periods_s: Floats) -> dict[str, Any]:
    before, after = pairs.distances_m(given), pairs.distances_m(refined, periods_s)

    def medians(chosen: Bools) -> dict[str, Any]:
        values = [round(float(np.median(each[chosen].clip(max=1e3))), 3) for each in (before, after) if chosen.any()]
        return dict(zip(("before_m", "after_m"), values or (None, None), strict=True), pairs=int(chosen.sum()))

    cameras = [
        {
            "name": old.name,
            **medians(np.asarray((pairs.camera == index).any(axis=1))),
            "turned_deg": round(degrees_between(old, new), 3),
            "moved_m": round(float(np.linalg.norm(new.centre - old.centre)), 3),
            "clock_s": round(new.time_offset - old.time_offset, 4),
            "drift_s": round(float(np.ptp([added for _, added in new.time_drift] or [0])), 4),
        }
        for index, (old, new) in enumerate(zip(given, refined, strict=True))
    ]
    return {**medians(np.ones(len(pairs), bool)), "helps": _helps(before, after, pairs), "cameras": cameras}


def in_words(report: dict[str, Any]) -> str:
    before = f"On frames left out of the fit, the views disagree by {report['before_m']:.2f} m"
    if report["helps"]:
        return f"{before}, and by {report['after_m']:.2f} m once refined."
    return f"{before}. Refining gives {report['after_m']:.2f} m, which is no clear gain."
