import numpy as np
import pytest

from annotator.demo.filming import film
from annotator.formats import detections_csv, tracks_csv
from annotator.formats.assembly import read_scene
from annotator.formats.recordings import read_picture


@pytest.mark.generated
def test_the_demo_is_a_scene_folder_whose_figures_stand_where_its_truth_says(tmp_path):
    film(tmp_path, lambda stage, progress: None, frames=8)
    scene, truth = read_scene(tmp_path), tracks_csv.read(tmp_path / "truth.csv").tracks
    assert len(scene.cameras) >= 6
    assert all(any(camera.lens.coefficients) for camera in scene.cameras)
    assert len(set(truth.id)) >= 20
    boxes = detections_csv.read(tmp_path / "detections.csv", [camera.name for camera in scene.cameras])
    assert set(boxes.camera) == set(range(len(scene.cameras)))
    assert set(boxes.class_name) == set(truth.class_name) == {"person", "robot"}
    robot = truth[truth.class_name == "robot"].cuboids
    steps = np.diff(robot.position, axis=0)
    assert np.cos(np.arctan2(steps[:, 1], steps[:, 0]) - robot.yaw[1:]) == pytest.approx(1, abs=1e-3)
    for camera, recording in zip(scene.cameras, scene.recordings, strict=True):
        first, last = (read_picture(recording.path / recording.file_names[frame]).astype(int) for frame in (0, 7))
        changed, expected = np.abs(first - last).max(axis=2) > 40, np.zeros(first.shape[:2], bool)
        bounds, visible = truth[np.isin(truth.frame, (0, 7))].cuboids.boxes_in(camera)
        for left, top, right, bottom in bounds[visible].clip(0).astype(int):
            expected[top:bottom, left:right] = True
        assert changed.sum() > 2000
        assert expected[changed].mean() > 0.95
