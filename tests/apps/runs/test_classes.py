"""Runs on boxes of several classes."""

import numpy as np
import pytest

from annotator.apps.accounts.labelling import add_classes
from annotator.apps.sequences.selectors import footage_of
from annotator.data.classes import PRESETS
from annotator.data.tables import Instants
from annotator.formats import detections_csv
from tests.editing import command
from tests.vision.tracking.test_bodies import boxes_of, drive

pytestmark = pytest.mark.networks


def import_boxes(sequence, path, *kinds):
    footage, instants = footage_of(sequence), Instants(np.arange(16), np.arange(16) / 4)
    things = {
        "robot": drive("robot", (1.1, 0.6, 0.55), (-2, 1), (2, 2), instants=instants),
        "person": drive("person", (0.4, 0.4, 1.75), (2, -2), (-1, -2), instants=instants),
    }
    boxes = boxes_of(*map(things.get, kinds), cameras=footage.cameras)
    detections_csv.write(path, boxes, [camera.name for camera in footage.cameras])
    command("import_detections", sequence.name, path)
    command("propose", sequence.name, "--wait", "--no-appearance")


def classes(sequence):
    return sorted(sequence.identities.exclude(number=None).exclude(segments=None).values_list("label", flat=True))


def test_each_class_is_proposed_once_and_boxes_of_one_class_leave_the_others_alone(sequence, tmp_path, member):
    add_classes(sequence.project, [PRESETS["robot"]])
    import_boxes(sequence, tmp_path / "both.csv", "robot", "person")
    assert classes(sequence) == ["person", "robot"]
    editor = member()
    robot = sequence.identities.get(label="robot", number__isnull=False)
    editor.refresh()
    editor.do("accept", identities=[str(robot.uuid)], state="verified")
    import_boxes(sequence, tmp_path / "robots.csv", "robot")
    assert classes(sequence) == ["person", "robot"]

    cuboid = {"x": -1.8, "y": 1.1, "z": 0, "yaw": 0.1, "length": 0.9, "width": 0.6, "height": 0.5}
    fitted, kept = (
        editor.post("snap/", {"frame": 0, "cuboid": cuboid, "label": "robot", "resize": each}).json()["cuboid"]
        for each in (True, False)
    )
    assert [fitted[name] for name in ("x", "y", "length", "yaw")] == pytest.approx([-2, 1, 1.1, 0.245], abs=0.12)
    assert kept["length"] == pytest.approx(0.9, abs=0.001)
