"""Doubts about who is who: tracks that belong together, tracks that change person, and swaps."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d

from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import ReviewContext
from annotator.vision.review.continuity import beyond_the_event, breaks, one_person, pieces
from annotator.vision.review.doubts import Doubt, Question, log_odds
from calibration.arrays import Floats, Ints

SHOWN_S = 1.5
_LONGEST_GAP_S = 8.0
_LONGEST_OVERLAP_S = 1.0
_CLOSE_M = 1.0
_ON_TOP_M = 0.3


def joins(context: ReviewContext, involving: Collection[int] | None = None) -> Iterator[Doubt]:
    if not context.runs:
        return
    lasts, firsts = (np.array([run[end] for run in context.runs]) for end in (-1, 0))
    weighed = defaultdict(list)
    for earlier, later in context.evidence.link_between:
        weighed[earlier].append(later)
    for last in lasts.tolist():
        a, tracklet = int(context.labels.id[last]), context.tracklet[last]
        gap_s = context.time[firsts] - context.time[last]
        apart = np.linalg.norm(context.xy[firsts] - context.xy[last], axis=1)
        hurry = np.maximum(context.hurry[firsts], context.hurry[last])
        possible = (gap_s <= _LONGEST_GAP_S) & (apart < 1.5 + 2 * hurry * np.abs(gap_s))
        if tracklet != NOBODY:
            possible |= np.isin(context.tracklet[firsts], [tracklet, *weighed[tracklet]])
        possible &= (gap_s > -_LONGEST_OVERLAP_S) & (context.time[lasts] > context.time[last])
        if involving is not None and a not in involving:
            possible &= np.isin(context.labels.id[firsts], list(involving))
        for first in firsts[possible & (context.labels.id[firsts] != a)].tolist():
            if doubt := context.remembered((context.mark(last), context.mark(first)), _join, last, first):
                yield doubt


def _join(context: ReviewContext, last: int, first: int) -> Doubt | None:
    a, b = context.labels.id[[last, first]].tolist()
    if context.seconds_together(a, b) > max(context.time[last] - context.time[first] + 1.5 * context.step_s, 0):
        return None
    stake_s = min(context.seconds_of(a), context.seconds_of(b))
    return replace(_across(context, Question.JOIN, last, first, stake_s, {}), group=frozenset((a, b)))


def cuts(context: ReviewContext) -> Iterator[Doubt]:
    """Over every gap in a track, and wherever else it is likelier to have changed person than just before and after."""
    places = [(a[-1], b[0]) for a, b in pairwise(context.runs) if context.labels.id[a[0]] == context.labels.id[b[0]]]
    to_ends = _to_ends_of_others(context)
    for run in context.runs:
        if len(run) > 1:
            tracklet = context.tracklet[run]
            speed = np.linalg.norm(np.diff(context.xy[run], axis=0), axis=1) / np.diff(context.time[run])
            alarm = 4 - log_odds(context.link_into[run[1:]])
            alarm = np.maximum(alarm, 0) + 5 * (np.diff(tracklet) != 0)
            alarm += np.maximum(speed / context.hurry[run[0]] - 2.5, 0)
            alarm += np.maximum(1.2 - to_ends[run[1:]], 0) - np.linspace(0, 1e-6, len(alarm))
            alarm += 3 * np.maximum(-context.alike_into[run[1:]], 0)
            peaks = (alarm > 0.1) & (alarm == maximum_filter1d(alarm, 2 * context.count(0.75) + 1))
            places += [(row - 1, row) for row in run[1:][peaks]]
    for last, first in places:
        yield context.remembered(
            (context.mark(last), context.mark(first), to_ends[first]), _cut, last, first, to_ends[first]
        )


def _cut(context: ReviewContext, last: int, first: int, to_end_m: float) -> Doubt:
    person, time = int(context.labels.id[last]), float(context.time[last] + context.time[first]) / 2
    stake_s = min(context.seconds_of(person, end_s=time), context.seconds_of(person, start_s=time))
    more = {"another ends here": float(np.exp(-to_end_m)), "is a gap": float(first != _next(context, last))}
    return _across(context, Question.CUT, last, first, stake_s, more)


def _next(context: ReviewContext, row: int) -> int:
    return row + 1 if 0 <= row < context.runs[context.run_of[row]][-1] else NOBODY


def _to_ends_of_others(context: ReviewContext) -> Floats:
    """For each label, the distance to where another track starts or ends at about that time."""
    distance = np.full(len(context.labels), 5.0)
    order = np.argsort(context.time, kind="stable")
    times = context.time[order]
    for end in (row for run in context.runs for row in run[[0, -1]].tolist() if not context.is_cut_off(row)):
        rows = order[slice(*np.searchsorted(times, context.time[end] + np.array([-1.01, 1.01])))]
        rows = rows[context.labels.id[rows] != context.labels.id[end]]
        apart = np.linalg.norm(context.xy[rows] - context.xy[end], axis=1)
        apart += np.abs(context.time[rows] - context.time[end]) / 4
        distance[rows] = np.minimum(distance[rows], apart)
    return distance


def _tracker_says(context: ReviewContext, last: int, first: int) -> float | None:
    """The tracker's probability that two labels are one person, where it has weighed that."""
    a, b = int(context.tracklet[last]), int(context.tracklet[first])
    if a == b != NOBODY:
        return float(context.link_into[context.after(first, 0.5)].min())
    return context.evidence.link_between.get((a, b))


