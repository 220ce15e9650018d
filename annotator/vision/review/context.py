"""The labels of one group of classes as they stand, at a few frames a second, laid over the evidence.

The review's distances and speeds were chosen for people, and its code speaks of people. For a larger class, a context
divides all places by the group's `scale`, so that the same numbers hold. Only cuboids keep their real metres.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from scipy.spatial import KDTree

from annotator.data.class_groups import PEOPLE, ClassGroup
from annotator.data.columns import expand_ranges, find
from annotator.data.tables import Detections, Instants, Tracks
from annotator.vision.pace import Pace, pace_of
from annotator.vision.pairing import NOBODY, partners
from annotator.vision.reid.embedded import Embedded
from annotator.vision.review.evidence import Evidence
from annotator.vision.review.looks import COMPARED_S, Crops, Looks
from annotator.vision.review.refusals import refused_rows
from annotator.vision.review.support import support
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera, ground_of
from calibration.ground import Ground
from calibration.region import Region
from calibration.table import Table

T = TypeVar("T")

SAME_PLACE_M = 0.5
_MOST_REMEMBERED = 50_000
# Someone who is tracked this far outside the region may really stand inside it.
_EDGE_ERROR_M = 0.25
# Such a state is drawn in onto the edge, so one that was inside by itself is deeper than this.
INSIDE_M = 0.05
_FAR_M = 3.0
# In the search trees, this keeps the rows of different frames apart.
_M_PER_FRAME = 1000.0


@dataclass(frozen=True, eq=False)
class Seen(Table):
    """Rows with what speaks for them. NaN is unknown."""

    rows: Tracks
    probability: Floats
    views: Floats
    coverage: Floats
    # Metres to the nearest other person.
    room_m: Floats
    # The tracker's probability for the link from that tracklet's earlier states. 1 if none.
    link: Floats

    @property
    def fingerprint(self) -> int:
        columns = (self.rows.id, self.rows.frame, *vars(self.rows.cuboids).values(), self.probability, self.room_m)
        return hash(tuple(column.round(4).tobytes() for column in columns))


@dataclass(frozen=True, eq=False)
class ReviewContext:
    cameras: Sequence[Camera]
    instants: Instants
    # In order of id, then frame.
    labels: Tracks
    evidence: Evidence
    # In frame order.
    detections: Detections
    region: Region | None = None
    # Where a person has said that nobody is to be added: frames, and rows that were deleted or turned down.
    done_frames: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    rejected: Tracks = field(default_factory=Tracks.empty)
    # For people who also exist outside these frames, the start and end times (n, 2) of all their segments.
    whole_lives: Mapping[int, Floats] = field(default_factory=dict)
    # Shared by contexts with the same frames, evidence and boxes. An edit leaves most doubts as they were.
    memory: dict[Hashable, Any] = field(default_factory=dict)
    crops: Crops = field(default_factory=lambda: Crops(Embedded.empty()))
    group: ClassGroup = PEOPLE
    # The labels of all other classes, in frame order.
    others: Tracks = field(default_factory=Tracks.empty)

    @property
    def scale(self) -> float:
        return self.group.scale

    @cached_property
    def crowd(self) -> Tracks:
        """The labels of every class, in frame order."""
        return Tracks.concatenate([self.labels, self.others]).in_frame_order()

    def remembered(self, key: Hashable, work: Callable[..., T], *arguments: Any) -> T:
        """`work(self, *arguments)`. The `key` must stand for all that it reads of the labels."""
        if (result := self.memory.get((work, key))) is None:
            if len(self.memory) > _MOST_REMEMBERED:
                self.memory.clear()
            result = self.memory[work, key] = (work(self, *arguments),)
        return cast(T, result[0])

    @cached_property
    def fingerprints(self) -> list[int]:
        """For each run, of its rows, their surroundings, the rest of its person's life, and the pace expected."""
        lives = (self.lives[self.labels.id[run[0]]].tobytes() for run in self.runs)
        return [
            hash((self.seen[run].fingerprint, life, self.hurry[run[0]], self.pace.fastest_m_s))
            for run, life in zip(self.runs, lives, strict=True)
        ]

    @cached_property
    def pace(self) -> Pace:
        return pace_of(self.group.scaled_down(self.labels), self.instants)

    @cached_property
    def hurry(self) -> Floats:
        """For each label, its person's `Pace.hurry_of`."""
        people, person = np.unique(self.labels.id, return_inverse=True)
        return np.array([self.pace.hurry_of(each) for each in people.tolist()], float)[person]

    def mark(self, row: int) -> tuple[int, int]:
        """Stands for a row and its whole run, on any context."""
        return self.fingerprints[self.run_of[row]], int(self.instant[row])

    @cached_property
    def step_s(self) -> float:
        return float(np.median(np.diff(self.instants.time))) if len(self.instants) > 1 else 1.0

    def count(self, seconds: float) -> int:
        """So many frames, and at least one."""
        return max(round(seconds / self.step_s), 1)

    def instants_of(self, rows: Tracks) -> Ints:
        return np.searchsorted(self.instants.frame, rows.frame)

    @cached_property
    def instant(self) -> Ints:
        return self.instants_of(self.labels)

    @cached_property
    def time(self) -> Floats:
        return self.instants.time[self.instant]

    @cached_property
    def xy(self) -> Floats:
        return self.labels.cuboids.position[:, :2] / self.scale

    @cached_property
    def runs(self) -> list[Ints]:
        """The rows of each stretch in which a person exists without a break."""
        return self.unbroken(self.labels)

    @cached_property
    def run_of(self) -> Ints:
        return np.repeat(np.arange(len(self.runs)), [len(run) for run in self.runs])

    def unbroken(self, rows: Tracks) -> list[Ints]:
        breaks = (np.diff(rows.id) != 0) | (np.diff(self.instants_of(rows)) != 1)
        return np.split(np.arange(len(rows)), np.flatnonzero(breaks) + 1) if len(rows) else []

    @cached_property
    def lives(self) -> dict[int, Floats]:
        spans = defaultdict(list)
        for run in self.runs:
            spans[int(self.labels.id[run[0]])].append(self.time[run[[0, -1]]])
        return {person: np.array(own) for person, own in spans.items()} | dict(self.whole_lives)

    def seconds_of(self, person: int, start_s: float = -np.inf, end_s: float = np.inf) -> float:
        """How long they exist between two times."""
        spans = np.clip(self.lives[person] + np.array([-0.5, 0.5]) * self.step_s, start_s, end_s)
        return float(np.diff(spans).sum())

    def seconds_together(self, a: int, b: int) -> float:
        ours, theirs = self.lives[a][:, None], self.lives[b]
        shared = np.minimum(ours[..., 1], theirs[:, 1]) - np.maximum(ours[..., 0], theirs[:, 0])
        return float((shared[shared >= 0] + self.step_s).sum())

    def is_cut_off(self, row: int) -> bool:
        """Whether this end of a run is only where the frames end."""
        return int(self.instant[row]) in (0, len(self.instants) - 1)

    def to_edge(self, position: Floats) -> Floats:
        """How far cuboids' positions are inside the region, up to a distance at which its edge no longer matters."""
        if self.region is None:
            return np.full(position.shape[:-1], _FAR_M)
        return np.asarray(np.minimum(self.region.depth(position[..., :2]) / self.scale, _FAR_M))

    @property
    def ground(self) -> Ground:
        return ground_of(self.cameras)

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self._points(self.labels))

    @cached_property
    def _rejected_tree(self) -> KDTree:
        return KDTree(self._points(self.rejected))

    def _to_rejected_m(self, rows: Tracks) -> Floats:
        return np.asarray(self._rejected_tree.query(self._points(rows))[0])

    def _points(self, rows: Tracks) -> Floats:
        return np.column_stack([rows.cuboids.position[:, :2] / self.scale, self.instants_of(rows) * _M_PER_FRAME])

    def to_nearest(self, rows: Tracks, *, labelled: bool = False) -> Floats:
        """Metres to the nearest person, not counting the rows themselves if they are `labelled`."""
        distance = self.tree.query(self._points(rows), k=[1 + labelled], distance_upper_bound=_FAR_M)[0]
        return np.asarray(np.minimum(distance, _FAR_M)).reshape(-1)

    def to_nearest_of(self, rows: Tracks) -> Floats:
        """Metres from each of these rows to the nearest other one."""
        points = self._points(rows)
        return np.asarray(KDTree(points).query(points, k=[2])[0]).reshape(-1)

    def rows_of(self, person: int) -> Ints:
        return np.arange(*np.searchsorted(self.labels.id, [person, person + 1]))

    def rows_near(self, xy: Floats, instants: Ints, radius_m: Floats) -> list[list[int]]:
        return list(self.tree.query_ball_point(np.column_stack([xy, instants * _M_PER_FRAME]), radius_m))

    def rows_at(self, position: Floats, frames: Ints) -> Ints:
        """The label that stands at each place in that frame, or NOBODY."""
        points = np.column_stack([position[:, :2] / self.scale, find(self.instants.frame, frames) * _M_PER_FRAME])
        distance, rows = self.tree.query(points, distance_upper_bound=SAME_PLACE_M)
        return np.where(np.isfinite(distance), rows, NOBODY)

    def rows_on(self, path: Floats) -> Ints:
        """The labels on a path, given as rows of frame, x and y, of whoever is nearest for most of it."""
        frames = self.instants.frame
        instants = np.flatnonzero((frames >= path[0, 0]) & (frames <= path[-1, 0]))
        if not len(instants) and frames.min(initial=2**62) < path[0, 0] < frames.max(initial=0):
            # A short path from a run at another rate may lie between two frames.
            instants = np.searchsorted(frames, path[:1, 0]) + np.array([-1, 0])
        xy = [np.interp(frames[instants], path[:, 0], path[:, axis]) for axis in (1, 2)]
        rows = self.rows_at(np.column_stack(xy), frames[instants])
        rows = rows[rows != NOBODY]
        people, counts = np.unique(self.labels.id[rows], return_counts=True)
        return np.asarray(rows[self.labels.id[rows] == people[counts.argmax()]]) if len(rows) else rows

    def person_on(self, path: Floats) -> int:
        if (key := path.tobytes()) not in self._person_on:
            self._person_on[key] = int(self.labels.id[rows[0]]) if len(rows := self.rows_on(path)) else NOBODY
        return self._person_on[key]

    @cached_property
    def _person_on(self) -> dict[bytes, int]:
        """Ranking asks about each answer's paths once for every doubt near them."""
        return {}

    def is_open(self, rows: Tracks) -> Bools:
        """Where somebody could still be added."""
        turned_down = self._to_rejected_m(rows) < SAME_PLACE_M
        taken = (self.to_nearest(rows) <= 0.3) | self._under_others(rows)
        return np.asarray(~taken & ~turned_down & ~np.isin(rows.frame, self.done_frames))

    def _under_others(self, rows: Tracks) -> Bools:
        """Which stand within the cuboid of another class, as a rider does."""
        row, other = expand_ranges(*np.searchsorted(self.others.frame, [rows.frame, rows.frame + 1]))
        cuboids = self.others.cuboids[other]
        (x, y, _), cos, sin = (
            (rows.cuboids.position[row] - cuboids.position).T,
            np.cos(cuboids.yaw),
            np.sin(cuboids.yaw),
        )
        inside = (np.abs(np.c_[x * cos + y * sin, y * cos - x * sin]) < cuboids.size[:, :2] / 2).all(axis=1)
        return np.bincount(row[inside], minlength=len(rows)) > 0

    @cached_property
    def state(self) -> Ints:
        """For each label, the state of the evidence that it stands on, or NOBODY.

        The surest states are offered first: a decimated proposal may lie nearer to a stray box than to its own state.
        """
        states, found = self.evidence.states, np.full(len(self.labels), NOBODY)
        for high, low in ((np.inf, 0.9), (0.9, 0.5), (0.5, 0)):
            offered, free = np.flatnonzero((states.score < high) & (states.score >= low)), found == NOBODY
            partner = partners(self.labels[free], states[offered], SAME_PLACE_M * self.scale)
            found[free] = np.append(offered, NOBODY)[partner]
        return found

    @cached_property
    def tracklet(self) -> Ints:
        return np.append(self.evidence.states.id, NOBODY)[self.state]

    @cached_property
    def seen(self) -> Seen:
        """The labels. Those on no state of the tracker's are held against the boxes themselves."""
        evidence = self.evidence
        columns = np.c_[evidence.states.score, evidence.views, evidence.coverage]
        probability, views, coverage = np.r_[columns, np.full((1, 3), np.nan)][self.state].T
        unbound = (self.state == NOBODY) & np.isin(self.labels.frame, np.r_[self.detections.frame, evidence.frames])
        views[unbound], coverage[unbound] = support(self.cameras, self.labels[unbound], self.detections)
        room_m = self.to_nearest(self.labels, labelled=True)
        return Seen(self.labels, probability, views, coverage, room_m, self.link_into)

    @cached_property
    def usual_views(self) -> float:
        """Of the people whom the tracker is sure of or, without a run, what two cameras give."""
        sure = (self.evidence.states.score > 0.9) & (self.to_edge(self.evidence.states.cuboids.position[:, :2]) > 0)
        return max(float(self.evidence.views[sure].mean()), 1.0) if sure.any() else 2.0

    @cached_property
    def loose(self) -> Seen:
        """The states that no label stands on, in order of tracklet, then frame."""
        evidence = self.evidence
        states, position = evidence.states, evidence.states.cuboids.position.copy()
        free = self.to_edge(position[:, :2]) > -_EDGE_ERROR_M
        free[self.state[self.state != NOBODY]] = False
        if self.region:
            position[free] = self.ground.carried(position[free], self.region.drawn_in(position[free, :2]))
        states = replace(states, cuboids=replace(states.cuboids, position=position))
        to_rejected_m = np.full(len(states), np.inf)
        to_rejected_m[free] = self._to_rejected_m(states[free])
        for tracklet in np.unique(states.id[to_rejected_m < SAME_PLACE_M]):
            own = states.id == tracklet
            free[own] &= ~refused_rows(to_rejected_m[own], SAME_PLACE_M)
        free[free] = self.is_open(states[free])
        states, views, link = states[free], evidence.views[free].astype(float), evidence.link_into[free]
        return Seen(states, states.score, views, evidence.coverage[free], self.to_nearest(states), link)

    @cached_property
    def link_into(self) -> Floats:
        """For each label, the tracker's probability for the link from that tracklet's earlier states. 1 if none."""
        return np.append(self.evidence.link_into, 1.0)[self.state]

    @cached_property
    def looks(self) -> Looks:
        samples = self.crops.embedded.samples
        return Looks(self.crops, self.rows_at(samples.position.reshape(-1, 3), samples.frame), len(self.labels))

    @cached_property
    def run_ends(self) -> Ints:
        """For each label, the first and last of its run."""
        return np.array([run[[0, -1]] for run in self.runs]).reshape(-1, 2)[self.run_of]

    def alike(self, earlier: Ints, later: Ints, *, around: bool = False) -> Floats:
        """`Looks.alike` of the seconds up to the `earlier` labels and from the `later`, or of those `around` both."""
        reach = self.count(COMPARED_S)
        spans = [[-reach // 2, reach // 2]] * 2 if around else [[-reach, 0], [0, reach]]
        ours, theirs = (
            np.clip(rows[:, None] + span, self.run_ends[rows, :1], self.run_ends[rows, 1:])
            for rows, span in zip((earlier, later), spans, strict=True)
        )
        return self.looks.alike(ours, theirs)

    @cached_property
    def alike_into(self) -> Floats:
        """For each label, `alike` across the step to it. 0 at the start of a run."""
        rows = np.arange(len(self.labels))
        return np.asarray(self.alike(np.maximum(rows - 1, 0), rows) * (rows > self.run_ends[:, 0]))

    def velocity(self, rows: Ints) -> Floats:
        """Over the rows of a short stretch."""
        return np.asarray((self.xy[rows[-1]] - self.xy[rows[0]]) / (self.time[rows[-1]] - self.time[rows[0]] or 1))

    def before(self, row: int, seconds: float) -> Ints:
        """The rows of its run that lead up to a row, with it."""
        return np.arange(max(self.runs[self.run_of[row]][0], row - self.count(seconds)), row + 1)

    def after(self, row: int, seconds: float) -> Ints:
        return np.arange(row, min(self.runs[self.run_of[row]][-1], row + self.count(seconds)) + 1)
