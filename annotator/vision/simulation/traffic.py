"""A junction with traffic lights, seen by four cameras: cars, buses, cyclists and people."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.data.classes import PERSON
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.detection.boxes import corners_of, iou
from annotator.vision.simulation.detector import NOBODY, observe_with_sources
from annotator.vision.simulation.flaws import Flaws
from annotator.vision.simulation.pedestrians import NO_OBSTACLES, Habits, walk
from annotator.vision.simulation.scenes import SimulatedScene, miscalibrated
from calibration.arrays import Floats, Ints
from calibration.camera import Camera
from calibration.cuboid import Cuboids, wrap_angle
from calibration.lens import OpenCVLens
from calibration.region import Region

_STEP_S, _WARM_UP_S, _GREEN_S, _PHASE_S = 0.1, 25.0, 6.0, 9.0
_ARM_M, _STOP_LINE_M, _LANE_M, _CYCLE_LANE_M, _KERB_M, _REGION_M = 60.0, 10.0, 1.8, 4.6, 8.0, 20.0
# The smallest and the largest of each class. They are not the presets, which a real site does not match either.
_SIZES = {
    "car": ((3.5, 1.6, 1.4), (5.0, 1.95, 1.75)),
    "bus": ((9.0, 2.4, 2.9), (13.5, 2.55, 3.4)),
    "cyclist": ((1.6, 0.5, 1.55), (1.9, 0.7, 1.9)),
}
_MISTAKEN_FOR = {"car": "bus", "bus": "car", "cyclist": PERSON, PERSON: "cyclist"}


@dataclass(eq=False)
class _Vehicle:
    number: int
    kind: str
    arm: int
    size: Floats
    # Rows of metres driven, x and y.
    route: Floats
    top_m_s: float
    speed_m_s: float
    metres: float = 0.0

    def at(self, metres: float) -> Floats:
        return np.array([np.interp(metres, self.route[:, 0], self.route[:, axis]) for axis in (1, 2)])

    @property
    def pose(self) -> Floats:
        """Both axles stay on the route, so a long vehicle cuts the bend."""
        rear, front = (self.at(self.metres + side * 0.3 * self.size[0]) for side in (-1, 1))
        return np.asarray(np.r_[(rear + front) / 2, np.arctan2(*(front - rear)[::-1])])


def junction(
    rng: np.random.Generator, *, seconds: float, rate: float, flaws: Flaws | None = None, error_m: float = 0.04
) -> SimulatedScene:
    """`error_m` is the calibration's."""
    frames = np.arange(round(seconds * rate))
    instants, cameras = Instants(frames, frames / rate), _cameras(rng)
    vehicles = Tracks.concatenate([_driven(rng, instants), _parked(rng, instants)])
    parts = [vehicles]
    for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1)):
        people = walk(rng, instants, Region(_KERB_M, _KERB_M, 15, 15), 2, habits=Habits())
        cuboids = replace(people.cuboids, position=people.cuboids.position * [x, y, 1])
        parts.append(replace(people, id=people.id + parts[-1].id.max(), cuboids=cuboids))
    truth = Tracks.concatenate(parts).in_frame_order()
    boxes, source = observe_with_sources(rng, cameras, instants, truth, NO_OBSTACLES, flaws or Flaws())
    boxes = replace(boxes, class_name=_labels(rng, boxes, source, truth))
    calibrated = [miscalibrated(rng, camera, error_m) for camera in cameras]
    return SimulatedScene(calibrated, instants, boxes, truth, source, Region(*[-_REGION_M] * 2, *[_REGION_M] * 2))


def _turned(points: Floats, arm: int) -> Floats:
    cos, sin = np.cos(arm * np.pi / 2), np.sin(arm * np.pi / 2)
    return np.asarray(points @ np.array([[cos, sin], [-sin, cos]]))


def _cameras(rng: np.random.Generator) -> list[Camera]:
    return [
        Camera.looking_at(
            f"C{arm + 1}",
            centre=[*_turned(rng.uniform([17, 12], [24, 22]), arm), rng.uniform(6, 10)],
            target=[*rng.normal(0, 2, 2), 0],
            size=(1920, 1080),
            focal=rng.uniform(950, 1300),
            lens=OpenCVLens((rng.uniform(-0.15, 0), 0.02, 0, 0, 0)),
        )
        for arm in range(4)
    ]


def _route(arm: int, turn: int, right_m: float) -> Floats:
    """In from one arm, and out to the left (1), straight on (0) or to the right (-1)."""
    start, end = np.array([-_STOP_LINE_M, -right_m]), _turned(np.array([_STOP_LINE_M, -right_m]), turn)
    corner, share = np.array([turn * right_m, -right_m]), np.linspace(0, 1, 40)[:, None]
    bend = (1 - share) ** 2 * start + 2 * share * (1 - share) * corner + share**2 * end
    points = _turned(np.vstack([[-_ARM_M, -right_m], bend, _turned(np.array([_ARM_M, -right_m]), turn)]), arm)
    return np.column_stack([np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()], points])


