"""Answers to review cards, from a case's labels. It shares no code with the oracle that trains the ranking."""

from collections import Counter

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

RADIUS_M = 1.0
YES, NO = {"verdict": "yes"}, {"verdict": "no"}


def nobody_on(side):
    return {"verdict": "neither", "fault": {"kind": "nobody", "side": side}}


class Judge:
    def __init__(self, truth, labels):
        """Both have a row at each frame that the queue looks at. A person is labelled by at most one cuboid."""
        self.truth, self.labelled, self.person_under = truth, np.zeros(len(truth), bool), {}
        for frame in np.intersect1d(truth.frame, labels.frame):
            people, rows = np.flatnonzero(truth.frame == frame), np.flatnonzero(labels.frame == frame)
            metres = cdist(truth.cuboids.position[people, :2], labels.cuboids.position[rows, :2])
            # Squared, so that two who walk side by side are told apart even if both cuboids lie off to one side.
            for person, row in zip(*linear_sum_assignment(np.where(metres <= RADIUS_M, metres**2, 100)), strict=True):
                if metres[person, row] <= RADIUS_M:
                    self.labelled[people[person]] = True
                    self.person_under[labels.id[rows[row]], frame] = int(truth.id[people[person]])

    def nearness(self, stretch, among=slice(None)):
        """For each person, the stretch's mean nearness to them: 1 on them, a half at the radius, and 0 beyond it."""
        truth = self.truth[among]
        truth = truth[np.isin(truth.frame, stretch.frame)]
        offset = truth.cuboids.position - stretch.cuboids.position[np.searchsorted(stretch.frame, truth.frame)]
        metres = np.hypot(offset[:, 0], offset[:, 1])
        return np.bincount(truth.id, (metres <= RADIUS_M) * (1 - metres / 2), self.truth.id.max() + 1) / len(stretch)

    def under(self, stretch):
        keys = ((stretch.id[0], frame) for frame in stretch.frame)
        return Counter(self.person_under[key] for key in keys if key in self.person_under)

    def who(self, stretch):
        if under := self.under(stretch):
            return under.most_common(1)[0][0]
        nearness = self.nearness(stretch)
        return int(nearness.argmax()) if nearness.max() > 0.15 else None

    def is_real(self, stretch):
        return np.mean([(stretch.id[0], frame) in self.person_under for frame in stretch.frame]) >= 0.5

    def is_missing(self, stretch, among=True):
        truth = self.truth[~self.labelled & among]
        near = [
            np.hypot(*(truth.cuboids.position[truth.frame == frame] - place)[:, :2].T).min(initial=9) <= RADIUS_M
            for frame, place in zip(stretch.frame, stretch.cuboids.position, strict=True)
        ]
        return np.mean(near) > 0.5

    def answer(self, doubt, choices):
        """The fields of the answer. `choices` are the stretches that a `who` card offers, with their places."""
        question, (stretch, *_) = doubt.question, doubt.subjects
        who = [self.who(each) for each in doubt.subjects]
        if question in ("real", "trim"):
            agrees = self.is_real(stretch)
        elif question == "missing":
            agrees = self.is_missing(stretch)
        elif question == "goes_on":
            agrees = self.is_missing(stretch, self.truth.id == self.who(doubt.context))
        elif question == "fit":
            agrees = self.nearness(stretch).max() >= self.nearness(doubt.context).max()
        elif None in who:
            return nobody_on(who.index(None) % 2)
        elif question == "who":
            shown = [self.who(rows) for rows, _ in choices]
            if who[0] in shown[1:] and who[0] != shown[0]:
                return NO | {"person": choices[shown.index(who[0])][1]}
            if shown[0] is None:
                return {"verdict": "unsure"}
            agrees = who[0] == shown[0]
        elif question == "swap":
            a, b, c, d = who
            agrees = (a == d) + (b == c) > (a == c) + (b == d)
        elif question == "double":
            agrees = not all(map(self.is_real, doubt.subjects))
        else:
            agrees = who[0] == who[1]
        return YES if agrees else NO
