"""The real tracking cases and their own scorer, which the tracking benchmarks share."""

import csv
import json
import runpy
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from annotator.data.tables import Instants, Tracks
from annotator.formats import detections_csv
from annotator.formats.scene_folder import read_cameras
from calibration.cuboid import Cuboids
from calibration.region import Region
from tests.benchmarks.commands import SHARED
from tests.vision.staging import calibration_error, events

# Designs were chosen on simulated sites and on the cases that are not held out.
HELD_OUT = ["terrace", "basketball-labelled", "kitti-0016"]
NAMES = ["wildtrack-test", "wildtrack-crowd", "pets", "cmc-crowd", "basketball", *HELD_OUT]
# One camera cannot tell a distance to a metre, so KITTI is scored within 2 m.
RADIUS_M = {"kitti-0016": 2.0}


def require_data():
    if not (SHARED / "cases").is_dir():
        print(json.dumps({"skipped": f"no real data in {SHARED}; set ANNOTATOR_TEST_DATA"}))
        raise SystemExit


def is_person(row):
    return row.get("class", "person") == "person"


class Case:
    def __init__(self, name):
        """`basketball-labelled` has the labelled boxes of `basketball`, without their ids."""
        self.name, self.folder = name, SHARED / "cases" / name.removesuffix("-labelled")
        about = json.loads((self.folder / "case.json").read_text())
        self.radius_m = RADIUS_M.get(name, 1.0)
        self.region = Region(*about["region"])
        self.cameras = read_cameras(self.folder / "cameras.json")
        boxes = self.folder / ("labelled-boxes.csv" if name.endswith("-labelled") else "detections.csv")
        found = detections_csv.read(boxes, [camera.name for camera in self.cameras])
        self.detections = found[found.class_name == "person"]
        frames = np.unique(self.detections.frame)
        self.instants = Instants(frames, frames / about["fps"])
        self.inputs = self.cameras, self.instants, self.detections

    def score(self, tracks):
        points = defaultdict(dict)
        for frame, number, position in zip(tracks.frame, tracks.id, tracks.cuboids.position, strict=True):
            points[int(frame)][int(number)] = position[:2]
        return runpy.run_path(str(SHARED / "score.py"))["score"](self.folder, points, self.radius_m, "person")

    def mean_score(self, track, runs):
        """MOTA and IDF1 over runs in which each box is moved by about 0.4% of its height."""
        box, figures = self.detections.box, []
        for seed in range(runs):
            moved = box + np.random.default_rng(seed).normal(0, 0.004, box.shape) * box[:, 3:]
            score = self.score(track(self.cameras, self.instants, replace(self.detections, box=moved)))
            figures.append([score["MOTA"], score["IDF1"]])
        return {"mean": np.mean(figures, 0).round(1).tolist(), "spread": np.std(figures, 0).round(1).tolist()}

    @property
    def truth(self):
        with (self.folder / "truth.csv").open(newline="") as file:
            rows = [row for row in csv.DictReader(file) if is_person(row)]
        frame, number, x, y = (np.array([float(row[name]) for row in rows]) for name in ("frame", "id", "x", "y"))
        cuboids = Cuboids(np.c_[x, y, 0 * x], np.ones((len(rows), 3)), 0 * x)
        return Tracks(frame.astype(int), number.astype(int), cuboids, np.ones(len(rows)))

    def calibration(self, states):
        """The calibration error of the states in the region, and their mean probability beside the share on a label."""
        truth = self.truth
        states = states[np.isin(states.frame, truth.frame) & self.region.contains(states.cuboids.position)]
        right = np.zeros(len(states))
        for frame in np.unique(states.frame):
            rows = np.flatnonzero(states.frame == frame)
            near = cdist(states.cuboids.position[rows, :2], truth.cuboids.position[truth.frame == frame, :2])
            # Of two states on one person, the more probable is the right one.
            worth = (near <= self.radius_m) * (1 + states.score[rows, None])
            state, person = linear_sum_assignment(worth, maximize=True)
            right[rows[state]] = worth[state, person] > 0
        figures = calibration_error(states.score, right), states.score.mean(), right.mean()
        return dict(zip(("error", "promised", "right"), np.round(figures, 3).tolist(), strict=True))

    def errors_by_cause(self, solution):
        truth = self.truth
        tracks = solution.tracks[np.isin(solution.tracks.frame, truth.frame)]
        views = Counter(zip(self.detections.frame.tolist(), solution.identity.tolist(), strict=True))
        inner = Region(self.region.x0 + 0.5, self.region.y0 + 0.5, self.region.x1 - 0.5, self.region.y1 - 0.5)
        causes = Counter()
        inside = tracks[self.region.contains(tracks.cuboids.position)]
        for (frame, _), kind, person, track, _ in events(truth, inside, radius_m=self.radius_m).mot_events.itertuples():
            if kind == "SWITCH":
                causes["switch"] += 1
            elif kind in ("MISS", "FP"):
                own, number, others = (truth, person, tracks) if kind == "MISS" else (tracks, track, truth)
                position = own.cuboids.position[(own.frame == frame) & (own.id == number)][0]
                beside = (np.linalg.norm(others.cuboids.position[others.frame == frame] - position, axis=1) < 1).any()
                if not inner.contains(position):
                    cause = "within 0.5 m of the region's edge"
                elif kind == "MISS":
                    cause = "beside a tracked person" if beside else "nothing proposed there"
                else:
                    cause = "two or more views, no label" if views[frame, number] > 1 else "one view or none"
                causes[f"{'missed' if kind == 'MISS' else 'false'}: {cause}"] += 1
        return dict(causes.most_common())