def _size(rng: np.random.Generator, kind: str) -> Floats:
    low, high = np.array(_SIZES[kind])
    return np.asarray(low + (high - low) * np.clip(rng.random() + rng.normal(0, 0.2, 3), 0, 1))


def _driven(rng: np.random.Generator, instants: Instants) -> Tracks:
    """By the intelligent driver model. One arm has green at a time, and the cyclists have a phase of their own."""
    lanes: list[list[_Vehicle]] = [[] for _ in range(8)]
    steps, rows, born = np.rint((instants.time + _WARM_UP_S) / _STEP_S).astype(int), [], 0
    for step in range(steps[-1] + 1):
        phase, into_s = divmod(step * _STEP_S % (5 * _PHASE_S), _PHASE_S)
        for index, lane in enumerate(lanes):
            arm, cycles = index % 4, index >= 4
            if rng.random() < _STEP_S / (30 if cycles else 14) and (not lane or lane[-1].metres > 22):
                kind = "cyclist" if cycles else "bus" if rng.random() < 0.15 else "car"
                route = _route(arm, 0, _CYCLE_LANE_M) if cycles else _route(arm, int(rng.integers(-1, 2)), _LANE_M)
                top, born = rng.uniform(3.5, 6.5) if cycles else rng.uniform(8, 14), born + 1
                lane.append(_Vehicle(born, kind, arm, _size(rng, kind), route, top, top))
            green = phase == 4 and (into_s < _GREEN_S / 2) == arm % 2 if cycles else phase == arm and into_s < _GREEN_S
            for ahead, vehicle in zip([None, *lane], lane, strict=False):
                _drive(vehicle, ahead, green)
            lane[:] = [each for each in lane if each.metres < each.route[-1, 0] - 8]
        for frame in instants.frame[steps == step].tolist():
            rows += [(frame, each, each.pose) for lane in lanes for each in lane if each.metres > 8]
    pose, names = np.array([row[2] for row in rows]), np.array([row[1].kind for row in rows], object)
    cuboids = Cuboids(pose * [1, 1, 0], np.array([row[1].size for row in rows]), wrap_angle(pose[:, 2]))
    frames, numbers = np.array([(frame, each.number) for frame, each, _ in rows]).T
    return Tracks(frames, numbers, cuboids, np.ones(len(rows)), names)


def _drive(vehicle: _Vehicle, ahead: _Vehicle | None, green: bool) -> None:
    speed, nose = vehicle.speed_m_s, vehicle.metres + vehicle.size[0] / 2
    to_line = _ARM_M - _STOP_LINE_M - nose
    in_the_way = [(ahead.metres - ahead.size[0] / 2 - nose, ahead.speed_m_s)] if ahead else []
    if not green and to_line > speed**2 / 10:
        in_the_way.append((to_line + 1, 0.0))
    turns = (
        abs(wrap_angle(np.arctan2(*np.diff(vehicle.route[[1, -2], 1:], axis=0)[0, ::-1]) - vehicle.arm * np.pi / 2))
        > 0.1
    )
    top = min(vehicle.top_m_s, 5.5) if turns and -2 * _STOP_LINE_M < to_line < 12 else vehicle.top_m_s
    wanted = [(1.5 + speed + speed * (speed - theirs) / 4.5) / max(gap, 0.1) for gap, theirs in in_the_way]
    acceleration = max(2 * (1 - (speed / top) ** 4 - max([0.0, *wanted]) ** 2), -6)
    vehicle.speed_m_s = max(speed + acceleration * _STEP_S, 0)
    vehicle.metres += vehicle.speed_m_s * _STEP_S


def _parked(rng: np.random.Generator, instants: Instants) -> Tracks:
    parts, count = [], len(instants)
    for arm in rng.choice(4, 2, replace=False).tolist():
        position, yaw = (
            np.r_[_turned(np.array([rng.uniform(15, 18), -6.4]), arm), 0],
            arm * np.pi / 2 + rng.normal(0, 0.05),
        )
        cuboids = Cuboids(position[None], _size(rng, "car")[None], wrap_angle([yaw]))[np.zeros(count, np.int64)]
        parts.append(
            Tracks(instants.frame, np.full(count, 10_000 + arm), cuboids, np.ones(count), np.array("car", object))
        )
    return Tracks.concatenate(parts)


def _labels(rng: np.random.Generator, boxes: Detections, source: Ints, truth: Tracks) -> np.ndarray:
    """A few are wrong. A box of nobody has the label of what it lies on, or any."""
    labels = np.where(source == NOBODY, rng.choice([*_MISTAKEN_FOR], len(source)), truth.class_name[source])
    corners = corners_of(boxes.box)
    for row in np.flatnonzero(source == NOBODY).tolist():
        true = np.flatnonzero(
            (boxes.frame == boxes.frame[row]) & (boxes.camera == boxes.camera[row]) & (source != NOBODY)
        )
        if len(true) and (shared := iou(corners[[row]], corners[true])[0]).max() > 0.2:
            labels[row] = labels[true[shared.argmax()]]
    return np.array([_MISTAKEN_FOR[each] if rng.random() < 0.03 else each for each in labels.tolist()], object)
