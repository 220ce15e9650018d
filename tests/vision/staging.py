"""Small scenes with known answers, and an outside scorer."""

from dataclasses import replace

import cv2
import motmetrics
import numpy as np

from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.samples import Samples
from annotator.vision.simulation import Flaws, observe, walk
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.lens import OpenCVLens
from calibration.region import Region

FLOOR = Region(-4, -4, 4, 4)
COATS = [(220, 30, 30), (30, 30, 220), (30, 200, 30), (220, 220, 30), (200, 30, 200), (30, 200, 200)]
CLEAN = Flaws(jitter=0.005, miss_share=0, merge_share=0, duplicate_share=0, stray_boxes=0, fixed_boxes=0)


def camera_at(x, y, z, target=(0, 0, 0.8), focal=700):
    lens = OpenCVLens([-0.15, 0.04, 0, 0])
    return Camera.looking_at(f"{x},{y}", centre=(x, y, z), target=target, size=(960, 720), focal=focal, lens=lens)


def corner_cameras():
    return [camera_at(7, 7, 3), camera_at(-7, 7, 4), camera_at(-7, -7, 2.5), camera_at(7, -7, 5)]


def clock(seconds, rate=4):
    frames = np.arange(round(seconds * rate))
    return Instants(frames, frames / rate)


def hall(seed=0, seconds=8, people=5, flaws=None):
    """Cameras, frames, detections and the truth."""
    rng, cameras, instants = np.random.default_rng(seed), corner_cameras(), clock(seconds)
    truth = walk(rng, instants, FLOOR, people)
    return cameras, instants, observe(rng, cameras, instants, truth, flaws=flaws), truth


def straight_walks(instants, *walks, height_m=1.75):
    """Each walk is a start and a velocity, and gets the next id from 1."""
    parts = []
    for number, (start, velocity) in enumerate(walks, 1):
        count = len(instants)
        position = np.c_[np.add(start, instants.time[:, None] * velocity), np.zeros(count)]
        yaw = np.full(count, np.arctan2(velocity[1], velocity[0]))
        bodies = Cuboids(position, np.tile([0.42, 0.54, height_m], (count, 1)), yaw)
        parts.append(Tracks(instants.frame, np.full(count, number), bodies, np.ones(count)))
    return Tracks.concatenate(parts).in_frame_order()


def turned_and_reordered(rng, cameras, detections):
    """The same site in other coordinates, with its cameras in another order, and a function that takes tracks back."""
    turn, shift = cv2.Rodrigues(np.array([0, 0, rng.uniform(0.5, 5.5)]))[0], np.r_[rng.uniform(-500, 500, 2), 0]
    order = np.roll(np.arange(len(cameras))[::-1], 1)
    moved = [replace(c, R=c.R @ turn.T, t=c.t - c.R @ turn.T @ shift) for c in (cameras[index] for index in order)]

    def back(tracks):
        return replace(tracks, cuboids=replace(tracks.cuboids, position=(tracks.cuboids.position - shift) @ turn))

    return moved, replace(detections, camera=np.argsort(order)[detections.camera]), back


def opencv_pixels(camera, points):
    rotation, distortion = cv2.Rodrigues(camera.R)[0], np.array(camera.lens.coefficients)
    return cv2.projectPoints(np.array(points, float), rotation, camera.t, camera.K, distortion)[0][:, 0]


def boxes_on(cameras, x, y, height_m):
    """One box a camera, at frame 0, around an upright ellipsoid as OpenCV projects it."""
    around, up = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 2 * np.pi, 40), np.linspace(0, np.pi, 40)))
    radius = 0.26 * np.sin(up)
    skin = np.c_[x + radius * np.cos(around), y + radius * np.sin(around), height_m * (1 + np.cos(up)) / 2]
    pixels = [opencv_pixels(camera, skin) for camera in cameras]
    boxes = np.array([[*p.min(axis=0), *np.ptp(p, axis=0)] for p in pixels])
    return Detections(np.zeros(len(cameras), int), np.arange(len(cameras)), boxes, np.ones(len(cameras)))


def events(truth, tracks, region=None, radius_m=1):
    """motmetrics' matching."""
    if region:
        truth, tracks = (rows[region.contains(rows.cuboids.position)] for rows in (truth, tracks))
    accumulator = motmetrics.MOTAccumulator()
    for frame in np.union1d(truth.frame, tracks.frame):
        a, b = truth[truth.frame == frame], tracks[tracks.frame == frame]
        distance = np.linalg.norm(a.cuboids.position[:, None, :2] - b.cuboids.position[:, :2], axis=2)
        accumulator.update(a.id, b.id, np.where(distance <= radius_m, distance, np.nan), frameid=frame)
    return accumulator


def mota_and_idf1(truth, tracks, region=None):
    found = motmetrics.metrics.create().compute(events(truth, tracks, region), metrics=["mota", "idf1"])
    return 100 * found.mota.item(), 100 * found.idf1.item()


def calibration_error(probability, outcome):
    """The gap between promise and outcome, averaged over ten bins of probability by their size."""
    bins = np.minimum(probability * 10, 9).astype(int)
    return np.abs(np.bincount(bins, probability - outcome)).sum() / len(bins)


def painter(cameras, truth, asked=None):
    """Pictures in which each person is a bar of one colour. `asked` collects what was read."""

    def picture(index, frame):
        camera, here = cameras[index], truth[truth.frame == frame]
        canvas = np.full((camera.height, camera.width, 3), 100, np.uint8)
        for row in np.argsort(-np.linalg.norm(here.cuboids.position - camera.centre, axis=1)):
            feet, head = opencv_pixels(camera, here.cuboids.position[row] + [[0, 0, 0.2], [0, 0, 1.5]]).astype(int)
            cv2.line(canvas, feet, head, COATS[here.id[row] - 1], int(np.linalg.norm(feet - head) / 3))
        if asked is not None:
            asked.append((index, frame))
        return canvas

    return picture


class MeanColour:
    """An embedder for the painter's people."""

    def fit(self, examples, progress):
        self.examples = examples

    def embed(self, crops):
        return crops[:, 32:96, 24:40].mean(axis=(1, 2)) - 100


def embedded_as(vectors, person):
    """Embeddings whose samples say nothing but whose they are."""
    count = len(person)
    ints, places = np.zeros(count, int), np.zeros((count, 3))
    samples = Samples(ints, ints, person, ints, np.ones((count, 4)), places, places, np.ones(count), np.zeros(count))
    return Embedded(samples, vectors)


def overall_scores(scenes, results):
    """MOTA and IDF1 over several simulated scenes, each inside its region."""
    accumulators = [events(scene.truth, tracks, scene.region) for scene, tracks in zip(scenes, results, strict=True)]
    table = motmetrics.metrics.create().compute_many(accumulators, metrics=["mota", "idf1"], generate_overall=True)
    return 100 * table.loc["OVERALL"].to_numpy()


def write_plugin(folder, code, groups):
    """The module `my_lab` with those entry points, as pip would install it."""
    (folder / "my_lab.py").write_text(code)
    (about := folder / "my_lab-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: my-lab\nVersion: 1.0\n")
    lines = [line for group, names in groups.items() for line in (f"[{group}]", *map(" = ".join, names.items()))]
    (about / "entry_points.txt").write_text("\n".join(lines))
