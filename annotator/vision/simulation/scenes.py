"""Random scenes: a site, its people over some seconds, and the boxes on them."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.simulation.detector import observe_with_sources
from annotator.vision.simulation.flaws import Flaws
from annotator.vision.simulation.pedestrians import Habits, walk
from annotator.vision.simulation.sites import SITE_KINDS, moved
from calibration.arrays import Floats, Ints
from calibration.camera import Camera
from calibration.region import Region

_FRAME_NUMBERS_PER_S = 120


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
    kind: str | None = None,
) -> SimulatedScene:
    """Whatever is not given is drawn: 1 to 25 cameras, 1 to 30 frames a second, from a few people to a crowd.

    `kind` is one of SITE_KINDS. With `about_boxes`, a busy scene ends early.
    """
    kind = kind or rng.choice([*SITE_KINDS], p=[share for _, share in SITE_KINDS.values()])
    site, instants = SITE_KINDS[kind][0](rng), _random_instants(rng, seconds, rate)
    half, roamed, walkers = site.half, site.half + site.margin_m, people or site.people
    if about_boxes:
        per_frame = 0.5 * walkers * min(len(site.cameras), 7)
        instants = instants[: int(np.clip(about_boxes / per_frame, 6, about_boxes / 22))]
    truth = walk(rng, instants, Region(*-roamed, *roamed), walkers, site.obstacles[:, :3], site.habits)
    if people is None and rng.random() < site.onlookers_chance:
        truth = _with_another_level(rng, instants, half, truth)
    truth = _on_uneven_ground(rng, truth, site.unevenness_m)

    flaws = Flaws.random(rng)
    flaws = replace(flaws, multi_view=flaws.multi_view and len(site.cameras) > 2)
    detections, source = observe_with_sources(rng, site.cameras, instants, truth, site.obstacles, flaws)
    error_m = 0 if flaws.multi_view else rng.choice([0.01, 0.04, 0.09, 0.18], p=[0.25, 0.35, 0.25, 0.15])
    calibrated = [miscalibrated(rng, camera, error_m) for camera in site.cameras]
    return SimulatedScene(calibrated, instants, detections, truth, source, Region(*-half, *half))


def _random_instants(rng: np.random.Generator, seconds: float, rate: float | None) -> Instants:
    uneven = rate is None and rng.random() < 0.25
    rate = rate or rng.choice([1, 2, 3, 5, 7, 10, 15, 30], p=[0.07, 0.28, 0.2, 0.15, 0.12, 0.08, 0.06, 0.04])
    steps = np.full(max(round(seconds * rate), 1), _FRAME_NUMBERS_PER_S / rate)
    if uneven:
        steps *= rng.choice([0.6, 1, 1.2, 2], len(steps), p=[0.3, 0.35, 0.3, 0.05])
    frames = np.round(np.cumsum(steps) - steps[0]).astype(np.int64)
    return Instants(frames, frames / _FRAME_NUMBERS_PER_S)


def miscalibrated(rng: np.random.Generator, camera: Camera, error_m: float) -> Camera:
    """Off by about `error_m` across the line of sight, at the middle of the site."""
    error_rad = error_m / max(float(np.linalg.norm(camera.centre)), 8.0)
    wrong = moved(camera, rng.normal(0, error_rad, 3) * [0.6, 1, 1], rng.normal(0, error_m, 3) * [0.7, 0.7, 0.3])
    zoom = 1 + rng.normal(0, 1.5 * error_rad)
    return replace(wrong, K=camera.K * [[zoom, 1, 1], [1, zoom, 1], [1, 1, 1]])


def _on_uneven_ground(rng: np.random.Generator, tracks: Tracks, unevenness_m: float) -> Tracks:
    position = tracks.cuboids.position.copy()
    waves = np.sin(position[:, :2] @ rng.normal(0, 0.2, (2, 3)) + rng.uniform(0, 2 * np.pi, 3))
    position[:, 2] += waves.sum(axis=1) * unevenness_m * rng.choice([0, 0.4, 1])
    return replace(tracks, cuboids=replace(tracks.cuboids, position=position))


def _with_another_level(rng: np.random.Generator, instants: Instants, half: Floats, tracks: Tracks) -> Tracks:
    """Adds a crowd beside the site, mostly up or down some steps, where the calibration's ground plane is wrong."""
    habits = Habits(accompanied_share=0.5, standing_share=rng.uniform(0.1, 0.6), sitting_share=rng.uniform(0, 0.7) ** 2)
    crowd = walk(rng, instants, Region(0, -12, rng.uniform(3, 15), 12), int(rng.integers(5, 30)), habits=habits)
    axis, side = rng.integers(2), rng.choice([-1, 1])
    beside = crowd.cuboids.position.copy()
    beside[:, [axis, 1 - axis]] = np.c_[side * (half[axis] + beside[:, 0]), beside[:, 1]]
    crowd = replace(crowd, id=crowd.id + tracks.id.max(), cuboids=replace(crowd.cuboids, position=beside))
    everyone = Tracks.concatenate([tracks, crowd]).in_frame_order()
    climbed = np.clip((side * everyone.cuboids.position[:, axis] - half[axis]) / rng.choice([1, 3, 8]), 0, 1)
    everyone.cuboids.position[:, 2] = climbed * rng.choice([0, 1, 1, -1, -1, -1]) * rng.uniform(0.2, 1.2)
    return everyone
