"""Doubts about who is who: tracks that belong together, tracks that change person, and swaps."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d

from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import Board
from annotator.vision.review.doubts import Doubt, Question, log_odds
from calibration.arrays import Floats, Ints

SHOWN_S = 1.5
FASTEST_M_S = 7.0
_LONGEST_GAP_S = 8.0
_LONGEST_OVERLAP_S = 1.0
_CLOSE_M = 1.0
_ON_TOP_M = 0.3


def joins(board: Board, involving: Collection[int] | None = None) -> Iterator[Doubt]:
    if not board.runs:
        return
    lasts, firsts = (np.array([run[end] for run in board.runs]) for end in (-1, 0))
    weighed = defaultdict(list)
    for earlier, later in board.evidence.link_between:
        weighed[earlier].append(later)
    for last in lasts.tolist():
        a, gap_s, tracklet = int(board.labels.id[last]), board.time[firsts] - board.time[last], board.tracklet[last]
        apart = np.linalg.norm(board.xy[firsts] - board.xy[last], axis=1)
        possible = (gap_s <= _LONGEST_GAP_S) & (apart < 1.5 + 2 * np.abs(gap_s))
        if tracklet != NOBODY:
            possible |= np.isin(board.tracklet[firsts], [tracklet, *weighed[tracklet]])
        possible &= (gap_s > -_LONGEST_OVERLAP_S) & (board.time[lasts] > board.time[last])
        if involving is not None and a not in involving:
            possible &= np.isin(board.labels.id[firsts], list(involving))
        for first in firsts[possible & (board.labels.id[firsts] != a)].tolist():
            if doubt := board.remembered((board.mark(last), board.mark(first)), _join, last, first):
                yield doubt


def _join(board: Board, last: int, first: int) -> Doubt | None:
    a, b = board.labels.id[[last, first]].tolist()
    if board.seconds_together(a, b) > max(board.time[last] - board.time[first] + 1.5 * board.step_s, 0):
        return None
    stake_s = min(board.seconds_of(a), board.seconds_of(b))
    return replace(_across(board, Question.JOIN, last, first, stake_s, {}), group=frozenset((a, b)))


def cuts(board: Board) -> Iterator[Doubt]:
    """Over every gap in a track, and wherever else it is likelier to have changed person than just before and after."""
    places = [(a[-1], b[0]) for a, b in pairwise(board.runs) if board.labels.id[a[0]] == board.labels.id[b[0]]]
    to_ends = _to_ends_of_others(board)
    for run in board.runs:
        if len(run) > 1:
            tracklet = board.tracklet[run]
            speed = np.linalg.norm(np.diff(board.xy[run], axis=0), axis=1) / np.diff(board.time[run])
            alarm = 4 - log_odds(board.link_into[run[1:]])
            alarm = np.maximum(alarm, 0) + 5 * (np.diff(tracklet) != 0) + np.maximum(speed - 2.5, 0)
            alarm += np.maximum(1.2 - to_ends[run[1:]], 0) - np.linspace(0, 1e-6, len(alarm))
            peaks = (alarm > 0.1) & (alarm == maximum_filter1d(alarm, 2 * board.count(0.75) + 1))
            places += [(row - 1, row) for row in run[1:][peaks]]
    for last, first in places:
        yield board.remembered((board.mark(last), board.mark(first), to_ends[first]), _cut, last, first, to_ends[first])


def _cut(board: Board, last: int, first: int, to_end_m: float) -> Doubt:
    person, time = int(board.labels.id[last]), float(board.time[last] + board.time[first]) / 2
    stake_s = min(board.seconds_of(person, end_s=time), board.seconds_of(person, start_s=time))
    more = {"another ends here": float(np.exp(-to_end_m)), "is a gap": float(first != _next(board, last))}
    return _across(board, Question.CUT, last, first, stake_s, more)


def _next(board: Board, row: int) -> int:
    return row + 1 if 0 <= row < board.runs[board.run_of[row]][-1] else NOBODY


def _to_ends_of_others(board: Board) -> Floats:
    """For each label, the distance to where another track starts or ends at about that time."""
    distance = np.full(len(board.labels), 5.0)
    order = np.argsort(board.time, kind="stable")
    times = board.time[order]
    for end in (row for run in board.runs for row in run[[0, -1]].tolist() if not board.is_cut_off(row)):
        rows = order[slice(*np.searchsorted(times, board.time[end] + np.array([-1.01, 1.01])))]
        rows = rows[board.labels.id[rows] != board.labels.id[end]]
        apart = np.linalg.norm(board.xy[rows] - board.xy[end], axis=1) + np.abs(board.time[rows] - board.time[end]) / 4
        distance[rows] = np.minimum(distance[rows], apart)
    return distance


def _tracker_says(board: Board, last: int, first: int) -> float | None:
    """The tracker's probability that two labels are one person, where it has weighed that."""
    a, b = int(board.tracklet[last]), int(board.tracklet[first])
    if a == b != NOBODY:
        return float(board.link_into[board.after(first, 0.5)].min())
    return board.evidence.link_between.get((a, b))


