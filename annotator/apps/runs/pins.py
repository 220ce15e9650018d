"""The pins of a sequence's people, as constraints for the tracker. Only a worker imports this module."""

import numpy as np

from annotator.apps.labels import selectors as labels
from annotator.apps.runs.decisions import carried_paths, carried_rows, undone_edits
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON
from annotator.data.tables import Detections, Instants, Tracks
from annotator.formats.footage import Footage
from annotator.vision.pairing import NOBODY, partners
from annotator.vision.reid.samples import of_labels
from annotator.vision.review.context import SAME_PLACE_M
from annotator.vision.review.doubts import Question
from annotator.vision.review.refusals import rows_along
from annotator.vision.tracking.constraints import Constraints
from annotator.vision.tracking.measurement.boxes import measure
from annotator.vision.tracking.measurement.rig import Rig


def pinned_boxes(sequence: Sequence, footage: Footage, tracked: Instants, detections: Detections) -> Constraints:
    """The clearest box of each pin, at the nearest `tracked` frame. A pin without a box constrains nothing."""
    undone, people = undone_edits(sequence), dict[int, int]()
    answers = sequence.answers.filter(question=Question.WHO, class_name=PERSON, verdict__in=["yes", "no"], comment=None)
    pins = [
        (np.array(path), each.calibration_version)
        for each in answers
        if each.edit_id not in undone
        for path in each.paths
    ]
    for path in carried_paths(sequence, [path for path, _ in pins], [version for _, version in pins]):
        frame = int(path[len(path) // 2, 0])
        if not tracked.frame[0] <= frame <= tracked.frame[-1]:
            continue
        near = footage.instants.at(np.union1d(frame, tracked.frame[np.abs(tracked.frame - frame).argmin()]))
        everyone = carried_rows(
            sequence, labels.people_segments(sequence, *near.frame[[0, -1]]), footage.instants, near
        )
        pinned = partners(rows_along([path], near.between(frame, frame)), everyone, SAME_PLACE_M)
        if len(pinned) and pinned[0] != NOBODY:
            person, crowd = int(everyone.id[pinned[0]]), everyone[np.isin(everyone.frame, tracked.frame)]
            people |= dict.fromkeys(_clearest_box(footage, crowd.in_frame_order(), person, detections), person)
    pictures = {(person, detections.frame[row], detections.camera[row]): row for row, person in people.items()}
    return Constraints.of_people({row: people[row] for row in pictures.values()})


def _clearest_box(footage: Footage, crowd: Tracks, person: int, detections: Detections) -> list[int]:
    """Its row, if there is one that the tracker can use."""
    rows = np.flatnonzero(np.isin(detections.frame, crowd.frame))
    rows = rows[np.sort(measure(Rig(footage.cameras), detections[rows], 0 * rows).row)]
    samples = of_labels(footage.cameras, crowd, detections[rows]).clear()
    samples = samples[(samples.person == person) & (samples.row >= 0)]
    return list(rows[samples.row[np.lexsort((-samples.box[:, 3], samples.hidden.round(1)))[:1]]].tolist())
