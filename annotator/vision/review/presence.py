"""Doubts about who is there: false tracks and ends, people left out, and tracks that stop too soon."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annotator.data.classes import PERSON_SIZE
from annotator.data.tables import Tracks
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import INSIDE_M, ReviewContext, Seen
from annotator.vision.review.continuity import breaks, loose_pieces, one_person, pieces
from annotator.vision.review.doubts import Doubt, Question, log_odds
from annotator.vision.review.support import support
from calibration.arrays import Bools, Ints

# The lengths at which an end is questioned or carried on. No card asks about more than its clip can show.
_END_LENGTHS_S = (0, 1, 2.5, 5)
_LONGEST_MISSING_S = 20
_CONTEXT_S = 1.5


def false_stretches(context: ReviewContext) -> Iterator[Doubt]:
    for run in context.runs:
        yield from context.remembered(context.mark(run[0]), _false_stretches_of, run)


def _false_stretches_of(context: ReviewContext, run: Ints) -> list[Doubt]:
    whole = context.seen[run]
    if np.isnan(whole.views).all():
        return []
    open_ends = [row for row in run[[0, -1]].tolist() if not context.is_cut_off(row)]
    inland = {"ends inland": float(sum(context.to_edge(context.labels.cuboids.position[row]) > 1 for row in open_ends))}
    doubts, of_whole = [], _doubt(context, Question.REAL, whole, inland).features
    for part in pieces(run, breaks(context, run, probable=True)):
        if not np.isnan(context.seen.views[part]).all():
            doubt = _doubt(context, Question.REAL, context.seen[part], inland)
            # That a track is short speaks against it, but not that it is asked about in parts.
            length = {name: of_whole[name] for name in ("seconds", "travel")}
            doubts.append(replace(doubt, features={**doubt.features, **length}))
    for end, inwards in ((run[0], run), (run[-1], run[::-1])):
        unmixed = len(one_person(context, inwards))
        for count in {min(context.count(seconds), unmixed) for seconds in _END_LENGTHS_S}:
            part, rest = np.sort(inwards[:count]), np.sort(inwards[count : count + context.count(_CONTEXT_S) + 1])
            if 3 * count <= 2 * len(run) and not np.isnan(context.seen.views[part]).all():
                features = _against(context, context.seen[part], rest) | _of_end(context, end, end == run[-1])
                features["link"] = float(log_odds(context.link_into[np.r_[part, rest]].min()))
                doubt = _doubt(context, Question.TRIM, context.seen[part], features)
                beside = context.labels[one_person(context, rest[::-1] if end == run[-1] else rest)]
                doubts.append(replace(doubt, context=beside, group=(Question.TRIM, context.mark(end))))
    return doubts


def missing_stretches(context: ReviewContext) -> Iterator[Doubt]:
    loose, instant = context.loose, context.instants_of(context.loose.rows).tolist()
    runs = loose_pieces(context)
    starting_at: dict[tuple[int, int], list[Ints]] = defaultdict(list)
    for run in runs:
        starting_at[instant[run[0]], 1].append(run)
        starting_at[instant[run[-1]], -1].append(run[::-1])

    continuing = np.zeros(len(loose), bool)
    for number, run in enumerate(context.runs):
        for end, direction in ((int(run[0]), -1), (int(run[-1]), 1)):
            place, room = (context.mark(end), direction), _room(context, number, end, direction)
            ahead = context.remembered(place, _straight_on, end, direction)[:room]
            if not len(ahead):
                continue
            onward = _likeliest(context, end, ahead, starting_at[int(context.instant[end]) + direction, direction])
            if onward is not None:
                continuing[onward[: context.count(_END_LENGTHS_S[-1])]] = True
                way = loose[onward[:room]]
                yield from context.remembered((place, way.fingerprint), _going_on, end, direction, way)
            elif len(ahead := ahead[np.logical_and.accumulate(_is_possible(context, ahead))]):
                yield from context.remembered((place, len(ahead)), _going_on_unseen, end, direction, ahead)

    tracked, inside_m = set(context.tracklet.tolist()), context.to_edge(loose.rows.cuboids.position[:, :2])
    for run in (whole[~continuing[whole]] for whole in runs):
        # One weak box at one frame is most of what a detector gets wrong, and nothing that a person could judge.
        # Somebody who stays just outside the region, such as a spectator, is not missing from it.
        if loose.probability[run].sum() > 0.5 and np.median(inside_m[run]) > INSIDE_M:
            stretch, known = loose[run], loose.rows.id[run[0]] in tracked
            yield from context.remembered((stretch.fingerprint, known), _missing, stretch, known)


def _missing(context: ReviewContext, stretch: Seen, on_a_labelled_tracklet: bool) -> list[Doubt]:
    parts = np.array_split(np.arange(len(stretch)), -(-len(stretch) // context.count(_LONGEST_MISSING_S)))
    features = {"same tracklet": float(on_a_labelled_tracklet)}
    return [_doubt(context, Question.MISSING, stretch[part], features) for part in parts]


def _going_on(context: ReviewContext, end: int, direction: int, way: Seen) -> list[Doubt]:
    """`way` leads away from a track's end."""
    own, doubts = _leading_to(context, end, direction), []
    group, beside = (Question.GOES_ON, context.mark(end), direction), one_person(context, own[::-direction])
    for count in {min(context.count(seconds), len(way)) for seconds in _END_LENGTHS_S}:
        part = way[:count][::direction]
        features = _against(context, part, own) | _of_end(context, end, direction > 0)
        features["same tracklet"] = float(part.rows.id[0] == context.tracklet[end] != NOBODY)
        features["leaves sight"] = float(count == len(way) and part.rows.id[0] != NOBODY)
        doubt = _doubt(context, Question.GOES_ON, part, features)
        doubts.append(replace(doubt, context=context.labels[beside], group=group))
    return doubts


