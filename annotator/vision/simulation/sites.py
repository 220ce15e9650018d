"""Random sites, as varied as real ones, so that a model trained on them has nothing to learn about any one place."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from annotator.vision.simulation.pedestrians import Habits
from calibration.arrays import Floats
from calibration.camera import Camera
from calibration.lens import FisheyeLens, Lens, OpenCVLens

_PICTURE_SIZES = [(384, 288), (768, 576), (1280, 720), (1920, 1080), (1920, 1080)]
_NO_OBSTACLES = np.empty((0, 4))


@dataclass(frozen=True, eq=False)
class Site:
    # Half of the region's sides. Its middle is the origin.
    half: Floats
    cameras: list[Camera]
    people: int
    habits: Habits
    # Rows of x, y, radius and height.
    obstacles: Floats
    # How far people go beyond the region.
    margin_m: float
    # That a crowd stands beside the region.
    onlookers_chance: float
    unevenness_m: float = 0.04


def _square(rng: np.random.Generator) -> Site:
    count = int(rng.integers(2, 9) if rng.random() < 0.88 else rng.integers(9, 26))
    half = np.sqrt(rng.uniform(3, 9) ** 2 * max(count / 4, 1) * rng.uniform(0.5, 2) ** np.array([1, -1]))
    # A large site with narrow views is a chain of cameras with blind spots between them.
    scattered = count > 8 or rng.random() < 0.15
    mounting = rng.choice(["low", "middle", "high", "mixed", "ceiling"], p=[0.35, 0.17, 0.1, 0.3, 0.08])
    cameras = [_random_camera(rng, f"C{i + 1}", half, mounting, scattered) for i in range(count)]
    margin_m, density = rng.choice([0.5, 2, 5]), np.exp(rng.uniform(np.log(0.012), np.log(0.3)))
    people = int(np.clip(4 * (half + margin_m).prod() * density, 3, 55))
    return Site(half, cameras, people, _random_habits(rng), _random_obstacles(rng, half), margin_m, 0.45)


def _packed_room(rng: np.random.Generator) -> Site:
    half = np.array([rng.uniform(2, 5), rng.uniform(1.4, 3.2)])
    mounting = rng.choice(["low", "middle", "mixed", "ceiling"], p=[0.55, 0.2, 0.15, 0.1])
    cameras = [_random_camera(rng, f"C{i + 1}", half, mounting, False, wide=True) for i in range(rng.integers(2, 7))]
    habits = Habits(
        speed_m_s=rng.uniform(0.4, 1.1),
        accompanied_share=rng.uniform(0, 0.3),
        standing_share=rng.choice([0, 0, 0.1, 0.4]),
        pause_s=rng.uniform(0.2, 2),
        meander_m_s=rng.uniform(0.1, 0.5),
        turnover=bool(rng.random() < 0.15),
        doors=2,
        turns_per_s=rng.uniform(0, 0.3),
        pace_spread=0.25,
        shyness=rng.uniform(0.2, 1),
    )
    people = int(np.clip(4 * half.prod() * rng.uniform(0.25, 1), 5, 28))
    return Site(half, cameras, people, habits, _NO_OBSTACLES, 0.1, 0, 0)


def _court(rng: np.random.Generator) -> Site:
    """Often one wide camera sees all of it, and the others see a part each."""
    half = rng.uniform(7, 22) * np.array([1, rng.uniform(0.45, 0.7)])
    mounting, uneven = rng.choice(["middle", "high", "mixed"]), rng.random() < 0.6
    cameras = [
        _random_camera(rng, f"C{i + 1}", half, mounting, uneven and i % 2 > 0, wide=i == 0)
        for i in range(rng.integers(2, 7))
    ]
    habits = Habits(
        speed_m_s=rng.uniform(1.2, 3.8),
        accompanied_share=rng.uniform(0, 0.45),
        standing_share=rng.choice([0, 0.1]),
        pause_s=rng.uniform(0.2, 2),
        meander_m_s=rng.uniform(0.1, 0.4),
        turns_per_s=rng.uniform(0.15, 0.8),
        pace_spread=rng.uniform(0.3, 0.7),
        herding_share=rng.uniform(0.3, 0.95),
        adult_height_m=rng.uniform(1.65, 1.92),
        jumps_per_s=rng.uniform(0.01, 0.12),
        shyness=rng.uniform(0.3, 1),
    )
    return Site(half, cameras, int(rng.integers(5, 23)), habits, _NO_OBSTACLES, 1, 0.4, 0)


def _street(rng: np.random.Generator) -> Site:
    """One or two cameras at eye level, before a ground that is not quite where the calibration says."""
    half = np.array([rng.uniform(4, 18), rng.uniform(3, 10)])
    cameras = [_random_camera(rng, f"C{i + 1}", half, "eye", False) for i in range(rng.choice([1, 1, 2]))]
    habits = replace(_random_habits(rng), pace_spread=rng.choice([0, 0.3]))
    return Site(half, cameras, int(rng.integers(4, 30)), habits, _random_obstacles(rng, half), 2, 0.1, 0.1)


# With the share of the scenes that each has.
SITE_KINDS = {
    "square": (_square, 0.5),
    "room": (_packed_room, 0.18),
    "court": (_court, 0.19),
    "street": (_street, 0.13),
}


def _random_camera(
    rng: np.random.Generator, name: str, half: Floats, mounting: str, scattered: bool, wide: bool = False
) -> Camera:
    if mounting == "mixed":
        mounting = rng.choice(["low", "low", "middle", "high"])
    width, height = _PICTURE_SIZES[rng.integers(len(_PICTURE_SIZES))]
    target = rng.uniform(-half, half) * (0.9 if scattered else 0.4)
    bearing = rng.uniform(0, 2 * np.pi)
    outward = np.array([np.cos(bearing), np.sin(bearing)])
    lens: Lens = OpenCVLens([rng.uniform(-0.3, 0.03), rng.uniform(0.03, 0.12), 0, 0])
    focal = width * (rng.uniform(0.4, 0.75) if wide else rng.uniform(0.55, 1.25))
    if mounting == "ceiling":
        z, place = rng.uniform(3, 6), target + outward * rng.uniform(0.1, 3)
        lens, focal = FisheyeLens(), width * rng.uniform(0.37, 0.55)
    else:
        z = rng.uniform(*{"eye": (1.3, 1.9), "low": (1.6, 2.9), "middle": (2.9, 5), "high": (5, 10)}[mounting])
        to_edge = 1 / np.abs(outward / half).max()
        place = target + outward * rng.uniform(5, 11) if scattered else outward * (to_edge + rng.uniform(0, 3))
        if mounting == "high" and not (scattered or wide) and rng.random() < 0.5:
            zoom = rng.uniform(1.5, 3)
            place, focal = place * zoom, focal * zoom * 0.7
    camera = Camera.looking_at(
        name, centre=[*place, z], target=[*target, rng.uniform(0, 1)], size=(width, height), focal=focal, lens=lens
    )
    return moved(camera, [0, 0, rng.normal(0, 0.03)], np.zeros(3))


def moved(camera: Camera, turn_in_camera: Floats | list[float], shift_m: Floats) -> Camera:
    rotation = Rotation.from_rotvec(turn_in_camera).as_matrix() @ camera.R
    return replace(camera, R=rotation, t=-rotation @ (camera.centre + shift_m))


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
