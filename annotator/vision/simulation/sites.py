"""Random sites, as varied as real ones, so that a model trained on them has nothing to learn about any one place."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.simulation.detector import observe_with_sources
from annotator.vision.simulation.flaws import Flaws
from annotator.vision.simulation.pedestrians import Habits, walk
from calibration.arrays import Floats, Ints
from calibration.camera import Camera
from calibration.lens import FisheyeLens, Lens, OpenCVLens
from calibration.region import Region

_FRAME_NUMBERS_PER_S = 120
_PICTURE_SIZES = [(384, 288), (768, 576), (1280, 720), (1920, 1080), (1920, 1080)]


@dataclass(frozen=True, eq=False)
class SimulatedScene:
    """Boxes with the truth behind them."""

    # As calibrated, which is not quite where they stand.
    cameras: list[Camera]
    instants: Instants
    detections: Detections
    # Everyone, in frame order, also outside the region.
    truth: Tracks
    # For each box, the row of `truth` that it shows. Negative for none.
    source: Ints
    region: Region


def random_scene(
    rng: np.random.Generator,
    *,
    seconds: float,
    rate: float | None = None,
    people: int | None = None,
    about_boxes: int | None = None,
) -> SimulatedScene:
    """Whatever is not given is drawn: 2 to 25 cameras, 1 to 30 frames a second, from a few people to a crowd.

    With `about_boxes`, a busy scene ends early.
    """
    count = int(rng.integers(2, 9) if rng.random() < 0.88 else rng.integers(9, 26))
    half = np.sqrt(rng.uniform(3, 9) ** 2 * max(count / 4, 1) * rng.uniform(0.5, 2) ** np.array([1, -1]))
    region = Region(-half[0], -half[1], half[0], half[1])
    # A large site with narrow views is a chain of cameras with blind spots between them.
    scattered = count > 8 or rng.random() < 0.15
    mounting = rng.choice(["low", "middle", "high", "mixed", "ceiling"], p=[0.35, 0.17, 0.1, 0.3, 0.08])
    true_cameras = [_random_camera(rng, f"C{i + 1}", half, mounting, scattered) for i in range(count)]
    instants = _random_instants(rng, seconds, rate)

    obstacles = _random_obstacles(rng, half)
    roamed = half + rng.choice([0.5, 2, 5])
    density = np.exp(rng.uniform(np.log(0.012), np.log(0.3)))
    walkers = people or int(np.clip(4 * roamed.prod() * density, 3, 55))
    if about_boxes:
        instants = instants[: int(np.clip(about_boxes / (0.5 * walkers * min(count, 7)), 6, about_boxes / 30))]
    truth = walk(rng, instants, Region(*-roamed, *roamed), walkers, obstacles[:, :3], _random_habits(rng))
    if people is None and rng.random() < 0.4:
        truth = _with_another_level(rng, instants, half, truth)
    truth = _on_uneven_ground(rng, truth)

    flaws = Flaws.random(rng)
    detections, source = observe_with_sources(rng, true_cameras, instants, truth, obstacles, flaws)
    error_m = 0 if flaws.multi_view else rng.choice([0.01, 0.04, 0.09, 0.18], p=[0.25, 0.35, 0.25, 0.15])
    calibrated = [_miscalibrated(rng, camera, error_m) for camera in true_cameras]
    return SimulatedScene(calibrated, instants, detections, truth, source, region)


def _random_instants(rng: np.random.Generator, seconds: float, rate: float | None) -> Instants:
    uneven = rate is None and rng.random() < 0.25
    rate = rate or rng.choice([1, 2, 3, 5, 7, 10, 15, 30], p=[0.07, 0.28, 0.2, 0.15, 0.12, 0.08, 0.06, 0.04])
    steps = np.full(max(round(seconds * rate), 1), _FRAME_NUMBERS_PER_S / rate)
    if uneven:
        steps *= rng.choice([0.6, 1, 1.2, 2], len(steps), p=[0.3, 0.35, 0.3, 0.05])
    frames = np.round(np.cumsum(steps) - steps[0]).astype(np.int64)
    return Instants(frames, frames / _FRAME_NUMBERS_PER_S)


def _random_camera(rng: np.random.Generator, name: str, half: Floats, mounting: str, scattered: bool) -> Camera:
    if mounting == "mixed":
        mounting = rng.choice(["low", "low", "middle", "high"])
    width, height = _PICTURE_SIZES[rng.integers(len(_PICTURE_SIZES))]
    target = rng.uniform(-half, half) * (0.9 if scattered else 0.4)
    bearing = rng.uniform(0, 2 * np.pi)
    outward = np.array([np.cos(bearing), np.sin(bearing)])
    lens: Lens = OpenCVLens([rng.uniform(-0.3, 0.03), rng.uniform(0.03, 0.12), 0, 0])
    focal = width * rng.uniform(0.55, 1.25)
    if mounting == "ceiling":
        z, place = rng.uniform(3, 6), target + outward * rng.uniform(0.1, 3)
        lens, focal = FisheyeLens(), width * rng.uniform(0.37, 0.55)
    else:
        z = rng.uniform(*{"low": (1.6, 2.9), "middle": (2.9, 5), "high": (5, 10)}[mounting])
        to_edge = 1 / np.abs(outward / half).max()
        place = target + outward * rng.uniform(5, 11) if scattered else outward * (to_edge + rng.uniform(0, 3))
        if mounting == "high" and not scattered and rng.random() < 0.5:
            zoom = rng.uniform(1.5, 3)
            place, focal = place * zoom, focal * zoom * 0.7
    camera = Camera.looking_at(
        name, centre=[*place, z], target=[*target, rng.uniform(0, 1)], size=(width, height), focal=focal, lens=lens
    )
    return _moved(camera, [0, 0, rng.normal(0, 0.03)], np.zeros(3))


def _moved(camera: Camera, turn_in_camera: Floats | list[float], shift_m: Floats) -> Camera:
    rotation = Rotation.from_rotvec(turn_in_camera).as_matrix() @ camera.R
    return replace(camera, R=rotation, t=-rotation @ (camera.centre + shift_m))


def _miscalibrated(rng: np.random.Generator, camera: Camera, error_m: float) -> Camera:
    """Off by about `error_m` across the line of sight, at the middle of the site."""
    error_rad = error_m / max(float(np.linalg.norm(camera.centre)), 8.0)
    moved = _moved(camera, rng.normal(0, error_rad, 3) * [0.6, 1, 1], rng.normal(0, error_m, 3) * [0.7, 0.7, 0.3])
    zoom = 1 + rng.normal(0, 1.5 * error_rad)
    return replace(moved, K=camera.K * [[zoom, 1, 1], [1, zoom, 1], [1, 1, 1]])


def _random_obstacles(rng: np.random.Generator, half: Floats) -> Floats:
    """Pillars, and furniture that hides only legs."""
    count = rng.integers(1, 7) * (rng.random() < 0.55)
    height = np.where(rng.random(count) < 0.5, 4.0, rng.uniform(0.5, 1.3, count))
    return np.column_stack([rng.uniform(-half, half, (count, 2)), rng.uniform(0.15, 0.8, count), height])


def _random_habits(rng: np.random.Generator) -> Habits:
    return Habits(
        speed_m_s=rng.uniform(0.7, 1.55),
        accompanied_share=rng.uniform(0, 0.55),
        standing_share=rng.choice([0, 0.1, 0.3, 0.5]),
        sitting_share=rng.choice([0, 0, 0.05, 0.15]),
        queueing_share=rng.choice([0, 0, 0, 0.25]),
        child_share=rng.choice([0, 0, 0.1]),
        pause_s=rng.uniform(0.2, 4),
        meander_m_s=rng.uniform(0.05, 0.4),
        turnover=bool(rng.random() < 0.7),
        doors=rng.choice([0, 0, 3, 5]),
    )


def _on_uneven_ground(rng: np.random.Generator, tracks: Tracks) -> Tracks:
    position = tracks.cuboids.position.copy()
    waves = np.sin(position[:, :2] @ rng.normal(0, 0.2, (2, 3)) + rng.uniform(0, 2 * np.pi, 3))
    position[:, 2] += waves.sum(axis=1) * rng.choice([0, 0.015, 0.04])
    return replace(tracks, cuboids=replace(tracks.cuboids, position=position))


def _with_another_level(rng: np.random.Generator, instants: Instants, half: Floats, tracks: Tracks) -> Tracks:
    """Adds a crowd beside the site, mostly up or down some steps, where the calibration's ground plane is wrong."""
    habits = Habits(accompanied_share=0.5, standing_share=rng.uniform(0.1, 0.6), sitting_share=rng.uniform(0, 0.2))
    crowd = walk(rng, instants, Region(0, -12, rng.uniform(3, 15), 12), int(rng.integers(5, 30)), habits=habits)
    axis, side = rng.integers(2), rng.choice([-1, 1])
    beside = crowd.cuboids.position.copy()
    beside[:, [axis, 1 - axis]] = np.c_[side * (half[axis] + beside[:, 0]), beside[:, 1]]
    crowd = replace(crowd, id=crowd.id + tracks.id.max(), cuboids=replace(crowd.cuboids, position=beside))
    everyone = Tracks.concatenate([tracks, crowd]).in_frame_order()
    climbed = np.clip((side * everyone.cuboids.position[:, axis] - half[axis]) / rng.choice([1, 3, 8]), 0, 1)
    everyone.cuboids.position[:, 2] = climbed * rng.choice([0, 1, 1, -1, -1, -1]) * rng.uniform(0.2, 1.2)
    return everyone
