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
PRICES_S = {"cards": 3, "keyframes": 3, "edits": 5, "watching": 0.5}
# As in the count of keyframes by hand.
KEYFRAME_TOLERANCE_M = 0.5


class Reached(Exception):
    pass


class Account:
    """What one arm has paid, and how good its labels are."""

    def __init__(self, case, instants):
        self.case, self.truth, self.spent, self.curve = case, case.truth.in_frame_order(), Counter(), []
        self.scored = instants[np.isin(instants.frame, self.truth.frame)]

    @property
    def seconds(self):
        return round(sum(self.spent.values()))

    def pay(self, kind, count):
        self.spent[kind] += PRICES_S[kind] * count

    def take(self, labels):
        """Raises Reached once they are good enough."""
        self.labels = labels[self.case.region.contains(labels.cuboids.position)]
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
    step_s, finished = float(np.median(np.diff(account.scored.time))), set()
    while len(left := np.setdiff1d(account.labels.id, list(finished))):
        finished.add(track := int(left[0]))
        own = [person for _, person, number in _matched(account) if number == track]
        if own:
            _finish(account, track, own[0], step_s)
        else:
            account.pay("watching", min((account.labels.id == track).sum() * step_s, 2))
            _edit(account, account.labels[account.labels.id != track])
    for person in np.setdiff1d(account.truth.id, [person for _, person, _ in _matched(account)]).tolist():
        _finish(account, account.labels.id.max(initial=0) + 1, person, step_s)


def _matched(account):
    pairs = zip(account.scored.frame.tolist(), matches(account.frames), strict=True)
    return [(frame, person, track) for frame, found in pairs for person, track in found.items()]


def _edit(account, labels):
    account.pay("edits", 1)
    account.take(labels)


def _finish(account, track, person, step_s):
    """Follows the person through the recording, until the track has them and nobody else."""
    path, reached = account.truth[account.truth.id == person], 0
    while reached < len(path):
        labels, holder = account.labels, {frame: number for frame, who, number in _matched(account) if who == person}
        other, frames = next(groupby(path.frame[reached:].tolist(), holder.get))
        stretch = path[reached : reached + len(list(frames))]
        if other not in (track, None):
            # A swap from here on. With a track that has ended, it is a merge.
            later, ids = labels.frame >= stretch.frame[0], labels.id
            ids = np.where(later & (ids == track), other, np.where(later & (ids == other), track, ids))
            _edit(account, replace(labels, id=ids))
        account.pay("watching", len(stretch) * step_s)
        if other is None:
            times, places = account.scored.times_of(stretch.frame), stretch.cuboids.position[:, :2]
            account.pay("keyframes", simplified(times, places).sum())
            kept = labels[(labels.id != track) | ~np.isin(labels.frame, stretch.frame)]
            account.take(Tracks.concatenate([kept, replace(stretch, id=np.full(len(stretch), track))]).in_frame_order())
        reached += len(stretch)

    own = np.sort(account.labels.frame[account.labels.id == track])
    for extra, group in groupby(own.tolist(), lambda frame: frame not in path.frame):
        if extra:
            labels, frames = account.labels, list(group)
            part = (labels.id == track) & np.isin(labels.frame, frames)
            if any(number == track and frame in frames for frame, _, number in _matched(account)):
                _edit(account, replace(labels, id=np.where(part, labels.id.max() + 1, labels.id)))
            else:
                account.pay("watching", min(len(frames) * step_s, 2))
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
