"""Doubts about who is there: false tracks and ends, people left out, and tracks that stop too soon."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.pairing import NOBODY
from annotator.vision.review.context import Board, Seen
from annotator.vision.review.doubts import Doubt, Question, log_odds
from annotator.vision.review.support import support
from calibration.arrays import Bools, Ints
from calibration.cuboid import PERSON_SIZE

# The lengths at which an end is questioned or carried on. No card asks about more than its clip can show.
_END_LENGTHS_S = (0, 1, 2.5, 5)
_LONGEST_MISSING_S = 20
_CONTEXT_S = 1.5


def false_stretches(board: Board) -> Iterator[Doubt]:
    for run in board.runs:
        yield from board.remembered(board.mark(run[0]), _false_stretches_of, run)


def _false_stretches_of(board: Board, run: Ints) -> list[Doubt]:
    whole = board.seen[run]
    if np.isnan(whole.views).all():
        return []
    open_ends = [row for row in run[[0, -1]].tolist() if not board.is_cut_off(row)]
    inland = {"ends inland": float(sum(board.to_edge(board.xy[row]) > 1 for row in open_ends))}
    doubts = [_doubt(board, Question.REAL, whole, inland)]
    for end, inwards in ((run[0], run), (run[-1], run[::-1])):
        for count in {board.count(seconds) for seconds in _END_LENGTHS_S}:
            part, rest = np.sort(inwards[:count]), np.sort(inwards[count : count + board.count(_CONTEXT_S) + 1])
            if 3 * count <= 2 * len(run) and not np.isnan(board.seen.views[part]).all():
                features = _against(board, board.seen[part], rest) | _of_end(board, end, end == run[-1])
                features["link"] = float(log_odds(board.link_into[np.r_[part, rest]].min()))
                doubt = _doubt(board, Question.TRIM, board.seen[part], features)
                doubts.append(replace(doubt, context=board.labels[rest], group=(Question.TRIM, board.mark(end))))
    return doubts


def missing_stretches(board: Board) -> Iterator[Doubt]:
    loose, instant = board.loose, board.instants_of(board.loose.rows).tolist()
    runs = board.unbroken(loose.rows)
    starting_at: dict[tuple[int, int], list[Ints]] = defaultdict(list)
    for run in runs:
        starting_at[instant[run[0]], 1].append(run)
        starting_at[instant[run[-1]], -1].append(run[::-1])

    continuing = np.zeros(len(loose), bool)
    for number, run in enumerate(board.runs):
        for end, direction in ((int(run[0]), -1), (int(run[-1]), 1)):
            place, room = (board.mark(end), direction), _room(board, number, end, direction)
            ahead = board.remembered(place, _straight_on, end, direction)[:room]
            if not len(ahead):
                continue
            onward = _likeliest(board, end, ahead, starting_at[int(board.instant[end]) + direction, direction])
            if onward is not None:
                continuing[onward[: board.count(_END_LENGTHS_S[-1])]] = True
                way = loose[onward[:room]]
                yield from board.remembered((place, way.fingerprint), _going_on, end, direction, way)
            elif len(ahead := ahead[np.logical_and.accumulate(_is_possible(board, ahead))]):
                yield from board.remembered((place, len(ahead)), _going_on_unseen, end, direction, ahead)

    tracked = set(board.tracklet.tolist())
    for run in (whole[~continuing[whole]] for whole in runs):
        # One weak box at one instant is most of what a detector gets wrong, and nothing that a person could judge.
        if loose.probability[run].sum() > 0.5:
            stretch, known = loose[run], loose.rows.id[run[0]] in tracked
            yield from board.remembered((stretch.fingerprint, known), _missing, stretch, known)


def _missing(board: Board, stretch: Seen, on_a_labelled_tracklet: bool) -> list[Doubt]:
    parts = np.array_split(np.arange(len(stretch)), -(-len(stretch) // board.count(_LONGEST_MISSING_S)))
    features = {"same tracklet": float(on_a_labelled_tracklet)}
    return [_doubt(board, Question.MISSING, stretch[part], features) for part in parts]


def _going_on(board: Board, end: int, direction: int, way: Seen) -> list[Doubt]:
    """`way` leads away from a track's end."""
    own, doubts = _leading_to(board, end, direction), []
    for count in {min(board.count(seconds), len(way)) for seconds in _END_LENGTHS_S}:
        part = way[:count][::direction]
        features = _against(board, part, own) | _of_end(board, end, direction > 0)
        features["same tracklet"] = float(part.rows.id[0] == board.tracklet[end] != NOBODY)
        features["leaves sight"] = float(count == len(way) and part.rows.id[0] != NOBODY)
        doubt = _doubt(board, Question.GOES_ON, part, features)
        doubts.append(replace(doubt, context=board.labels[own], group=(Question.GOES_ON, board.mark(end), direction)))
    return doubts


def _going_on_unseen(board: Board, end: int, direction: int, ahead: Tracks) -> list[Doubt]:
    near = board.detections[slice(*np.searchsorted(board.detections.frame, [ahead.frame.min(), ahead.frame.max() + 1]))]
    views, coverage = support(board.cameras, ahead, near)
    way = Seen(ahead, np.full(len(ahead), np.nan), views.astype(float), coverage, board.to_nearest(ahead))
    return _going_on(board, end, direction, way[np.logical_and.accumulate(coverage > 0)]) if coverage[0] else []


