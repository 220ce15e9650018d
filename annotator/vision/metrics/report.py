"""Every figure for one set of tracks, with the rule that it was measured by."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotator.data.classes import PERSON_SIZE
from annotator.data.tables import Tracks
from annotator.vision.metrics import comparison
from annotator.vision.metrics.clear import clear
from annotator.vision.metrics.cuboids import Side, cuboid_figures
from annotator.vision.metrics.handover import handover
from annotator.vision.metrics.identity import hota, identified
from calibration.arrays import Ints
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.region import Region


def _percent(part: float, whole: float = 1) -> float | None:
    return round(100 * part / whole, 4) if whole else None


def figures(frames: Iterable[comparison.FrameComparison], worst_distance: float) -> dict[str, Any]:
    """Capitals are percentages, or None where there is nothing to take a share of; the rest are counts.

    The frames are gone through several times.
    """
    counts, right, whole = clear(frames), identified(frames), hota(frames)
    found = counts.labels - counts.missed + counts.false
    return {
        "MOTA": _percent(counts.labels - counts.missed - counts.false - counts.switches, counts.labels),
        "IDF1": _percent(2 * right, counts.labels + found),
        "HOTA": _percent(whole.hota),
        "MOTP": None if counts.mean_distance is None else _percent(1 - counts.mean_distance / worst_distance),
        "IDP": _percent(right, found),
        "IDR": _percent(right, counts.labels),
        "DetA": _percent(whole.detection),
        "AssA": _percent(whole.association),
        "MT": _percent(counts.mostly_tracked, counts.people),
        "ML": _percent(counts.mostly_lost, counts.people),
        "switches": counts.switches,
        "false": counts.false,
        "missed": counts.missed,
        "labels": counts.labels,
        "people": counts.people,
    }


def ground_figures(compared: comparison.OnTheGround, stored: Collection[Side] = ()) -> dict[str, Any]:
    """`stored` is as for `cuboid_figures`."""
    radius_m = compared.radius_m if compared.least_iou is None else None
    report = figures(compared, radius_m or 1)
    error_m = None if report["MOTP"] is None or not radius_m else round(radius_m * (1 - report["MOTP"] / 100), 4)
    return report | {"mean_error_m": error_m} | cuboid_figures(compared, stored)


def coverage(frames: Ints, tracked: Ints) -> dict[str, Any]:
    """How many of the truth's `frames` are among the `tracked` ones."""
    return coverage_of(int(np.isin(frames, tracked).sum()), len(frames))


def coverage_of(covered: int, frames: int) -> dict[str, Any]:
    return {"coverage": _percent(covered, frames), "frames_covered": covered, "frames_with_truth": frames}


def in_region(region: Region | None, rows: Tracks) -> Tracks:
    """Outside the region the truth is not known, so neither labels nor tracks count there."""
    return rows[region.contains(rows.cuboids.position)] if region else rows


def _with_defaults(tracks: Tracks) -> Tracks:
    size = np.where(np.isnan(tracks.cuboids.size), PERSON_SIZE, tracks.cuboids.size)
    return replace(tracks, cuboids=replace(tracks.cuboids, size=size, yaw=np.nan_to_num(tracks.cuboids.yaw)))


def evaluate(
    truth: Tracks,
    found: Tracks,
    frames: Ints,
    *,
    radius_m: float = 1.0,
    least_iou: float | None = None,
    region: Region | None = None,
    cameras: Sequence[Camera] = (),
) -> dict[str, Any]:
    """Scores `frames` alone (there must be some), and ignores all points outside `region`.

    A size or a yaw may be NaN, for not given. With `least_iou`, cuboids match by their 3D IoU instead of the radius.
    """
    labelled = np.isin(found.frame, frames)
    given = int(labelled.sum() + np.isin(truth.frame, frames).sum())
    truth, scored = in_region(region, truth[np.isin(truth.frame, frames)]), in_region(region, found[labelled])
    for side, cuboids in (("truth", truth.cuboids), ("result", scored.cuboids)):
        if least_iou is not None and (np.isnan(cuboids.size).any() or np.isnan(cuboids.yaw).any()):
            raise InputError(f"matching by 3D IoU needs length, width, height and yaw in every row of the {side}")
    (compared := comparison.OnTheGround(radius_m, least_iou)).add(truth, scored, frames)
    report = ground_figures(compared) | {
        "rule": "motmetrics",
        "radius_m": radius_m if least_iou is None else None,
        "least_iou": least_iou,
        "frames": len(frames),
        "ignored_in_unlabelled_frames": int((~labelled).sum()),
        "ignored_outside_region": given - len(truth) - len(scored),
    }
    if cameras:
        truth, scored = _with_defaults(truth), _with_defaults(scored)
        views = [comparison.in_a_camera(truth, scored, frames, camera) for camera in cameras]
        across = handover(views)
        report |= {
            "MCTA": _percent(across.mcta),
            "IE_within": _percent(across.inference_error_within),
            "IE_across": _percent(across.inference_error_across),
            "cameras": {camera.name: figures(view, 1) for camera, view in zip(cameras, views, strict=True)},
        }
    return report
