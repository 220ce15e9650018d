"""People who head for goals and step around each other and the obstacles."""

from dataclasses import dataclass

import numpy as np

from annotator.data.tables import Instants, Tracks
from calibration.arrays import Bools, Floats, Ints
from calibration.cuboid import Cuboids, wrap_angle
from calibration.region import Region

NO_OBSTACLES: Floats = np.empty((0, 3))

_STEP_S = 0.125
# Long enough for people placed at random to untangle and reach their pace.
_WARM_UP_S = 3.0
_BODY_RADIUS_M = 0.22
_QUEUE_SPACING_M = 0.65
_SEATED_HEIGHT_SHARE = 0.74
_SPRINT_M_S = 9.0
_JUMP_S = 0.65


@dataclass(frozen=True)
class Habits:
    """How a crowd behaves. Shares are of all its people."""

    speed_m_s: float = 1.25
    accompanied_share: float = 0.25
    standing_share: float = 0.05
    sitting_share: float = 0.0
    queueing_share: float = 0.0
    child_share: float = 0.0
    adult_height_m: float = 1.72
    # The mean wait at a goal.
    pause_s: float = 1.5
    # How hard people drift off the straight line.
    meander_m_s: float = 0.15
    # Whether goals are exits, where a party leaves and strangers come in elsewhere. Otherwise everyone stays.
    turnover: bool = False
    # With turnover, the number of exits, between which people walk in streams. 0 for open on all sides.
    doors: int = 0
    # How often someone picks a new goal, and how much their pace differs from one goal to the next, as a logarithm.
    turns_per_s: float = 0.0
    pace_spread: float = 0.0
    # The share of goals that lie around one moving point, such as a ball.
    herding_share: float = 0.0
    jumps_per_s: float = 0.0
    # How hard people avoid each other. Near 0 they go shoulder to shoulder.
    shyness: float = 1.0


def walk(
    rng: np.random.Generator,
    instants: Instants,
    area: Region,
    people: int,
    obstacles: Floats = NO_OBSTACLES,
    habits: Habits | None = None,
) -> Tracks:
    """`people` people at every frame, with ids from 1. `obstacles` are rows of x, y and radius in metres."""
    if not people or not len(instants):
        return Tracks.empty()
    crowd = _Crowd(rng, area, people, obstacles, habits or Habits())
    steps = (instants.time - instants.time[0] + _WARM_UP_S) / _STEP_S
    history = [crowd.step() for _ in range(int(steps[-1]) + 2)]
    position, yaw, ids = (np.array(column) for column in zip(*history, strict=True))

    before = steps.astype(int)
    share = (steps - before)[:, None] * (ids[before] == ids[before + 1])
    xy = position[before] + share[..., None] * (position[before + 1] - position[before])
    heading = wrap_angle(yaw[before] + share * wrap_angle(yaw[before + 1] - yaw[before]))
    _, person = np.unique(ids[before].ravel(), return_inverse=True)

    size = _body_sizes(rng, person.max() + 1, crowd.habits)[person]
    size[np.tile(crowd.sitting, len(instants)), 2] *= _SEATED_HEIGHT_SHARE
    cuboids = Cuboids(np.c_[xy.reshape(-1, 2), np.zeros(len(person))], size, heading.ravel())
    if crowd.habits.jumps_per_s:
        cuboids = _athletic(rng, cuboids, instants.time, crowd.habits.jumps_per_s)
    return Tracks(np.repeat(instants.frame, people), person + 1, cuboids, np.ones(len(person))).in_frame_order()


def _athletic(rng: np.random.Generator, cuboids: Cuboids, time: Floats, jumps_per_s: float) -> Cuboids:
    """People jump, crouch and spread their arms. The rows are a table of frames by people."""
    people = len(cuboids) // len(time)
    slot, phase = np.divmod((time[:, None] - time[0]) / _JUMP_S + rng.random(people), 1)
    rows, slots = (slot.astype(int), np.arange(people)), (int(slot.max()) + 2, people)
    jump_m = (rng.random(slots) < jumps_per_s * _JUMP_S) * rng.uniform(0.2, 0.7, slots)
    lift = jump_m[rows] * 4 * phase * (1 - phase)
    bent = rng.random(slots) ** 2
    crouch = bent[rows] * (1 - phase) + bent[1:][rows] * phase
    stretch = np.stack([1 + 1.1 * crouch, 1 + 0.9 * crouch, 1.06 - 0.22 * crouch + 0.4 * lift], axis=-1)
    return Cuboids(
        cuboids.position + lift.reshape(-1, 1) * [0, 0, 1], cuboids.size * stretch.reshape(-1, 3), cuboids.yaw
    )