def _across(
    context: ReviewContext, question: Question, last: int, first: int, stake_s: float, more: dict[str, float]
) -> Doubt:
    before, after = context.before(last, SHOWN_S), context.after(first, SHOWN_S)
    gap_s, offset = float(context.time[first] - context.time[last]), context.xy[first] - context.xy[last]
    leaving, arriving = context.velocity(before), context.velocity(after)
    apart, miss = float(np.linalg.norm(offset)), float(np.linalg.norm(offset - (leaving + arriving) / 2 * gap_s))
    says, tracklets, rows = _tracker_says(context, last, first), context.tracklet[[last, first]], np.r_[before, after]
    on_states = bool((tracklets != NOBODY).all())
    views = min(np.nan_to_num(context.seen.views[each], nan=context.usual_views).mean() for each in (before, after))
    hurry, ends = float(context.hurry[[last, first]].max()), context.labels.cuboids[np.array([last, first])]
    features = more | {
        "tracker's odds": 0.0 if says is None else float(log_odds(says)),
        "same tracklet": float(on_states and tracklets[0] == tracklets[1]),
        "tracker saw no link": float(on_states and says is None),
        "off the tracklets": float(
            (tracklets == NOBODY).sum() * (context.labels.frame[last] in context.evidence.frames)
        ),
        "gap": float(np.log1p(abs(gap_s))),
        "overlap": float(gap_s <= 0),
        "miss": float(np.log(0.3 + miss / (1 + 0.5 * hurry * abs(gap_s)))),
        "too fast": float(np.clip((apart - 0.5) / max(abs(gap_s), context.step_s) / hurry - 2, 0, 5)),
        "turn": min(float(np.linalg.norm(arriving - leaving)) / hurry, 3),
        "height change": float(min(abs(np.diff(ends.size[:, 2])[0]) / context.scale, 0.4)),
        "at edge": float(np.exp(-np.maximum(context.to_edge(ends.position), 0) / 0.5).mean()),
        "crowding": float(np.exp(-context.seen.room_m[rows]).mean()),
        "views": float(np.log((0.5 + views) / (0.5 + context.usual_views))),
        "shorter side": float(np.log(stake_s + context.step_s)),
    }
    jumps = apart - 0.5 > context.pace.fastest_m_s * max(gap_s, 0.1)
    words, metres = context.group.words, apart * context.scale
    if question is Question.JOIN:
        when = f"{gap_s:.1f} s later" if gap_s > 0 else "at about the same time"
        reason = f"One track ends, and the other begins {when}, {metres:.1f} m away."
    elif jumps:
        reason = f"The track jumps {metres:.1f} m in {gap_s:.1f} s."
    elif more["is a gap"]:
        reason = f"The track is absent for {gap_s:.1f} s, and comes back {metres:.1f} m away."
    elif more["another ends here"] > 0.3:
        reason = "Another track begins or ends right beside this one."
    else:
        reason = f"The track may change {words.person} here."
    if says is not None:
        reason += f" The tracker gives {says:.0%} for one {words.person}."
    elif on_states:
        reason += f" The tracker takes them for two {words.people}."
    side = beyond_the_event if question is Question.CUT else one_person
    subjects = context.labels[side(context, before[::-1])], context.labels[side(context, after)]
    glaring = jumps and question is Question.CUT
    alike = float(context.alike(np.array([last]), np.array([first]))[0])
    reason += " They do not look alike." * (alike < -1)
    frame, by_looks = int(context.labels.frame[first]), alike if question is Question.JOIN else -alike
    return Doubt(question, subjects, frame, stake_s, features, reason, glaring=glaring, by_looks=by_looks)


def encounters(context: ReviewContext) -> Iterator[Doubt]:
    """Wherever two tracks come close, they may swap, or be one person labelled twice."""
    pairs = np.sort(context.tree.query_pairs(_CLOSE_M, output_type="ndarray"), axis=1)
    pairs = pairs[np.lexsort((pairs[:, 0], context.run_of[pairs[:, 1]], context.run_of[pairs[:, 0]]))]
    ends = np.diff(context.run_of[pairs], axis=0).any(axis=1) | (np.diff(pairs[:, 0]) != 1)
    for together in pieces(pairs, ends) if len(pairs) else ():
        yield from context.remembered(tuple(map(context.mark, together[0])), _encounter, together)


