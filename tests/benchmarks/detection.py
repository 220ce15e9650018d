"""From pictures alone, through the commands: the general detector, a site detector, and a long video.

`python -m tests.benchmarks.detection general basketball` runs one part on one case.
"""

import json
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

from annotator.formats import detections_csv, tracks_csv
from annotator.vision.detection.boxes import corners_of, matches
from tests.benchmarks.cases import Case, require_data
from tests.benchmarks.commands import annotator, independent_score
from tests.benchmarks.detection_timing import in_a_process
from tests.benchmarks.long_video import write_long_video

CASES = ["basketball", "terrace"]


def timed(home, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = annotator(home, *arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"seconds": seconds, "processor_s": round(sum(after[:2]) - sum(before[:2]), 1)}


def scores(home, case, sequence, first=0):
    """Of the frames from `first` on."""
    out = Path(tempfile.mkdtemp(dir=home.parent))
    annotator(home, "export", sequence, "--format", "csv", "--include-proposed", "--out", out / "tracks")
    truth = tracks_csv.read(case.folder / "truth.csv").tracks
    tracks_csv.write_tracks(out / "truth.csv", truth[truth.frame >= first])
    (out / "case.json").write_bytes((case.folder / "case.json").read_bytes())
    result = independent_score(out, out / "tracks/all/tracks.csv")
    if (labelled := case.folder / "labelled-boxes.csv").exists():
        annotator(home, "export_detections", sequence, "--out", out / "boxes.csv")
        result["box_recall"] = box_recall(case, labelled, out / "boxes.csv")
    return result


def box_recall(case, labelled, found):
    """By camera, at IoU 0.5, in the frames that were searched. No box counts twice."""
    names = [camera.name for camera in case.cameras]
    labelled, found = (detections_csv.read(path, names) for path in (labelled, found))
    recall = {}
    for camera, name in enumerate(names):
        pictures = [
            [corners_of(each.box[(each.camera == camera) & (each.frame == frame)]) for each in (labelled, found)]
            for frame in np.unique(found.frame)
        ]
        recall[name] = round(float(np.mean(np.concatenate([matches(*each) for each in pictures]) >= 0)), 3)
    return recall


def general(home, case):
    """The default run. A second one finds its boxes stored, so it costs what any detector's run costs beside them."""
    annotator(home, "import_sequence", case.folder, "--name", "whole")
    run = timed(home, "propose", "whole", "--wait")
    result = scores(home, case, "whole") | {"run": run}
    annotator(home, "import_sequence", case.folder, "--name", "again")
    annotator(home, "export_detections", "whole", "--out", home.parent / "boxes.csv")
    annotator(home, "import_detections", "again", home.parent / "boxes.csv")
    rest, plain = timed(home, "propose", "again", "--wait"), in_a_process(home, "whole_pictures", "whole")
    before = rest["processor_s"] + plain["loading_s"] + plain["s_a_picture"] * plain["pictures_in_a_run"]
    return result | {"run_from_stored_boxes": rest, "whole_pictures": plain, "run_on_whole_pictures_s": round(before)}


def site(home, case):
    """It learns from the first half, and both detectors are scored on the second, as later sequences of the project."""
    first, last = case.instants.frame[[len(case.instants) // 2, -1]].tolist()
    for name in ("earlier", "warming", "site", "general"):
        annotator(home, "import_sequence", case.folder, "--name", name, "--project", "Site")
    result = {"learning": timed(home, "train_detector", "earlier", "--range", f"0-{first - 1}", "--wait")}
    result["speed"] = in_a_process(home, "site_detector", "warming", "site", f"{first}-{last}")
    for name, options in (("site", []), ("general", ["--no-site-detector"])):
        annotator(home, "propose", name, "--range", f"{first}-{last}", "--wait", *options)
        result[name] = scores(home, case, name, first)
    return result


def long_video(home, case):
    """An hour of eight cameras repeats every stage but the two trainings and the check."""
    write_long_video(case, home.parent / "video")
    annotator(home, "import_sequence", home.parent / "video", "--name", "long")
    result = in_a_process(home, "stages_of_a_run", "long")
    stages, times = result["seconds_and_processor_s"], 8 * 3600 / result["camera_seconds"]
    once = [*[*stages][: [*stages].index("Checking the site detector") + 1], "Learning appearance"]
    total, fixed = (np.sum([stages[each] for each in names], axis=0) for names in (stages, once))
    hour = fixed + times * (total - fixed)
    return result | {"run_s": total.round().tolist(), "hour_of_8_cameras_s": hour.round().tolist()}


def main(parts, names):
    require_data()
    report = {}
    for part in parts:
        for name in names[:1] if part is long_video else names:
            with tempfile.TemporaryDirectory() as scratch:
                report[f"{name}, {part.__name__}"] = part(Path(scratch, "home"), Case(name))
            print(json.dumps(report), flush=True)


if __name__ == "__main__":
    chosen = set(sys.argv[1:])
    parts = [general, site, long_video]
    main([each for each in parts if each.__name__ in chosen] or parts, sorted(chosen & {*CASES}) or CASES)
