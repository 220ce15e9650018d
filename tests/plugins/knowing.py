"""A detector that knows the invented scene's pictures by sight. With this folder on the path, it is a plugin."""

import os
import time
from pathlib import Path

from annotator.formats import detections_csv
from annotator.formats.recordings import read_picture

CAMERAS = ["C1", "C2", "C3", "C4"]


class KnowingDetector:
    def __init__(self, folder):
        self.known, self.searched = detections_csv.read(folder / "detections.csv", CAMERAS), []
        self.before = lambda: None
        self._places = {
            hash(read_picture(path).tobytes()): (CAMERAS.index(path.parent.name), int(path.stem))
            for path in folder.glob("frames/*/*.jpg")
        }

    def detect(self, picture):
        self.before()
        camera, frame = self._places[hash(picture.tobytes())]
        self.searched.append((camera, frame))
        boxes = self.known[(self.known.frame == frame) & (self.known.camera == camera)]
        return boxes.box, boxes.score


def from_environment():
    """It takes its time, and notes in a file which process searches each picture."""

    def note():
        time.sleep(float(os.environ["KNOWING_PAUSE_S"]))
        with Path(os.environ["KNOWING_LOG"]).open("a") as log:
            print(os.getpid(), file=log)

    detector = KnowingDetector(Path(os.environ["KNOWING_SCENE"]))
    detector.before = note
    return detector
