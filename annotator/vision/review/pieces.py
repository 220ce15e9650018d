"""The labels near some people, cut wherever a track may change person, with the links that could join them again."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.ndimage import minimum_filter1d

from annotator.data.columns import expand_ranges, rank_within
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.doubts import log_odds
from annotator.vision.review.motion import HEADING_S, motion_odds
from calibration.arrays import Bools, Floats, Ints

_MEETING_M, _MEETING_S, _MOST_MEETINGS = 1.5, 1.5, 100
_WEAK_LINK = 0.9
_LONGEST_GAP_S, _LONGEST_GAP_AT_A_CUT_S = 8.0, 1.5
_LEAST_LOG_ODDS = -8.0
# In log odds: for a link that the labels have, and for each end of a link at which a track goes on today.
_STANDING, _GOES_ON = 1.0, 3.0
_ACCEPTED, _ANSWERED = 4.0, 25.0


@dataclass(frozen=True, eq=False)
class Certainty:
    """For each label of a context, what people have said of it."""

    accepted: Bools
    # Verified or locked.
    fixed: Bools
    # An answer says that it is the same person as the label before it.
    answered: Bools
    # The latest answer has made it the end of a track, which the tracker has not tried to continue.
    opened: Bools


@dataclass(frozen=True, eq=False)
class Pieces:
    # Rows of the labels, rising.
    first: Ints
    last: Ints
    # (n, 2) pieces. The labels as they stand are the best choice of these, unless an end was opened.
    links: Ints
    log_odds: Floats

    def holding(self, rows: Ints) -> Ints:
        """The piece of each row, or NOBODY."""
        piece = np.searchsorted(self.first, rows, "right") - 1
        return np.where((piece >= 0) & (rows <= self.last[piece]), piece, NOBODY)


def pieces_near(context: ReviewContext, free: Bools, certainty: Certainty, cuts: Ints) -> Pieces:
    """Of the people who have a `free` label, and of those who could continue them. A piece begins at each of `cuts`."""
    person, starts = context.labels.id, np.diff(context.run_of, prepend=-1) != 0
    begins = starts | (np.diff(certainty.fixed, prepend=False))
    begins |= free & ((context.link_into < _WEAK_LINK) | (np.diff(context.tracklet, prepend=NOBODY) != 0))
    looks = context.alike_into + np.arange(len(person)) * 1e-9
    begins |= (
        free & (looks < 1) & (context.alike_into != 0) & (looks == minimum_filter1d(looks, 2 * context.count(1) + 1))
    )
    begins[np.r_[cuts, _meetings(context, free), _beside_ends(context, free, starts)]] = True
    first = np.flatnonzero(begins)
    last = np.r_[first[1:], len(person)] - 1

    earlier = np.flatnonzero(person[last[:-1]] == person[first[1:]])
    standing = np.c_[earlier, earlier + 1]
    held = _standing_odds(context, certainty, last[earlier], first[earlier + 1])
    others = _other_links(context, free, starts, first, last)
    a, b = last[others[:, 0]], first[others[:, 1]]
    odds = _other_odds(context, a, b)
    unopened = np.roll(starts, -1)[a] & starts[b] & ~(certainty.opened[a] | certainty.opened[b])
    odds = np.where(unopened | (certainty.accepted[a] & certainty.accepted[b]), np.minimum(odds, -0.1), odds)
    for side in (0, 1):
        displaced = np.full(len(first), np.inf)
        displaced[standing[:, side]] = held
        odds = np.minimum(odds, displaced[others[:, side]] - _STANDING)
    others, odds = others[odds > _LEAST_LOG_ODDS], odds[odds > _LEAST_LOG_ODDS]

    near = np.isin(person[first], np.r_[person[free], person[first[others]].ravel()])
    links, odds = np.r_[standing, others], np.r_[held, odds]
    odds += _GOES_ON * (2 - np.roll(starts, -1)[last[links[:, 0]]].astype(float) - starts[first[links[:, 1]]])
    kept = near[links[:, 0]]
    return Pieces(first[near], last[near], (np.cumsum(near) - 1)[links[kept]], odds[kept])


def _meetings(context: ReviewContext, free: Bools) -> Ints:
    """Both people's rows where they are closest, for each short while that they are close."""
    pairs = np.sort(context.tree.query_pairs(_MEETING_M, output_type="ndarray"), axis=1)
    pairs = pairs[free[pairs].any(axis=1)]
    distance = np.linalg.norm(np.diff(context.xy[pairs], axis=1)[:, 0], axis=1)
    keys = np.c_[context.run_of[pairs], context.time[pairs[:, 0]] // _MEETING_S]
    closest = np.flatnonzero(rank_within(np.unique(keys, axis=0, return_inverse=True)[1].ravel(), distance) == 0)
    return np.asarray(pairs[closest[np.argsort(distance[closest], kind="stable")[:_MOST_MEETINGS]]].ravel())


def _beside_ends(context: ReviewContext, free: Bools, starts: Bools) -> Ints:
    """The rows that could take over where another track has just ended, or hand over where one begins."""
    ends, beginnings = np.flatnonzero(np.roll(starts, -1)), np.flatnonzero(starts)
    rows, instants = np.r_[ends, beginnings], np.r_[context.instant[ends] + 1, context.instant[beginnings]]
    near = context.rows_near(context.xy[rows], instants, _MEETING_M * context.hurry[rows])
    beside = np.fromiter(chain(*near), np.int64)
    return beside[free[beside] | np.repeat(free[rows], [len(each) for each in near])]


def _other_links(context: ReviewContext, free: Bools, starts: Bools, first: Ints, last: Ints) -> Ints:
    order = np.argsort(context.time[first], kind="stable")
    reach = np.searchsorted(context.time[first[order]], context.time[last] + [[0], [_LONGEST_GAP_S]], "right")
    earlier, later = expand_ranges(*reach)
    a, b = last[earlier], first[order[later]]
    at_a_cut = np.c_[~np.roll(starts, -1)[a], ~starts[b]].sum(axis=1)
    longest_s = np.maximum(np.array([_LONGEST_GAP_S, _LONGEST_GAP_AT_A_CUT_S, 0]), 1.5 * context.step_s)
    possible = (context.time[b] - context.time[a] <= longest_s[at_a_cut]) & (free[a] | free[b] | (at_a_cut > 0))
    return np.asarray(np.c_[earlier, order[later]][possible & (context.labels.id[a] != context.labels.id[b])])


def _standing_odds(context: ReviewContext, certainty: Certainty, a: Ints, b: Ints) -> Floats:
    weakest = context.link_into[np.minimum(b[:, None] + np.arange(-1, 2), len(context.labels) - 1)].min(axis=1)
    tracked = (context.tracklet[a] == context.tracklet[b]) & (context.run_of[a] == context.run_of[b])
    odds = np.maximum(_motion_odds(context, a, b), 0) + tracked * np.maximum(log_odds(weakest), 0) / 2
    odds = _STANDING + np.maximum(odds + context.alike(a, b), 0)
    odds += _ACCEPTED * (certainty.accepted[a] & certainty.accepted[b]) + _ANSWERED * certainty.answered[b]
    return np.asarray(odds)


def _other_odds(context: ReviewContext, a: Ints, b: Ints) -> Floats:
    """With the tracker's opinion, where it has one."""
    weighed = context.evidence.link_between
    pairs = zip(context.tracklet[a].tolist(), context.tracklet[b].tolist(), strict=True)
    says = np.array([_WEAK_LINK if x == y != NOBODY else weighed.get((x, y), 0.5) for x, y in pairs])
    return np.asarray(_motion_odds(context, a, b) + log_odds(says) / 2 + context.alike(a, b))


def _motion_odds(context: ReviewContext, a: Ints, b: Ints) -> Floats:
    """That somebody at the labels `a` goes on at `b`."""
    reach, bounds = context.count(HEADING_S), context.run_ends

    def velocity(start: Ints, end: Ints) -> Floats:
        seconds = np.maximum(context.time[end] - context.time[start], 1e-6)
        return np.asarray((context.xy[end] - context.xy[start]) / seconds[:, None])

    leaving, arriving = (
        velocity(np.maximum(a - reach, bounds[a, 0]), a),
        velocity(b, np.minimum(b + reach, bounds[b, 1])),
    )
    gap_s, hurry = context.time[b] - context.time[a], np.maximum(context.hurry[a], context.hurry[b])
    return motion_odds(context.xy[b] - context.xy[a], leaving, arriving, gap_s, hurry)
