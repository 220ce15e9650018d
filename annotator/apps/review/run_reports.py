"""A run held against the verified labels."""

from typing import Any

import numpy as np
from django.db.models import QuerySet

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Keyframe, Origin, Segment, State
from annotator.apps.review.contexts import evidence_in
from annotator.apps.review.runs import in_the_labels_world, output_at
from annotator.apps.runs.models import Run
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences.models import Sequence
from annotator.data.classes import PERSON
from annotator.data.tables import Instants, Tracks
from annotator.vision.metrics.classes import ScoredClass, scorable_classes
from annotator.vision.metrics.comparison import on_the_ground
from annotator.vision.metrics.mistakes import mistakes, on_a_person, reliability
from annotator.vision.metrics.report import coverage_of, evaluate, in_region

MOST_MISTAKES = 2000


def report(run: Run, within: Run | None = None, scored_class: str | None = None) -> dict[str, Any]:
    """Scored on the done frames in which every label of the class is verified; elsewhere the truth is not known.

    With `within`, only on frames that the other run covers too, so that the two can be compared.
    """
    sequence, instants = run.sequence, sequences.instants_of(run.sequence)
    first, last = max(run.first, (within or run).first), min(run.last, (within or run).last)
    is_person, everyone = set(person_classes(sequence.project)).__contains__, labels.segments_of(sequence)
    verified = everyone.filter(state=State.VERIFIED)

    def read() -> tuple[dict[str, Any], ScoredClass, Instants, Tracks]:
        scorable = scorable_classes(verified.values_list("identity__label", flat=True).distinct(), is_person)
        chosen = ScoredClass.choose(scored_class or next(iter(scorable), None), scorable, is_person)
        names = [
            name for name in everyone.values_list("identity__label", flat=True).distinct() if chosen.includes(name)
        ]
        done, known = _known(sequence, instants, everyone.filter(identity__label__in=names))
        scored = known.between(first, last)
        truth = labels.tracks_at(verified.filter(first__lte=last, last__gte=first), instants, scored)
        keyframes = Keyframe.objects.filter(
            segment__in=verified.filter(identity__label__in=names), frame__range=(first, last)
        )
        basis = coverage_of(len(scored), len(known)) | {
            "run": run,
            "scorable_classes": scorable,
            "frames": len(scored),
            "frames_left_out": len(done.between(first, last)) - len(scored),
            "share_from_models": keyframes.filter(origin=Origin.MODEL).count() / max(keyframes.count(), 1),
        }
        return basis, chosen, scored, chosen.keep("labels", in_region(sequence.region, truth))

    _, (basis, chosen, scored, truth) = labels.at_one_revision(sequence, read)
    if not len(truth):
        return basis | chosen.report() | {"metrics": None, "mistakes": [], "mistake_count": 0, "reliability": []}
    output = output_at(run, scored)
    basis |= coverage_of(len(scored) - len(np.setdiff1d(truth.frame, output.frame)), basis["frames_with_truth"])
    found = chosen.keep("tracked", output)
    listed = mistakes(on_the_ground(truth, found, scored.frame, 1.0), scored.frame)
    considered = _considered(run, found, scored) if chosen.name == PERSON else found
    return (basis | chosen.report()) | {
        "metrics": evaluate(truth, found, scored.frame),
        "mistakes": sorted(listed, key=lambda each: -each.frames)[:MOST_MISTAKES],
        "mistake_count": len(listed),
        "reliability": reliability(considered.score, on_a_person(truth, considered)),
    }


def _known(sequence: Sequence, instants: Instants, segments: QuerySet[Segment]) -> tuple[Instants, Instants]:
    """The done frames, and those of them in which all of the segments are verified."""
    done = instants[np.isin(instants.frame, sequences.done_frames(sequence))]
    known = np.ones(len(done), bool)
    for first, last in segments.filter(state__lt=State.VERIFIED).values_list("first", "last"):
        known[slice(*np.searchsorted(done.frame, [first, last + 1]))] = False
    return done, done[known]


def _considered(run: Run, found: Tracks, scored: Instants) -> Tracks:
    """With the states that the tracker withheld, or the plot would have nothing below its threshold."""
    if not run.evidence.exists():
        return found
    states = evidence_in(run.evidence).at(scored.frame).states
    if not len(states):
        return found
    return in_region(run.sequence.region, in_the_labels_world(run, states))
