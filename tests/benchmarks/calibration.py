"""`make bench-calibration`: the solver on simulated cameras, a rig from nothing, and refining from the people.

Name parts (simulated, terrace, turned, pets, pets_on_first_clock, late) to run only those.
"""

import json
import sys
from dataclasses import replace

import numpy as np

from annotator.formats import tracks_csv
from annotator.formats.footage import Footage
from annotator.vision.pipeline import propose_tracks
from annotator.vision.refining.refinement import refine
from calibration.camera import degrees_between
from calibration.solving.solver import solve
from tests.benchmarks.calibration_terrace import terrace
from tests.benchmarks.cases import Case, require_data
from tests.calibration import marking

# The camera that is turned, and about which of its own axes: a tilt, a pan and a roll.
TURNS = [(2, 0), (4, 1), (5, 2)]
LATE_CAMERA, LATE_FRAMES = 2, 3


def simulated():
    rms, worst, told = [], [], 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        camera = marking.random_camera(rng, fisheye=seed % 2)
        marks, spots = marking.surveyed(rng, camera, top=2.5 * (seed % 4 > 1))
        solution = solve(marking.unplaced([camera]), marks)
        misses = marking.misses_px(rng, camera, solution.cameras[0], spots)
        rms.append(np.sqrt(np.mean(misses**2)))
        worst.append(misses.max())
        told += [each.point for each in solution.verdicts[0].points if each.wrong] == [1, 2]
    return {
        "cameras": len(rms),
        "median_rms_px": round(float(np.median(rms)), 2),
        "worst_rms_px": round(max(rms), 2),
        "under_2_px_everywhere": int((np.array(worst) < 2).sum()),
        "worst_px": round(max(worst), 2),
        "wrong_points_told": told,
    }


def _refined(case, cameras, detections, held_clock=None):
    fps, period = _fps(case.instants), np.diff(case.instants.time).min()
    return refine(
        cameras, detections, detections.frame / fps, [period] * len(cameras), region=case.region, held_clock=held_clock
    )


def _fps(instants):
    return instants.frame[-1] / instants.time[-1]


def turned():
    case, results = Case("wildtrack-crowd"), []
    for index, axis in TURNS:
        cameras = list(case.cameras)
        cameras[index] = cameras[index].moved(np.radians(1) * cameras[index].R[axis], np.zeros(3))
        result = _refined(case, cameras, case.detections)
        off = [round(degrees_between(*pair), 2) for pair in zip(result.cameras, case.cameras, strict=True)]
        figures = {key: result.report[key] for key in ("before_m", "after_m")}
        results.append({"camera": cameras[index].name, "left_deg": off.pop(index), "others_deg": max(off), **figures})
    return results


def pets_on_first_clock():
    """The labels were made in the first view, so they keep its time."""
    return pets(held_clock=0)


def pets(held_clock=None):
    case = Case("pets")
    result = _refined(case, case.cameras, case.detections, held_clock)
    report = result.report | {"ratio": round(result.report["after_m"] / result.report["before_m"], 2)}
    for name, cameras in {"tracking_before": case.cameras, "tracking_after": result.cameras}.items():
        footage = Footage(cameras, [None] * len(cameras), case.instants, _fps(case.instants))
        boxes = footage.at_frames(case.detections, case.instants.frame)
        tracks = propose_tracks(cameras, case.instants, boxes, region=case.region)
        report[name] = case.score(tracks) | _against_first_view(case, tracks)
    return report


def _against_first_view(case, tracks):
    """The labels were cast from the first view, which says much of their bearing and little of their range."""
    truth, errors = tracks_csv.read(case.folder / "truth.csv").tracks, []
    for frame, label in zip(truth.frame, truth.cuboids.position[:, :2], strict=True):
        offsets = tracks.cuboids.position[tracks.frame == frame, :2] - label
        if len(offsets) and np.hypot(*offsets.T).min() < 1:
            away = complex(*(label - case.cameras[0].centre[:2]))
            errors.append(complex(*offsets[np.hypot(*offsets.T).argmin()]) / away * abs(away))
    along, across = np.real(errors), np.imag(errors)
    figures = {"beyond_m": along.mean(), "range_spread_m": along.std(), "across_m": np.abs(across).mean()}
    return {name: round(float(value), 3) for name, value in figures.items()}


def late():
    """One camera's boxes are renumbered, as if it had been started 3 frames early."""
    case = Case("pets")
    frames = case.detections.frame + LATE_FRAMES * (case.detections.camera == LATE_CAMERA)
    result = _refined(case, case.cameras, replace(case.detections, frame=frames))
    found = [round(-camera.time_offset * _fps(case.instants)) for camera in result.cameras]
    return {"camera": case.cameras[LATE_CAMERA].name, "found_frames": found[LATE_CAMERA], "all_cameras": found}


if __name__ == "__main__":
    require_data()
    figures = {}
    for part in (simulated, terrace, turned, pets, pets_on_first_clock, late):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            figures[part.__name__] = part()
            print(part.__name__, figures[part.__name__], file=sys.stderr, flush=True)
    print(json.dumps(figures))
