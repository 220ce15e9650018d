"""Runs with chosen mistakes, and a reviewer who works through the API."""

import uuid
from dataclasses import replace

import numpy as np

from annotator.apps.accounts.labelling import object_classes
from annotator.apps.accounts.services import local_user
from annotator.apps.runs.models import Run
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences.selectors import current_calibration, instants_of
from annotator.data.tables import Tracks
from annotator.vision.review.evidence import Evidence
from calibration.cuboid import Cuboids


def walk(number, first, last, start, end=None, score=0.999):
    """In a straight line, from one (x, y) to another."""
    frames = np.arange(first, last + 1)
    position = np.linspace([*start, 0], [*(end or start), 0], len(frames))
    cuboids = Cuboids(position, np.tile([0.5, 0.5, 1.75], (len(frames), 1)), np.zeros(len(frames)))
    return Tracks(frames, np.full(len(frames), number), cuboids, np.full(len(frames), score))


def as_id(number, tracks):
    return replace(tracks, id=np.full(len(tracks), number))


def stage_run(sequence, proposed, believed=None, step=1, within=slice(None), weak_links=None):
    """Publishes `proposed`, with `believed` as what the tracker saw, by all four cameras.

    `weak_links` gives the probability of the link into a tracklet's frame, by both.
    """
    instants, proposed = instants_of(sequence)[within][::step], Tracks.concatenate(proposed)
    steps = proposed if believed is None else Tracks.concatenate(believed)
    proposed, steps = (rows[np.isin(rows.frame, instants.frame)] for rows in (proposed, steps))
    steps = steps[np.lexsort((steps.frame, steps.id))]
    boxes = sequence.detection_sets.get_or_create(name="staged", imported=True)[0]
    run = Run(sequence=sequence, calibration=current_calibration(sequence), detection_set=boxes, rate=4)
    run.first, run.last = instants.frame[[0, -1]].tolist()
    views, weak = np.full(len(steps), 4), weak_links or {}
    into = np.array([np.argmax((steps.id == number) & (steps.frame == frame)) for number, frame in weak], np.int64)
    links = np.c_[into - 1, into], np.array([*weak.values()], float)
    Evidence(instants.frame, steps, views, views.astype(float), *links).save(run.evidence)
    classes = object_classes(sequence.project)
    publish(sequence, local_user(), proposed, instants, run.calibration.version, lambda _: run.save(), classes)


class Reviewer:
    def __init__(self, editor):
        self.editor = editor

    def hand(self, count=5, **fields):
        response = self.editor.post("cards/", {"client": self.editor.client, "count": count, **fields})
        assert response.status_code == 200, response.content
        return response.json()

    def card(self, kind):
        return next(card for card in self.hand()["cards"] if card["kind"] == kind)

    def attempt(self, card, verdict, operation=None, person=None, **fault):
        body = {"id": operation or str(uuid.uuid4()), "client": self.editor.client, "card": card["id"]}
        body |= {"person": person} if person else {}
        return self.editor.post("answers/", body | {"verdict": verdict} | ({"fault": fault} if fault else {}))

    def answer(self, card, verdict, **fault):
        response = self.attempt(card, verdict, **fault)
        assert response.status_code == 200, response.content
        return response.json()
