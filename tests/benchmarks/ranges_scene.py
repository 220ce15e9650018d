"""The sequences of `make bench-ranges`. These functions run inside `annotator shell`."""

import json
from dataclasses import replace

import numpy as np

from annotator.apps.accounts.services import local_user
from annotator.apps.runs.models import Run
from annotator.apps.runs.outputs import output_at, save_output
from annotator.apps.runs.publishing import publish
from annotator.apps.sequences.selectors import current_calibration, instants_of, sequence_named
from annotator.apps.sequences.services import staged_detections
from annotator.data.tables import Tracks
from annotator.formats import tracks_csv
from annotator.vision.review.evidence import Evidence
from tests.benchmarks.ranges import CASE, FRAMES

# Follow looks 2 s past the last frame in which it found somebody.
MARGIN_FRAMES = 30


def repeated(rows, repeats):
    """Each repeat has its own people."""
    copies = [replace(rows, frame=rows.frame + FRAMES * turn) for turn in range(repeats)]
    if isinstance(rows, Tracks):
        copies = [replace(each, id=each.id + (rows.id.max() + 1) * turn) for turn, each in enumerate(copies)]
    return rows.concatenate(copies)


def write_truth(path, repeats):
    tracks_csv.write_tracks(path, repeated(tracks_csv.read(CASE / "truth.csv").tracks, repeats))


def repeat_run(repeats):
    """Gives the other sequences the boxes, the output and the evidence of the sequence `tracked`, repeated."""
    tracked = sequence_named("tracked")
    once, instants = tracked.runs.get(), instants_of(tracked)
    boxes, output = repeated(once.detection_set.store.read(), repeats), repeated(output_at(once, instants), repeats)
    evidence = Evidence.read(once.evidence, instants.frame)
    evidence = Evidence.concatenate(
        [
            replace(
                evidence, frames=evidence.frames + by, states=replace(evidence.states, frame=evidence.states.frame + by)
            )
            for by in range(0, FRAMES * repeats, FRAMES)
        ]
    )
    for sequence in map(sequence_named, ("proposed", "labelled", "empty")):
        with staged_detections(sequence.key, boxes) as store:
            run = Run(
                sequence=sequence, calibration=current_calibration(sequence), detection_set=store(sequence, "boxes")
            )
        run.first, run.last, run.rate = *evidence.frames[[0, -1]].tolist(), once.rate
        save_output(run, output, evidence.frames)
        evidence.save(run.evidence)
        run.save()
    proposed = sequence_named("proposed")
    publish(proposed, local_user(), output, instants_of(proposed), 1, lambda people: None)


def print_places(count):
    """Where somebody stands whom the tracker is sure of: anybody, and then people who come and go within the 72 s."""
    tracked = sequence_named("tracked")
    rows, rng = output_at(tracked.runs.get(), instants_of(tracked)), np.random.default_rng(0)
    at_the_ends = rows.id[(rows.frame < MARGIN_FRAMES) | (rows.frame >= FRAMES - MARGIN_FRAMES)]

    def places(rows):
        frames = rng.choice(np.unique(rows.frame), count, replace=False).tolist()
        return [[frame, *rng.choice(rows.cuboids.position[rows.frame == frame, :2])] for frame in frames]

    sure = rows[rows.score > 0.9]
    print(json.dumps([places(sure), places(sure[~np.isin(sure.id, at_the_ends)])]))
