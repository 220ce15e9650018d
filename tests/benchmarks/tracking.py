"""The shipped tracker on the real cases, from boxes alone: scores, speed, memory and scaling."""

import json
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

from annotator.data.tables import Detections, Instants
from annotator.vision.pipeline import propose_tracks
from annotator.vision.tracking.offline import OfflineTracker
from annotator.vision.tracking.online import OnlineTracker
from tests.benchmarks.cases import NAMES, Case, require_data


def cost(online, repeats):
    """Seconds and peak memory for wildtrack-test played `repeats` times over. Runs in a process of its own."""
    case = Case("wildtrack-test")
    frames, times = case.instants.frame, case.instants.time
    period, period_s = frames[-1] + frames[1] - 2 * frames[0], times[-1] + times[1] - 2 * times[0]
    started = time.perf_counter()
    if online:
        stream = OnlineTracker(case.cameras)
        for turn in range(repeats):
            for frame, at in zip(frames, times, strict=True):
                boxes = case.detections[case.detections.frame == frame]
                stream.push(
                    frame + turn * period, at + turn * period_s, replace(boxes, frame=boxes.frame + turn * period)
                )
        stream.finish()
    else:
        turns = np.arange(repeats)
        instants = Instants(np.add.outer(turns * period, frames).ravel(), np.add.outer(turns * period_s, times).ravel())
        played = [replace(case.detections, frame=case.detections.frame + turn * period) for turn in turns]
        propose_tracks(case.cameras, instants, Detections.concatenate(played))
    seconds = time.perf_counter() - started
    return {
        "instants_per_s": round(repeats * len(frames) / seconds, 1),
        "seconds": round(seconds, 2),
        "peak_mb": peak_mb(),
    }


def peak_mb():
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    require_data()
    report = {"speed": {}, "offline": {}, "online": {}, "offline_errors": {}}
    # First, because a child starts with its parent's peak memory on record.
    for mode in ("offline", "online"):
        once, tenfold = (in_fresh_process(cost, mode == "online", repeats) for repeats in (1, 10))
        ratios = {
            "time_ratio": tenfold["seconds"] / once["seconds"],
            "memory_ratio": tenfold["peak_mb"] / once["peak_mb"],
        }
        report["speed"][mode] = once | {"ten_times_the_length": {key: round(x, 2) for key, x in ratios.items()}}
        print(mode, report["speed"][mode], flush=True)
    for name in NAMES:
        case = Case(name)
        solution = OfflineTracker().solve(*case.inputs)
        report["offline"][name] = case.score(solution.tracks)
        report["offline_errors"][name] = case.errors_by_cause(solution)
        report["online"][name] = case.score(propose_tracks(*case.inputs, online=True))
        for part in ("offline", "offline_errors", "online"):
            print(name, part, report[part][name], flush=True)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