def _going_on_unseen(context: ReviewContext, end: int, direction: int, ahead: Tracks) -> list[Doubt]:
    near = context.detections.between(ahead.frame.min(), ahead.frame.max())
    views, coverage = support(context.cameras, ahead, near)
    unknown, link = np.full(len(ahead), np.nan), np.ones(len(ahead))
    way = Seen(ahead, unknown, views.astype(float), coverage, context.to_nearest(ahead), link)
    return _going_on(context, end, direction, way[np.logical_and.accumulate(coverage > 0)]) if coverage[0] else []


def _leading_to(context: ReviewContext, end: int, direction: int) -> Ints:
    return context.before(end, 1) if direction > 0 else context.after(end, 1)


def _room(context: ReviewContext, run: int, end: int, direction: int) -> int:
    """How many frames are free between a run's end and the same person's next run that way."""
    beyond = end + direction
    if 0 <= run + direction < len(context.runs) and context.labels.id[beyond] == context.labels.id[end]:
        return abs(int(context.instant[beyond] - context.instant[end])) - 1
    return len(context.instants)


def _straight_on(context: ReviewContext, end: int, direction: int) -> Tracks:
    """The next second from a track's end, nearest first, if they kept their pace."""
    instants = context.instant[end] + direction * np.arange(1, context.count(1) + 1)
    instants = instants[(instants >= 0) & (instants < len(context.instants))]
    rows = context.labels[np.full(len(instants), end)]
    velocity = context.velocity(_leading_to(context, end, direction))
    moved = (context.instants.time[instants] - context.time[end])[:, None] * velocity
    position = context.ground.carried(rows.cuboids.position, (context.xy[end] + moved) * context.scale)
    frames, cuboids = context.instants.frame[instants], replace(rows.cuboids, position=position)
    return Tracks(frames, np.full(len(rows), NOBODY), cuboids, np.full(len(rows), 0.5), rows.class_name)


def _likeliest(context: ReviewContext, end: int, ahead: Tracks, options: list[Ints]) -> Ints | None:
    """Of the loose runs that begin at the next frame, the one that takes up where a track ends."""
    if not options:
        return None
    states, firsts = context.loose.rows, [run[0] for run in options]
    miss = np.linalg.norm(states.cuboids.position[firsts] - ahead.cuboids.position[0], axis=1) / context.scale
    miss -= states.id[firsts] == context.tracklet[end]
    return options[int(miss.argmin())] if miss.min() < 0.6 + context.step_s else None