def _across(board: Board, question: Question, last: int, first: int, stake_s: float, more: dict[str, float]) -> Doubt:
    before, after = board.before(last, SHOWN_S), board.after(first, SHOWN_S)
    gap_s, offset = float(board.time[first] - board.time[last]), board.xy[first] - board.xy[last]
    leaving, arriving = board.velocity(before), board.velocity(after)
    apart, miss = float(np.linalg.norm(offset)), float(np.linalg.norm(offset - (leaving + arriving) / 2 * gap_s))
    says, tracklets, rows = _tracker_says(board, last, first), board.tracklet[[last, first]], np.r_[before, after]
    on_steps = bool((tracklets != NOBODY).all())
    views = min(np.nan_to_num(board.seen.views[side], nan=board.usual_views).mean() for side in (before, after))
    features = more | {
        "tracker's odds": 0.0 if says is None else float(log_odds(says)),
        "same tracklet": float(on_steps and tracklets[0] == tracklets[1]),
        "tracker saw no link": float(on_steps and says is None),
        "off the tracklets": float((tracklets == NOBODY).sum() * (board.labels.frame[last] in board.evidence.frames)),
        "gap": float(np.log1p(abs(gap_s))),
        "overlap": float(gap_s <= 0),
        "miss": float(np.log(0.3 + miss / (1 + 0.5 * abs(gap_s)))),
        "too fast": float(np.clip((apart - 0.5) / max(abs(gap_s), board.step_s) - 2, 0, 5)),
        "turn": min(float(np.linalg.norm(arriving - leaving)), 3),
        "height change": float(min(abs(np.diff(board.labels.cuboids.size[[last, first], 2])[0]), 0.4)),
        "at edge": float(np.exp(-np.maximum(board.to_edge(board.xy[[last, first]]), 0) / 0.5).mean()),
        "crowding": float(np.exp(-board.seen.room_m[rows]).mean()),
        "views": float(np.log((0.5 + views) / (0.5 + board.usual_views))),
        "shorter side": float(np.log(stake_s + board.step_s)),
    }
    jumps = apart - 0.5 > FASTEST_M_S * max(gap_s, 0.1)
    if question is Question.JOIN:
        when = f"{gap_s:.1f} s later" if gap_s > 0 else "at about the same time"
        reason = f"One track ends, and the other begins {when}, {apart:.1f} m away."
    elif jumps:
        reason = f"The track jumps {apart:.1f} m in {gap_s:.1f} s."
    elif more["is a gap"]:
        reason = f"The track is absent for {gap_s:.1f} s, and comes back {apart:.1f} m away."
    elif more["another ends here"] > 0.3:
        reason = "Another track begins or ends right beside this one."
    else:
        reason = "The track may change person here."
    if says is not None:
        reason += f" The tracker gives {says:.0%} for one person."
    elif on_steps:
        reason += " The tracker takes them for two people."
    subjects = board.labels[before], board.labels[after]
    glaring = jumps and question is Question.CUT
    return Doubt(question, subjects, int(board.labels.frame[first]), stake_s, features, reason, glaring=glaring)


def encounters(board: Board) -> Iterator[Doubt]:
    """Wherever two tracks come close, they may swap, or be one person labelled twice."""
    pairs = np.sort(board.tree.query_pairs(_CLOSE_M, output_type="ndarray"), axis=1)
    pairs = pairs[np.lexsort((pairs[:, 0], board.run_of[pairs[:, 1]], board.run_of[pairs[:, 0]]))]
    breaks = np.diff(board.run_of[pairs], axis=0).any(axis=1) | (np.diff(pairs[:, 0]) != 1)
    for together in np.split(pairs, np.flatnonzero(breaks) + 1) if len(pairs) else ():
        yield from board.remembered(tuple(map(board.mark, together[0])), _encounter, together)


