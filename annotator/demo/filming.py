"""The demo as an ordinary scene folder, with simulated boxes and the truth beside it."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from annotator.data.tables import Detections, Instants, Tracks
from annotator.demo import hall, robot
from annotator.demo.figures import Figures
from annotator.formats import detections_csv, scene_folder, tracks_csv
from annotator.vision.progress import Progress
from annotator.vision.simulation import Flaws, Habits, observe, walk
from annotator.vision.simulation.detector import observe_with_sources
from calibration.camera import Camera
from calibration.readers import cameras_json
from calibration.region import Region

FPS = 5
FRAMES = 120
PEOPLE = 24


def film(
    folder: Path,
    progress: Progress,
    frames: int = FRAMES,
    *,
    cameras: Sequence[Camera] = (),
    people: int = PEOPLE,
    habits: Habits | None = None,
    seed: int = 7,
    with_robot: bool = True,
) -> None:
    """The defaults are the demo's."""
    rng, cameras = np.random.default_rng(seed), cameras or hall.cameras()
    instants = Instants(np.arange(frames), np.arange(frames) / FPS)
    truth = walk(rng, instants, hall.WALKED, people, hall.PILLARS, habits)
    scene_folder.write_case(folder, FPS, Region(0, 0, hall.LENGTH_M, hall.WIDTH_M))
    cameras_json.write(folder / "cameras.json", cameras)
    boxes, crowd = observe(rng, cameras, instants, truth, hall.PILLARS), Figures(truth, FPS)
    driven = robot.drive(rng, instants, truth) if with_robot else Tracks.empty()
    if with_robot:
        # It is too low to hide people, but they hide it.
        truth = Tracks.concatenate([truth, driven]).in_frame_order()
        seen, source = observe_with_sources(rng, cameras, instants, truth, hall.PILLARS, Flaws())
        own = seen[np.isin(source, np.flatnonzero(truth.class_name == robot.CLASS))]
        boxes = Detections.concatenate([boxes, replace(own, class_name=np.array(robot.CLASS, object))])
        boxes = boxes[np.argsort(boxes.frame, kind="stable")]
    tracks_csv.write_tracks(folder / "truth.csv", truth)
    detections_csv.write(folder / "detections.csv", boxes, [camera.name for camera in cameras])
    for index, camera in enumerate(cameras):
        background, depth = hall.render_hall(camera)
        (folder / "frames" / camera.name).mkdir(parents=True, exist_ok=True)
        for frame in range(frames):
            progress("Filming the synthetic station", (index + frame / frames) / len(cameras))
            with (
                robot.painted(driven[frame : frame + 1].cuboids, camera, background, depth)
                if with_robot
                else nullcontext()
            ):
                picture = crowd.paint(camera, frame, background, depth)
            cv2.putText(picture, "SYNTHETIC", (16, camera.height - 16), cv2.FONT_HERSHEY_DUPLEX, 0.7, (70, 70, 70), 1)
            Image.fromarray(picture).save(folder / "frames" / camera.name / f"{frame:04d}.jpg", quality=88)
