"""An annotator who knows the truth, and works only through the product's services. docs/figures.md has the rules."""

import math
import uuid
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from annotator.apps.accounts.services import local_user
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.services import Operation, apply_operation
from annotator.apps.review import services
from annotator.apps.review.contexts import stretch_of
from annotator.apps.review.selectors import queue_of
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Tracks
from annotator.formats import tracks_csv
from annotator.vision.metrics.clear import clear, matches
from annotator.vision.metrics.comparison import on_the_ground
from annotator.vision.metrics.identity import identified
from annotator.vision.metrics.mistakes import mistakes
from annotator.vision.review.oracle import Judge
from tests.editing import cuboid

WATCHED_PER_ACTION_S = 10
# As in the count of keyframes by hand.
KEYFRAME_TOLERANCE_M = 0.5


class Reached(Exception):
    pass


@dataclass
class Fix:
    changes: list
    # The errors that it should remove from each figure.
    mota: float
    idf1: float


class Annotator:
    def __init__(self, case, sequence, quality):
        self.case, self.sequence, self.quality = case, sequence, quality
        self.user, self.client, self.instants = local_user(), uuid.uuid4(), instants_of(sequence)
        self.truth = tracks_csv.read(case.folder / "truth.csv").tracks.in_frame_order()
        self.scored = self.instants[np.isin(self.instants.frame, self.truth.frame)]
        assert len(self.scored) == len(np.unique(self.truth.frame))
        self.actions, self.curve, self.answers, self.spent = 0, [], [], {"answers": 0, "watching": 0, "fixes": 0}

        self.corrections = 0

    def work(self, order=None):
        """`order` arranges the queue; without it there is no queue.

        With or without one, the whole case is watched: nobody can tell that the quality is reached without looking.
        """
        person_seconds = len(self.truth) * np.median(np.diff(self.scored.time))
        self.actions = self.spent["watching"] = math.ceil(person_seconds / WATCHED_PER_ACTION_S)
        try:
            self.spend("answers", 0)
            if order:
                self.answer_the_queue(order)
            self.fix_by_hand()
        except Reached:
            return self
        raise AssertionError(f"{self.case.name}: nothing is left to fix, at {self.curve[-1]}")

    def spend(self, on, actions):
        self.actions += actions
        self.spent[on] += actions
        rows = labels.tracks_at(labels.segments_of(self.sequence), self.instants, self.scored)
        self.found = rows[self.case.region.contains(rows.cuboids.position)]
        self.frames = on_the_ground(self.truth, self.found, self.scored.frame, 1.0)
        counts = clear(self.frames)
        self.mota = 100 * (1 - (counts.missed + counts.false + counts.switches) / counts.labels)
        self.idf1 = 200 * identified(self.frames) / (len(self.truth) + len(self.found))
        self.curve.append((self.actions, self.mota, self.idf1))
        # The case's own scorer has the last word. Ours, which is faster, says when to ask it.
        if min(self.mota, self.idf1) > self.quality - 0.1:
            self.score = self.case.score(self.found)
            if min(self.score["MOTA"], self.score["IDF1"]) >= self.quality:
                raise Reached

    def answer_the_queue(self, order):
        """As the page does: the next card is dealt before this one is answered."""
        stretch, hand = stretch_of(self.sequence), []
        assert stretch.next is None
        truth = self.truth_at(queue_of(self.sequence, stretch).context.instants)
        self.estimated_share_wrong = queue_of(self.sequence, stretch).share_wrong
        while True:
            held = [card.id for card in hand]
            queue, hand = services.deal(self.sequence, self.user, self.client, stretch, 2, held, order)
            if not hand:
                return
            card = hand.pop(0)
            verdict = {True: "yes", False: "no", None: "unsure"}[
                Judge(truth, queue.context.labels).answer(card.ranked.doubt)
            ]
            services.answer(
                self.sequence, self.user, id=uuid.uuid4(), client=self.client, card=card.id, verdict=verdict
            )
            self.answers.append((card.ranked, verdict))
            self.corrections += verdict == ("yes" if card.ranked.doubt.question.correcting_answer else "no")
            self.spend("answers", 1)

    def truth_at(self, instants):
        """Labels made once a second also tell where people are in between."""
        parts = []
        for number, track in self.truth.by_id():
            gaps = np.flatnonzero(np.diff(np.searchsorted(self.scored.frame, track.frame)) > 1) + 1
            for rows in np.split(np.arange(len(track)), gaps):
                at, stretch = instants.between(*track.frame[rows[[0, -1]]]), track[rows]
                cuboids = stretch.cuboids.interpolated(self.scored.times_of(stretch.frame), at.time)
                parts.append(Tracks(at.frame, np.full(len(at), number), cuboids, np.ones(len(at))))
        return Tracks.concatenate(parts)

    def fix_by_hand(self):
        """Whatever does the most for each action first."""
        tried = set()
        while fixes := [fix for fix in self.fixes() if repr(fix.changes) not in tried]:
            needed = self.mota < self.quality, self.idf1 < self.quality
            best = max(fixes, key=lambda fix: np.dot(needed, (fix.mota, fix.idf1)) / len(fix.changes))
            tried.add(repr(best.changes))
            people = dict(self.sequence.identities.values_list("number", "uuid")) | {"new": uuid.uuid4()}
            for change in best.changes:
                named = {key: people[change[key]] for key in ("identity", "other", "new_identity") if key in change}
                operation = Operation(uuid.uuid4(), self.client, labels.revision_of(self.sequence), change | named)
                apply_operation(author=self.user, sequence=self.sequence, operation=operation)
            self.spend("fixes", len(best.changes))

    def fixes(self):
        frames = self.scored.frame.tolist()
        matched = [
            (frame, *pair) for frame, pairs in zip(frames, matches(self.frames), strict=True) for pair in pairs.items()
        ]
        for mistake in mistakes(self.frames, self.scored.frame):
            if mistake.kind == "false":
                first, last = self.out_to_the_next_labelled(mistake.first, mistake.last)
                change = {"kind": "delete", "identity": mistake.track, "first": first, "last": last}
                yield Fix([change], mistake.frames, mistake.frames / 2)
            elif mistake.kind == "miss":
                yield Fix(self.filling(mistake, matched), mistake.frames, mistake.frames / 2)
        # A person who changes track is put back by a swap or a merge, and a track that changes person is split.
        for column in (1, 2):
            for _, rows in groupby(sorted(matched, key=itemgetter(column, 0)), itemgetter(column)):
                runs = [list(run) for _, run in groupby(rows, itemgetter(3 - column))]
                for before, after in pairwise(runs):
                    frame, old, new = after[0][0], before[0][2], after[0][2]
                    if column == 2:
                        change = {"kind": "split", "identity": old, "frame": frame, "new_identity": "new"}
                    else:
                        change = {"kind": "swap", "identity": old, "other": new, "frame": frame}
                    yield Fix([change], column == 1, min(len(before), len(after)) / column)

    def out_to_the_next_labelled(self, first, last):
        frames = np.r_[-1, self.scored.frame, self.instants.frame[-1] + 1]
        return int(frames[frames < first][-1]) + 1, int(frames[frames > last][0]) - 1

    def filling(self, miss, matched):
        """Keyframes for a missed stretch, on the track that has the person nearest before or after it."""
        rows = self.truth[
            (self.truth.id == miss.person) & (self.truth.frame >= miss.first) & (self.truth.frame <= miss.last)
        ]
        first, last = self.out_to_the_next_labelled(miss.first, miss.last)
        own = sorted(
            (min(abs(frame - first + 1), abs(frame - last - 1)), frame, track)
            for frame, person, track in matched
            if person == miss.person
        )
        track, beside, changes = "new", None, []
        if own:
            distance, frame, track = own[0]
            if distance == 0:
                beside = self.found[(self.found.id == track) & (self.found.frame == frame)]
            if np.isin(self.found.frame[self.found.id == track], rows.frame).any():
                changes.append({"kind": "delete", "identity": track, "first": first, "last": last})
                if beside is None:
                    track, changes = "new", []
        path = (rows if beside is None else Tracks.concatenate([rows, beside])).in_frame_order()
        keyframes = path[simplified(self.instants.times_of(path.frame), path.cuboids.position[:, :2])]
        placed = keyframes[np.isin(keyframes.frame, rows.frame)]
        for index, row in enumerate(range(len(placed))[:: -1 if beside is not None and beside.frame[0] > last else 1]):
            fields = {
                "identity": track,
                "frame": int(placed.frame[row]),
                "cuboid": cuboid(*placed.cuboids.position[row, :2].tolist()),
            }
            if track == "new" and not index:
                changes.append({"kind": "create", **fields})
            else:
                changes.append({"kind": "set_keyframe", **fields, "extend": bool(index) or beside is not None})
        return changes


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