def _leading_to(board: Board, end: int, direction: int) -> Ints:
    return board.before(end, 1) if direction > 0 else board.after(end, 1)


def _room(board: Board, run: int, end: int, direction: int) -> int:
    """How many instants are free between a run's end and the same person's next run that way."""
    beyond = end + direction
    if 0 <= run + direction < len(board.runs) and board.labels.id[beyond] == board.labels.id[end]:
        return abs(int(board.instant[beyond] - board.instant[end])) - 1
    return len(board.instants)


def _straight_on(board: Board, end: int, direction: int) -> Tracks:
    """The next second from a track's end, nearest first, if they kept their pace."""
    instants = board.instant[end] + direction * np.arange(1, board.count(1) + 1)
    instants = instants[(instants >= 0) & (instants < len(board.instants))]
    rows = board.labels[np.full(len(instants), end)]
    moved = (board.instants.time[instants] - board.time[end])[:, None] * board.velocity(
        _leading_to(board, end, direction)
    )
    cuboids = replace(rows.cuboids, position=board.ground.carried(rows.cuboids.position, board.xy[end] + moved))
    return Tracks(board.instants.frame[instants], np.full(len(rows), NOBODY), cuboids, np.full(len(rows), 0.5))


def _likeliest(board: Board, end: int, ahead: Tracks, options: list[Ints]) -> Ints | None:
    """Of the loose runs that begin at the next instant, the one that takes up where a track ends."""
    if not options:
        return None
    steps, firsts = board.loose.rows, [run[0] for run in options]
    miss = np.linalg.norm(steps.cuboids.position[firsts] - ahead.cuboids.position[0], axis=1)
    miss -= steps.id[firsts] == board.tracklet[end]
    return options[int(miss.argmin())] if miss.min() < 0.6 + board.step_s else None


def _is_possible(board: Board, ahead: Tracks) -> Bools:
    possible = (board.to_edge(ahead.cuboids.position[:, :2]) > 0) & np.isin(ahead.frame, board.evidence.frames)
    return np.asarray(possible & board.is_open(ahead) if possible[0] else possible)


def _of_end(board: Board, end: int, is_last: bool) -> dict[str, float]:
    return {
        "is last": float(is_last),
        "end at edge": float(np.exp(-np.maximum(board.to_edge(board.xy[end]), 0) / 0.5)),
        "end cut off": float(board.is_cut_off(end)),
    }


def _against(board: Board, stretch: Seen, beside: Ints) -> dict[str, float]:
    """How a stretch compares with the part of the track next to it."""
    theirs = board.seen[beside]
    return {
        "views against track": float(np.log((0.5 + _mean(stretch.views)) / (0.5 + _mean(theirs.views)))),
        "odds of track": _mean(log_odds(theirs.probability)),
        "seconds of track": float(np.log(board.seconds_of(int(board.labels.id[beside[0]])))),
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


def _doubt(board: Board, question: Question, stretch: Seen, more: dict[str, float]) -> Doubt:
    rows, labelled = stretch.rows, not question.correcting_answer
    xy, seconds = rows.cuboids.position[:, :2], len(rows) * board.step_s
    views, coverage, edge_m = _mean(stretch.views), _mean(stretch.coverage), board.to_edge(xy)
    crowding = float(np.exp(-stretch.room_m / 0.5).mean())
    untracked = float((np.isnan(stretch.probability) & np.isin(rows.frame, board.evidence.frames)).mean())
    features = more | {
        "odds": _mean(log_odds(stretch.probability)),
        "untracked": untracked,
        "views": float(np.log((0.5 + views) / (0.5 + board.usual_views))),
        "share of views": (0.5 + views) / (0.5 + max(coverage, views)),
        "one view or none": float((stretch.views < 2).mean()),
        "no view": float((stretch.views < 1).mean()),
        "at edge": float(np.exp(-np.maximum(edge_m, 0) / 0.25).mean()),
        "near edge": float(np.exp(-np.maximum(edge_m, 0)).mean()),
        "crowding": crowding,
        "seconds": float(np.log(seconds)),
        "travel": float(np.log(0.3 + np.linalg.norm(np.ptp(xy, axis=0)))),
        "odd height": float(min(abs(np.median(rows.cuboids.size[:, 2]) - PERSON_SIZE[2]), 0.5)),
    }
    reason = _seen_by(views, coverage)
    if untracked > 0.5:
        reason += " The tracker finds nobody here." if labelled else " The path is a guess from the last steps."
    elif edge_m.mean() < 0.5:
        reason += " It is at the edge of the labelled region."
    elif not labelled:
        reason += " No track explains these boxes."
    if not labelled:
        rows = replace(rows, id=np.full(len(rows), NOBODY))
    glaring = labelled and features["no view"] > 0.8 and coverage >= 1 and seconds >= 1
    return Doubt(question, (rows,), int(rows.frame[len(rows) // 2]), seconds, features, reason, glaring=glaring)