def _encounter(board: Board, together: Ints) -> list[Doubt]:
    distance = np.linalg.norm(np.diff(board.xy[together], axis=1)[:, 0], axis=1)
    doubts = [_double(board, together, distance)]
    # People who walk side by side can swap anywhere along the way, so each few seconds gets its own question.
    for part in np.array_split(np.arange(len(together)), -(-len(together) // board.count(6))):
        rows = together[part]
        crossed = (board.tracklet[rows - 1] == board.tracklet[rows[:, ::-1]]) & (board.tracklet[rows - 1] != NOBODY)
        alarm = 5 * crossed.sum(axis=1) - 4 * distance[part] - log_odds(board.link_into[rows].min(axis=1))
        if swap := _swap(board, *rows[alarm.argmax()].tolist()):
            first, last = board.labels.frame[rows[[0, -1], 0]].tolist()
            doubts.append(replace(swap, meeting=(first, last)))
    return [doubt for doubt in doubts if doubt]


def _double(board: Board, together: Ints, distance: Floats) -> Doubt | None:
    a, b = board.labels.id[together[0]].tolist()
    seconds = len(together) * board.step_s
    if distance.mean() > 0.7 or seconds < 0.7 * board.seconds_together(a, b):
        return None
    shorter_s = min(board.seconds_of(a), board.seconds_of(b))
    views = np.nan_to_num(board.seen.views[together], nan=board.usual_views).mean(axis=0)
    tracked = np.isin(board.labels.frame[together[:, 0]], board.evidence.frames)
    features = {
        "distance": float(distance.mean()),
        "one on no step": float(((board.step[together] == NOBODY).any(axis=1) & tracked).mean()),
        "views": float(np.log((0.5 + views.min()) / (0.5 + board.usual_views))),
        "seconds": float(np.log(seconds)),
        "share of the shorter": min(seconds / shorter_s, 1),
    }
    reason = f"They stand {distance.mean():.1f} m apart for {seconds:.1f} s, and are hardly ever elsewhere at once."
    subjects = board.labels[together[:, 0]], board.labels[together[:, 1]]
    frame, glaring = int(subjects[0].frame[len(together) // 2]), distance.mean() < _ON_TOP_M and seconds >= 1
    return Doubt(Question.DOUBLE, subjects, frame, shorter_s, features, reason, None, frozenset((a, b)), glaring)


def _swap(board: Board, a: int, b: int) -> Doubt | None:
    """From the instant of these two rows on."""
    if a != _next(board, a - 1) or b != _next(board, b - 1):
        return None
    before, after = [board.before(row - 1, 2) for row in (a, b)], [board.after(row, 2) for row in (a, b)]
    leaving, arriving = (np.array([board.velocity(rows) for rows in side]) for side in (before, after))
    was, now = (np.array([np.median(board.tracklet[rows]) for rows in side]) for side in (before, after))
    rows, apart = np.r_[*before, *after], float(np.linalg.norm(board.xy[a] - board.xy[b]))
    straight, crossed = (np.linalg.norm(leaving - each, axis=1).sum() for each in (arriving, arriving[::-1]))
    near = np.r_[board.before(a, 0.5), board.before(b, 0.5), board.after(a, 0.5), board.after(b, 0.5)]
    tracker_crosses = float(((was == now[::-1]) & (was != NOBODY)).sum())
    features = {
        "distance": apart,
        "tracker's odds": float(log_odds(board.link_into[near].min())),
        "tracker crosses them": tracker_crosses,
        "smoother if crossed": float(np.clip(straight - crossed, -2, 2)),
        "turn": float(min(straight, 4)),
        "unseen": float((board.seen.views[near] < 1).mean()),
        "one view or none": float((board.seen.views[near] < 2).mean()),
        "crowding": float(np.exp(-board.seen.room_m[rows]).mean()),
    }
    time, people = float(board.time[a]) - board.step_s / 2, board.labels.id[[a, b]].tolist()
    earlier_s, later_s = (sum(board.seconds_of(each, *span) for each in people) for span in ((-np.inf, time), (time,)))
    reason = f"They come within {apart:.1f} m of each other."
    if tracker_crosses:
        reason += " The tracker has them the other way round afterwards."
    elif crossed < straight:
        reason += " Swapped, both paths would be smoother."
    # At the meeting itself nobody can tell them apart, so it is left out of what is shown.
    shown = [each[: (2 * len(each) + 2) // 3] for each in before] + [each[len(each) // 3 :] for each in after]
    subjects = tuple(board.labels[each] for each in shown)
    return Doubt(Question.SWAP, subjects, int(board.labels.frame[a]), min(earlier_s, later_s), features, reason)