def _encounter(context: ReviewContext, together: Ints) -> list[Doubt]:
    distance = np.linalg.norm(np.diff(context.xy[together], axis=1)[:, 0], axis=1)
    doubts = [_double(context, together, distance)]
    # People who walk side by side can swap anywhere along the way, so each few seconds gets its own question.
    for part in np.array_split(np.arange(len(together)), -(-len(together) // context.count(6))):
        rows = together[part]
        were_on = context.tracklet[rows - 1]
        crossed = (were_on == context.tracklet[rows[:, ::-1]]) & (were_on != NOBODY)
        alarm = 5 * crossed.sum(axis=1) - 4 * distance[part] - log_odds(context.link_into[rows].min(axis=1))
        if swap := _swap(context, *rows[alarm.argmax()].tolist()):
            first, last = context.labels.frame[rows[[0, -1], 0]].tolist()
            doubts.append(replace(swap, meeting=(first, last)))
    return [doubt for doubt in doubts if doubt]


def _double(context: ReviewContext, together: Ints, distance: Floats) -> Doubt | None:
    a, b = context.labels.id[together[0]].tolist()
    seconds = len(together) * context.step_s
    if distance.mean() > 0.7 or seconds < 0.7 * context.seconds_together(a, b):
        return None
    shorter_s = min(context.seconds_of(a), context.seconds_of(b))
    views = np.nan_to_num(context.seen.views[together], nan=context.usual_views).mean(axis=0)
    tracked = np.isin(context.labels.frame[together[:, 0]], context.evidence.frames)
    features = {
        "distance": float(distance.mean()),
        "one on no step": float(((context.state[together] == NOBODY).any(axis=1) & tracked).mean()),
        "views": float(np.log((0.5 + views.min()) / (0.5 + context.usual_views))),
        "seconds": float(np.log(seconds)),
        "share of the shorter": min(seconds / shorter_s, 1),
    }
    metres = distance.mean() * context.scale
    reason = f"They stand {metres:.1f} m apart for {seconds:.1f} s, and are hardly ever elsewhere at once."
    ours, theirs = (breaks(context, rows, probable=True) for rows in together.T)
    shown = max(pieces(together, ours | theirs), key=len)
    subjects = context.labels[shown[:, 0]], context.labels[shown[:, 1]]
    frame, glaring = int(subjects[0].frame[len(shown) // 2]), distance.mean() < _ON_TOP_M and seconds >= 1
    return Doubt(Question.DOUBLE, subjects, frame, shorter_s, features, reason, None, frozenset((a, b)), glaring)


def _swap(context: ReviewContext, a: int, b: int) -> Doubt | None:
    """From the frame of these two rows on."""
    if a != _next(context, a - 1) or b != _next(context, b - 1):
        return None
    before, after = [context.before(row - 1, 2) for row in (a, b)], [context.after(row, 2) for row in (a, b)]
    leaving, arriving = (np.array([context.velocity(rows) for rows in side]) for side in (before, after))
    was, now = (np.array([np.median(context.tracklet[rows]) for rows in side]) for side in (before, after))
    rows, apart = np.r_[*before, *after], float(np.linalg.norm(context.xy[a] - context.xy[b]))
    straight, crossed = (np.linalg.norm(leaving - each, axis=1).sum() for each in (arriving, arriving[::-1]))
    near = np.r_[context.before(a, 0.5), context.before(b, 0.5), context.after(a, 0.5), context.after(b, 0.5)]
    tracker_crosses = float(((was == now[::-1]) & (was != NOBODY)).sum())
    features = {
        "distance": apart,
        "tracker's odds": float(log_odds(context.link_into[near].min())),
        "tracker crosses them": tracker_crosses,
        "smoother if crossed": float(np.clip(straight - crossed, -2, 2)),
        "turn": float(min(straight, 4)),
        "unseen": float((context.seen.views[near] < 1).mean()),
        "one view or none": float((context.seen.views[near] < 2).mean()),
        "crowding": float(np.exp(-context.seen.room_m[rows]).mean()),
    }
    time, people = float(context.time[a]) - context.step_s / 2, context.labels.id[[a, b]].tolist()
    earlier_s, later_s = (
        sum(context.seconds_of(each, *span) for each in people) for span in ((-np.inf, time), (time,))
    )
    reason = f"They come within {apart * context.scale:.1f} m of each other."
    if tracker_crosses:
        reason += " The tracker has them the other way round afterwards."
    elif crossed < straight:
        reason += " Swapped, both paths would be smoother."
    # At the meeting itself nobody can tell them apart, so it is left out of what is shown.
    shown = [each[: (2 * len(each) + 2) // 3][::-1] for each in before] + [each[len(each) // 3 :] for each in after]
    subjects = tuple(context.labels[beyond_the_event(context, each)] for each in shown)
    by_looks = float(context.alike(np.array([a, b, a, b]) - 1, np.array([b, a, a, b])) @ [1, 1, -1, -1] / 2)
    frame, stake_s = int(context.labels.frame[a]), min(earlier_s, later_s)
    return Doubt(Question.SWAP, subjects, frame, stake_s, features, reason, by_looks=by_looks)
