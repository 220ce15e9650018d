"""A simulated annotator who watches the tracks person by person, and fixes what they meet."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np

from annotator.data.tables import Tracks
from annotator.vision.metrics.clear import clear, matches
from annotator.vision.metrics.comparison import on_the_ground
from annotator.vision.metrics.identity import identified

QUALITY = 98
# The editor rests for the time of a jump before it plays a clip of the sweep.
PRICES_S = {"cards": 3, "keyframes": 3, "edits": 5, "watching": 0.5, "sweep": 0.5, "jumps": 0.3}
# As in the count of keyframes by hand.
KEYFRAME_TOLERANCE_M = 0.5


class Reached(Exception):
    pass


class Account:
    """What one arm has paid, and how good its labels are."""

    def __init__(self, case, instants):
        self.case, self.truth, self.spent, self.curve = case, case.truth.in_frame_order(), Counter(), []
        self.instants, self.scored = instants, instants[np.isin(instants.frame, self.truth.frame)]
        self.step_s = float(np.median(np.diff(self.scored.time)))

    @property
    def seconds(self):
        return round(sum(self.spent.values()))

    def pay(self, kind, count):
        self.spent[kind] += PRICES_S[kind] * count

    def track_at(self, cuboids):
        """The track that now has one of these cuboids, the first if it can."""
        for frame, position in zip(cuboids.frame, cuboids.cuboids.position, strict=True):
            same = (self.labels.frame == frame) & (self.labels.cuboids.position == position).all(axis=1)
            if same.any():
                return int(self.labels.id[same][0])
        return None

    def take(self, labels):
        """Raises Reached once they are good enough."""
        self.labels = labels[self.case.region.contains(labels.cuboids.position)]
        self.matched = None
        self.frames = on_the_ground(self.truth, self.labels, self.scored.frame, 1.0)
        counts = clear(self.frames)
        mota = 100 * (1 - (counts.missed + counts.false + counts.switches) / counts.labels)
        idf1 = 200 * identified(self.frames) / (len(self.truth) + len(self.labels))
        self.curve.append((self.seconds, round(mota, 1), round(idf1, 1)))
        # The case's own scorer has the last word. Ours, which is faster, says when to ask it.
        if min(mota, idf1) > QUALITY - 0.1:
            score = self.case.score(self.labels)
            if min(score["MOTA"], score["IDF1"]) >= QUALITY:
                raise Reached


def watch(account):
    """In order of the tracks' numbers. People who have no track at all come last."""
    finished = set()
    while len(left := np.setdiff1d(account.labels.id, list(finished))):
        finished.add(track := int(left[0]))
        own = [person for _, person, number in _matched(account) if number == track]
        _finish(account, track, own[0] if own else None)
    for person in np.setdiff1d(account.truth.id, [person for _, person, _ in _matched(account)]).tolist():
        _finish(account, account.labels.id.max(initial=0) + 1, person)


def sweep(account, clips):
    """Each clip is paid whole. An error that is met in it is followed to its end, and fixed as in `watch`."""
    times = account.instants.times_of
    for clip, place in clips:
        shown = range(clip.first, clip.last + 1)
        account.pay("sweep", float(np.ptp(times(np.array([clip.first, clip.last])))))
        account.pay("jumps", 1)
        # An earlier fix may have given the cuboid to another track.
        if (track := account.track_at(place)) is not None:
            own = [person for frame, person, number in _matched(account) if number == track and frame in shown]
            beside = [(abs(frame - clip.first), who) for frame, who, number in _matched(account) if number == track]
            _finish(account, track, own[0] if own else min(beside)[1] if beside else None, shown)


def _matched(account):
    if account.matched is None:
        pairs = zip(account.scored.frame.tolist(), matches(account.frames), strict=True)
        account.matched = [(frame, person, track) for frame, found in pairs for person, track in found.items()]
    return account.matched


def _edit(account, labels):
    account.pay("edits", 1)
    account.take(labels)


def _finish(account, track, person, shown=None):
    """Follows the person through the recording or the `shown` frames, until the track has them and nobody else."""
    path, reached, step_s = account.truth[account.truth.id == person], 0, account.step_s

    def is_met(frames):
        return shown is None or any(frame in shown for frame in frames)

    while reached < len(path):
        labels, holder = account.labels, {frame: number for frame, who, number in _matched(account) if who == person}
        other, frames = next(groupby(path.frame[reached:].tolist(), holder.get))
        stretch = path[reached : reached + len(list(frames))]
        reached += len(stretch)
        if not is_met(stretch.frame.tolist()):
            continue
        if other not in (track, None):
            # A swap from here on. With a track that has ended, it is a merge. In a clip, the track may be the later.
            is_earlier = shown is not None and holder.get(int(path.frame[min(reached, len(path) - 1)])) == track
            later, ids = labels.frame >= (path.frame[reached] if is_earlier else stretch.frame[0]), labels.id
            ids = np.where(later & (ids == track), other, np.where(later & (ids == other), track, ids))
            track = other if is_earlier else track
            _edit(account, replace(labels, id=ids))
        if shown is None or other is None:
            account.pay("watching", sum(frame not in (shown or ()) for frame in stretch.frame.tolist()) * step_s)
        if other is None:
            times, places = account.scored.times_of(stretch.frame), stretch.cuboids.position[:, :2]
            account.pay("keyframes", simplified(times, places).sum())
            kept = labels[(labels.id != track) | ~np.isin(labels.frame, stretch.frame)]
            account.take(Tracks.concatenate([kept, replace(stretch, id=np.full(len(stretch), track))]).in_frame_order())

    own = np.sort(account.labels.frame[account.labels.id == track])
    for extra, group in groupby(own.tolist(), lambda frame: frame not in path.frame):
        if extra and is_met(frames := list(group)):
            labels = account.labels
            part = (labels.id == track) & np.isin(labels.frame, frames)
            if any(number == track and frame in frames for frame, _, number in _matched(account)):
                _edit(account, replace(labels, id=np.where(part, labels.id.max() + 1, labels.id)))
            else:
                account.pay("watching", min(sum(frame not in (shown or ()) for frame in frames) * step_s, 2))
                _edit(account, labels[~part])


def simplified(times, points):
    """Douglas-Peucker, as a mask."""
    kept = np.zeros(len(times), bool)
    kept[[0, -1]] = True
    while True:
        line = np.column_stack([np.interp(times, times[kept], axis[kept]) for axis in points.T])
        error = np.linalg.norm(line - points, axis=1)
        if error.max() <= KEYFRAME_TOLERANCE_M:
            return kept
        kept[error.argmax()] = True
