"""`make bench-windows`: what a long `propose` costs, and what cutting a case into windows loses.

The long recordings are wildtrack-crowd's 72 s of boxes, repeated. The arguments are the numbers of repeats; by default
1, 10 and 100, which is two hours. Times are processor seconds of the whole command. The benchmark needs Linux.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from annotator.vision.tracking import windows
from annotator.vision.tracking.offline import OfflineTracker
from tests.benchmarks.cases import Case, require_data
from tests.benchmarks.commands import SHARED, independent_score
from tests.benchmarks.ranges import CASE, FRAMES
from tests.installation import Installation

# Those that last long enough to be cut. Each is cut wherever the shortest window allows.
CUT_CASES = ["wildtrack-crowd", "cmc-crowd", "pets", "terrace"]
_PROPOSE = """
from django.core.management import call_command
from annotator.vision.tracking import windows
windows.BOXES_A_WINDOW = {boxes}
call_command("propose", "case", "--wait", "--no-appearance")
call_command("export", "case", "--format", "csv", "--include-proposed", "--out", {out!r})
"""


def imported(home, case):
    installation = Installation(home)
    installation.command("import_sequence", str(case), "--name", "case")
    installation.command("import_detections", "case", str(case / "detections.csv"))
    return installation


def write_repeated(folder, repeats):
    folder.mkdir()
    for name in ("cameras.json", "case.json"):
        shutil.copy(CASE / name, folder)
    header, *lines = (CASE / "detections.csv").read_text().splitlines()
    rows = [line.split(",", 1) for line in lines]
    with (folder / "detections.csv").open("w") as file:
        print(header, file=file)
        for turn in range(repeats):
            file.writelines(f"{int(frame) + FRAMES * turn},{rest}\n" for frame, rest in rows)
    return folder


def cost(folder, repeats):
    installation = imported(folder / "home", write_repeated(folder / "case", repeats))
    # A child's peak memory starts at its parent's, so a small process stands between the two.
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    propose = [sys.executable, "-m", "annotator", "propose", "case", "--wait"]
    output = subprocess.check_output([sys.executable, "-c", watcher, *propose], env=installation.environment)
    seconds, peak_kb = map(float, output.split()[-2:])
    return {"repeats": repeats, "seconds": round(seconds, 1), "peak_mb": round(peak_kb / 1024)}


def idf1(folder, name):
    case, scores = SHARED / "cases" / name, {}
    for label, boxes in {"whole": 10**9, "cut": 100}.items():
        imported(folder / label, case).script(_PROPOSE.format(boxes=boxes, out=str(folder / label / "out")))
        scores[label] = independent_score(case, folder / label / "out/all/tracks.csv")["IDF1"]
    return scores | {"lost": round(scores["whole"] - scores["cut"], 1)}


def mean_scores(name):
    """On files. One switch decides a single run, so these are means over runs with slightly moved boxes."""
    case, tracker = Case(name), OfflineTracker()
    with patch.object(windows, "BOXES_A_WINDOW", 100):
        cut = case.mean_score(
            lambda *inputs: windows.solve_in_windows(windows.Window(tracker, *inputs, None)).tracks, 6
        )
    return {"whole": case.mean_score(tracker.track, 6), "cut": cut}


def in_scratch(measure, argument):
    with tempfile.TemporaryDirectory() as scratch:
        print(argument, result := measure(Path(scratch), argument), flush=True)
    return result


if __name__ == "__main__":
    require_data()
    costs = [in_scratch(cost, int(repeats)) for repeats in sys.argv[1:] or (1, 10, 100)]
    ratios = [{key: round(long[key] / short[key], 2) for key in short} for short, long in pairwise(costs)]
    single, means = (
        {name: in_scratch(idf1, name) for name in CUT_CASES},
        {name: mean_scores(name) for name in CUT_CASES},
    )
    print(json.dumps({"costs": costs, "ratios": ratios, "IDF1": single, "means": means}))
