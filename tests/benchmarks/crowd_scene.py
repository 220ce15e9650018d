"""The editor's benchmark: the synthetic hall with 50 people and 8 views of 1920x1080, as videos."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import av
import numpy as np

from annotator.data.tables import Instants
from annotator.demo import hall
from annotator.demo.figures import Figures
from annotator.formats import scene_folder, tracks_csv
from annotator.vision.simulation import walk
from calibration.camera import Camera
from calibration.lens import OpenCVLens
from calibration.readers import cameras_json
from calibration.region import Region

FPS, FRAMES, PEOPLE, SIZE = 25, 240, 50, (1920, 1080)


def cameras():
    lens = OpenCVLens([-0.21, 0.06, 0, 0, 0])
    ends = [
        Camera.looking_at(name, centre=(x, 8, 4.6), target=(12, 8, 0.2), size=SIZE, focal=1400, lens=lens)
        for name, x in (("west", 0.4), ("east", 23.6))
    ]
    return [*(camera.resized(*SIZE) for camera in hall.cameras()), *ends]


def film_camera(folder, truth, index):
    camera, crowd = cameras()[index], Figures(truth, FPS)
    background, depth = hall.render_hall(camera)
    with av.open(str(folder / f"{camera.name}.mp4"), "w") as video:
        stream = video.add_stream("libx264", rate=FPS, options={"preset": "ultrafast"})
        stream.width, stream.height = SIZE
        for frame in range(FRAMES):
            picture = crowd.paint(camera, frame, background, depth)
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        video.mux(stream.encode(None))


def film(folder):
    """Writes the scene folder, and last its `truth.csv`, with everyone in every frame."""
    instants = Instants(np.arange(FRAMES), np.arange(FRAMES) / FPS)
    truth = walk(np.random.default_rng(7), instants, hall.WALKED, PEOPLE, hall.PILLARS)
    scene_folder.write_case(folder, FPS, Region(0, 0, hall.LENGTH_M, hall.WIDTH_M))
    cameras_json.write(folder / "cameras.json", cameras())
    with ProcessPoolExecutor(2, mp_context=get_context("spawn")) as pool:
        list(pool.map(partial(film_camera, folder, truth), range(len(cameras()))))
    tracks_csv.write_tracks(folder / "truth.csv", truth)
