"""The real tracking cases and their own scorer, which the tracking benchmarks share."""

import json
import runpy
from collections import Counter, defaultdict

import numpy as np

from annotator.data.tables import Instants
from annotator.formats import detections_csv, tracks_csv
from annotator.formats.scene_folder import read_cameras
from calibration.region import Region
from tests.benchmarks.commands import SHARED
from tests.vision.staging import events

NAMES = ["wildtrack-test", "wildtrack-crowd", "pets", "terrace"]


def require_data():
    if not (SHARED / "cases").is_dir():
        print(json.dumps({"skipped": f"no real data in {SHARED}; set ANNOTATOR_TEST_DATA"}))
        raise SystemExit


class Case:
    def __init__(self, name):
        self.name, self.folder = name, SHARED / "cases" / name
        about = json.loads((self.folder / "case.json").read_text())
        self.region = Region(*about["region"])
        self.cameras = read_cameras(self.folder / "cameras.json")
        self.detections = detections_csv.read(self.folder / "detections.csv", [camera.name for camera in self.cameras])
        frames = np.unique(self.detections.frame)
        self.instants = Instants(frames, frames / about["fps"])
        self.inputs = self.cameras, self.instants, self.detections

    def score(self, tracks):
        points = defaultdict(dict)
        for frame, number, position in zip(tracks.frame, tracks.id, tracks.cuboids.position, strict=True):
            points[int(frame)][int(number)] = position[:2]
        return runpy.run_path(str(SHARED / "score.py"))["score"](self.folder, points)

    def errors_by_cause(self, solution):
        truth = tracks_csv.read(self.folder / "truth.csv").tracks
        tracks = solution.tracks[np.isin(solution.tracks.frame, truth.frame)]
        views = Counter(zip(self.detections.frame.tolist(), solution.identity.tolist(), strict=True))
        inner = Region(self.region.x0 + 0.5, self.region.y0 + 0.5, self.region.x1 - 0.5, self.region.y1 - 0.5)
        causes = Counter()
        inside = tracks[self.region.contains(tracks.cuboids.position)]
        for (frame, _), kind, person, track, _ in events(truth, inside).mot_events.itertuples():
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