def _body_sizes(rng: np.random.Generator, count: int, habits: Habits) -> Floats:
    adult = habits.adult_height_m + rng.normal(0, 0.09, count).clip(-0.22, 0.28)
    height = np.where(rng.random(count) < habits.child_share, rng.uniform(1.05, 1.5, count), adult)
    build = rng.uniform(0.88, 1.15, count) * height / 1.72
    return np.column_stack([0.42 * build, 0.54 * build, height])


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors**2).sum(axis=-1, keepdims=True)) + 1e-9)


class _Crowd:
    """A social-force model. Everyone has a leader, often themselves, whose goal, pace and pauses they share."""

    def __init__(self, rng: np.random.Generator, area: Region, people: int, obstacles: Floats, habits: Habits) -> None:
        self.rng, self.habits, self.obstacles = rng, habits, obstacles
        self.low, self.high = np.array([area.x0, area.y0]), np.array([area.x1, area.y1])
        self.ids = np.arange(people)
        self.focus = self.focus_goal = (self.low + self.high) / 2
        self.doors = self._on_the_boundary(habits.doors)

        self.queue = np.arange(round(people * habits.queueing_share))
        follows = (rng.random(people) < habits.accompanied_share) & (self.ids > len(self.queue))
        self.leader: Ints = np.maximum.accumulate(np.where(follows, 0, self.ids))
        role = np.where(self.ids < len(self.queue), 1.0, rng.random(people)[self.leader])
        self.sitting = role < habits.sitting_share
        self.still = role < habits.sitting_share + habits.standing_share
        rank = self.ids - self.leader
        bearing = rng.uniform(0, 2 * np.pi, people)[self.leader] + 1.3 * rank
        reach = np.sqrt(rank) * rng.uniform(0.55, 0.9, people)
        self.beside_leader = reach[:, None] * np.c_[np.cos(bearing), np.sin(bearing)]

        self.position = self._free_spots(people)[self.leader] + self.beside_leader
        self.queue_head = self._free_spots(1)[0]
        inward = (self.low + self.high) / 2 - self.queue_head
        self.queue_step = _QUEUE_SPACING_M * inward / _lengths(inward)
        self.position[self.queue] = self._queue_places()
        self.goal = np.where(self.still[:, None], self.position, self._next_goals(people))
        self.pace = habits.speed_m_s * rng.lognormal(0, 0.18, people)
        self.wait_s = np.zeros(people)
        self.velocity, self.drift = np.zeros((people, 2)), np.zeros((people, 2))
        self.yaw = rng.uniform(-np.pi, np.pi, people)

    def step(self) -> tuple[Floats, Floats, Ints]:
        self._update_goals()
        self.velocity += _STEP_S * ((self._wanted_velocity() - self.velocity) / 0.5 + self._avoidance())
        self.velocity[self.sitting] = 0
        self.position = self._without_overlaps(self.position + _STEP_S * self.velocity)
        turn = wrap_angle(np.arctan2(self.velocity[:, 1], self.velocity[:, 0]) - self.yaw)
        self.yaw = wrap_angle(self.yaw + turn * np.clip(_lengths(self.velocity)[:, 0] - 0.15, 0, 0.6))
        return self.position.copy(), self.yaw, self.ids.copy()

    def _free_spots(self, count: int) -> Floats:
        margin = np.minimum(0.8, (self.high - self.low) / 4)
        spots = self.rng.uniform(self.low + margin, self.high - margin, (count, 8, 2))
        clearance = _lengths(spots[:, :, None] - self.obstacles[:, :2])[..., 0] - self.obstacles[:, 2]
        return np.asarray(spots[np.arange(count), clearance.min(axis=2, initial=1.0).argmax(axis=1)])

    def _on_the_boundary(self, count: int) -> Floats:
        spots, (axis, side) = self._free_spots(count), self.rng.integers(2, size=(2, count))
        spots[np.arange(count), axis] = np.array([self.low, self.high])[side, axis]
        return spots

    def _next_goals(self, count: int) -> Floats:
        if self.habits.herding_share:
            near = np.clip(self.focus + self.rng.normal(0, 2.5, (count, 2)), self.low, self.high)
            return np.where(self.rng.random((count, 1)) < self.habits.herding_share, near, self._free_spots(count))
        if not self.habits.turnover:
            return self._free_spots(count)
        if not len(self.doors):
            return self._on_the_boundary(count)
        doorways = self.doors[self.rng.integers(len(self.doors), size=count)] + self.rng.normal(0, 0.8, (count, 2))
        return np.asarray(np.clip(doorways, self.low, self.high))

    def _queue_places(self) -> Floats:
        places = self.queue_head + np.arange(len(self.queue))[:, None] * self.queue_step
        return np.asarray(np.clip(places, self.low, self.high))

    def _update_goals(self) -> None:
        self.wait_s -= _STEP_S
        if self.habits.herding_share:
            self.focus = self.focus + 0.1 * (self.focus_goal - self.focus)
            self.focus_goal = self._free_spots(1)[0] if self.rng.random() < _STEP_S / 6 else self.focus_goal
        if len(self.queue) and self.rng.random() < _STEP_S / 5:
            self.goal[self.queue[0]] = self._next_goals(1)[0]
            self.queue = self.queue[1:]
        self.goal[self.queue] = self._queue_places()

        roaming = (self.leader == np.arange(len(self.ids))) & ~self.still
        roaming[self.queue] = False
        arrived = roaming & (_lengths(self.goal - self.position)[:, 0] < 0.6)
        # Now and then someone thinks better of it, which is what defeats a constant-velocity guess.
        turns_per_s = self.habits.meander_m_s / 4 + self.habits.turns_per_s
        redirected = arrived | (roaming & (self.rng.random(len(roaming)) < _STEP_S * turns_per_s))
        if count := int(redirected.sum()):
            self.goal[redirected] = self._next_goals(count)
            self.wait_s[redirected] = self.rng.exponential(self.habits.pause_s, count) * (self.rng.random(count) < 0.6)
            if self.habits.pace_spread:
                pace = self.habits.speed_m_s * self.rng.lognormal(0, self.habits.pace_spread, count)
                self.pace[redirected] = np.minimum(pace, _SPRINT_M_S)
        if self.habits.turnover and arrived.any():
            self._replace(arrived)

    def _replace(self, leaders: Bools) -> None:
        party = leaders[self.leader]
        self.position[party] = (self._next_goals(len(party))[self.leader] + self.beside_leader)[party]
        self.ids[party] = self.ids.max() + 1 + np.arange(party.sum())
        self.wait_s[party] = 0
        ahead = (self.goal[self.leader] - self.position)[party]
        self.velocity[party] = ahead / _lengths(ahead) * self.pace[self.leader][party, None]

    def _wanted_velocity(self) -> Floats:
        self.drift += -self.drift * _STEP_S / 1.5 + self.rng.normal(0, (2 * _STEP_S / 1.5) ** 0.5, self.drift.shape)
        ahead = self.goal - self.position
        speed = np.minimum(self.pace, 2 * _lengths(ahead)[:, 0]) * (self.wait_s <= 0)
        wanted = speed[:, None] * (ahead / _lengths(ahead) + self.habits.meander_m_s * self.drift)
        catching_up = self.position[self.leader] + self.beside_leader - self.position
        return np.asarray(wanted[self.leader] + np.clip(0.8 * catching_up, -0.6, 0.6) + 0.04 * self.drift)

    def _avoidance(self) -> Floats:
        """A push away from where each neighbour and obstacle will be at the closest approach."""
        centres = np.vstack([self.position, self.obstacles[:, :2]])
        velocities = np.vstack([self.velocity, np.zeros((len(self.obstacles), 2))])
        radii = np.r_[np.full(len(self.ids), _BODY_RADIUS_M), self.obstacles[:, 2]] + _BODY_RADIUS_M
        apart, closing = self.position[:, None] - centres, self.velocity[:, None] - velocities
        when_s = np.clip(-(apart * closing).sum(axis=2, keepdims=True) / _lengths(closing) ** 2, 0, 1.5)
        miss = apart + when_s * closing
        distance = _lengths(miss)
        urgency = np.exp(np.minimum(radii[:, None] - distance, 0) / 0.15 - when_s)
        return np.asarray(2.5 * self.habits.shyness * (miss / distance * urgency).sum(axis=1))

    def _without_overlaps(self, position: Floats) -> Floats:
        apart = position[:, None] - position
        distance = _lengths(apart)
        position = position + (apart / distance * np.maximum(2 * _BODY_RADIUS_M - distance, 0) / 2).sum(axis=1)
        apart = position[:, None] - self.obstacles[:, :2]
        distance = _lengths(apart)
        depth = np.maximum(self.obstacles[:, 2:3] + _BODY_RADIUS_M - distance, 0)
        return np.asarray(np.clip(position + (apart / distance * depth).sum(axis=1), self.low, self.high))