def _is_possible(context: ReviewContext, ahead: Tracks) -> Bools:
    possible = (context.to_edge(ahead.cuboids.position[:, :2]) > 0) & np.isin(ahead.frame, context.evidence.frames)
    return np.asarray(possible & context.is_open(ahead) if possible[0] else possible)


def _of_end(context: ReviewContext, end: int, is_last: bool) -> dict[str, float]:
    return {
        "is last": float(is_last),
        "end at edge": float(np.exp(-np.maximum(context.to_edge(context.labels.cuboids.position[end]), 0) / 0.5)),
        "end cut off": float(context.is_cut_off(end)),
    }


def _against(context: ReviewContext, stretch: Seen, beside: Ints) -> dict[str, float]:
    """How a stretch compares with the part of the track next to it."""
    theirs = context.seen[beside]
    return {
        "views against track": float(np.log((0.5 + _mean(stretch.views)) / (0.5 + _mean(theirs.views)))),
        "odds of track": _mean(log_odds(theirs.probability)),
        "seconds of track": float(np.log(context.seconds_of(int(context.labels.id[beside[0]])))),
    }


def _mean(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else 0.0


def _seen_by(views: float, coverage: float) -> str:
    """Both are means over a stretch."""
    seeing, covering = round(views), max(round(coverage), round(views))
    if not covering:
        return "No camera has the place in full view."
    cameras = "the one camera that covers" if covering == 1 else f"the {covering} cameras that cover"
    if not seeing:
        return f"{'Seldom' if views else 'Never'} seen by {cameras} the place."
    return f"Seen by {'' if covering == 1 else f'about {seeing} of '}{cameras} the place."


def _doubt(context: ReviewContext, question: Question, stretch: Seen, more: dict[str, float]) -> Doubt:
    rows, labelled = stretch.rows, not question.correcting_answer
    xy, seconds = rows.cuboids.position[:, :2], len(rows) * context.step_s
    views, coverage, edge_m = _mean(stretch.views), _mean(stretch.coverage), context.to_edge(xy)
    crowding = float(np.exp(-stretch.room_m / 0.5).mean())
    untracked = float((np.isnan(stretch.probability) & np.isin(rows.frame, context.evidence.frames)).mean())
    usual = PERSON_SIZE if context.group.is_people else context.group.class_named(rows.class_name[0]).size
    features = more | {
        "odds": _mean(log_odds(stretch.probability)),
        "untracked": untracked,
        "views": float(np.log((0.5 + views) / (0.5 + context.usual_views))),
        "share of views": (0.5 + views) / (0.5 + max(coverage, views)),
        "one view or none": float((stretch.views < 2).mean()),
        "no view": float((stretch.views < 1).mean()),
        "at edge": float(np.exp(-np.maximum(edge_m, 0) / 0.25).mean()),
        "near edge": float(np.exp(-np.maximum(edge_m, 0)).mean()),
        "crowding": crowding,
        "seconds": float(np.log(seconds)),
        "travel": float(np.log(0.3 + np.linalg.norm(np.ptp(xy, axis=0)) / context.scale)),
        "odd height": float(min(abs(np.median(rows.cuboids.size[:, 2]) - usual[2]) / context.scale, 0.5)),
    }
    reason = _seen_by(views, coverage)
    if untracked > 0.5:
        nobody = context.group.words.nobody
        reason += f" The tracker finds {nobody} here." if labelled else " The path is a guess from the last steps."
    elif edge_m.mean() < 0.5:
        reason += " It is at the edge of the labelled region."
    elif not labelled:
        reason += " No track explains these boxes."
    if not labelled:
        rows = replace(rows, id=np.full(len(rows), NOBODY))
    glaring = labelled and features["no view"] > 0.8 and coverage >= 1 and seconds >= 1
    return Doubt(question, (rows,), int(rows.frame[len(rows) // 2]), seconds, features, reason, glaring=glaring)
