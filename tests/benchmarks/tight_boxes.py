"""The 2D boxes that `export` writes for basketball, against the boxes that the case's authors drew.

`python -m tests.benchmarks.tight_boxes [HOME]`. HOME is a data folder in which `basketball` has been proposed from its
pictures. It is copied, and saves running the detector.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from annotator.vision.detection.boxes import corners_of, iou, matches
from tests.benchmarks.cases import Case, require_data
from tests.benchmarks.commands import annotator


def scored(home, sequence, *options):
    """The median IoU of all labelled boxes, matched one to one in each picture. One without a match counts as 0."""
    out, case = Path(tempfile.mkdtemp(dir=home.parent)), Case("basketball-labelled")
    annotator(home, "export", sequence, "--format", "coco", "--include-proposed", "--out", out, *options)
    written, pictures = json.loads((out / "annotations/instances_all.json").read_text()), defaultdict(list)
    keys = {image["id"]: (image["video_id"] - 1, image["frame"]) for image in written["images"]}
    for each in written["annotations"]:
        if not each["iscrowd"]:
            pictures[keys[each["image_id"]]].append(each)
    labelled, found = case.detections, defaultdict(list)
    for camera, frame in set(zip(labelled.camera.tolist(), labelled.frame.tolist(), strict=True)):
        theirs = corners_of(labelled.box[(labelled.camera == camera) & (labelled.frame == frame)])
        records = pictures[camera, frame]
        ours = corners_of(np.reshape([each["bbox"] for each in records], (-1, 4)))
        for row, partner in enumerate(matches(theirs, ours, least_iou=0)):
            source = "none" if partner < 0 else records[partner].get("box_source", "projected")
            found[source].append(0 if partner < 0 else iou(theirs[[row]], ours[[partner]]).item())
    counts = Counter({source: len(values) for source, values in found.items()})
    by_source = {source: [count, round(np.median(found[source]), 3)] for source, count in counts.most_common()}
    return {"median_iou": round(np.median(np.concatenate(list(found.values()))), 3), "count_and_median": by_source}


def measure(proposed=None):
    """Cuboids are the unreviewed proposals or the case's ground points. No labelled box is ever a detection."""
    case = Case("basketball").folder
    with tempfile.TemporaryDirectory() as scratch:
        home, boxes = Path(scratch, "home"), Path(scratch, "boxes.csv")
        if proposed:
            shutil.copytree(proposed, home)
        else:
            annotator(home, "import_sequence", case, "--name", "basketball")
            annotator(home, "propose", "basketball", "--wait")
        figures = {
            "proposals, projected": scored(home, "basketball"),
            "proposals, our detector": scored(home, "basketball", "--tight-boxes"),
        }
        annotator(home, "export_detections", "basketball", "--out", boxes)
        annotator(home, "import_sequence", case, "--name", "truth")
        annotator(home, "import_labels", "truth", case / "truth.csv")
        figures["ground points, projected"] = scored(home, "truth")
        header, *rows = boxes.read_text().splitlines(keepends=True)
        thinned = Path(scratch, "thinned.csv")
        thinned.write_text(header + "".join(row for row in rows if int(row.split(",")[0]) % 5 == 1))
        sets = {"our detector": boxes, "every fifth picture": thinned, "the case's detections": case / "detections.csv"}
        # The newest imported set is the one that is matched.
        for name, path in sets.items():
            annotator(home, "import_detections", "truth", path)
            figures[f"ground points, {name}"] = scored(home, "truth", "--tight-boxes")
    return figures


if __name__ == "__main__":
    require_data()
    print(json.dumps(measure(*sys.argv[1:])))
