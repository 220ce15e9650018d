"""A run held against the verified labels."""

from typing import Any

import numpy as np
from django.db.models import Count, Q, QuerySet

from annotator.apps.accounts.labelling import current_name, person_classes
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Keyframe, Origin, Segment, State
from annotator.apps.runs.models import Run
from annotator.apps.runs.outputs import in_the_labels_world, output_at
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences.models import Sequence
from annotator.data.tables import Instants
from annotator.vision.metrics.classes import ScoredClass, scorable_classes
from annotator.vision.metrics.comparison import OnTheGround
from annotator.vision.metrics.mistakes import Reliability, mistakes
from annotator.vision.metrics.report import coverage_of, ground_figures, in_region
from annotator.vision.review.evidence import Evidence

MOST_MISTAKES = 2000
# The frames whose cuboids are in memory at once.
_WINDOW = 150


def report(run: Run, first: int, last: int, scored_class: str | None, radius_m: float = 1.0) -> dict[str, Any]:
    """Scored on the done frames in which every label of the class is verified; elsewhere the truth is not known."""
    sequence, instants = run.sequence, sequences.instants_of(run.sequence)
    is_person, everyone = set(person_classes(sequence.project)).__contains__, labels.segments_of(sequence)
    verified = everyone.filter(state=State.VERIFIED)
    scorable = scorable_classes(verified.values_list("identity__label", flat=True).distinct(), is_person)
    chosen = ScoredClass.choose(scored_class, scorable, is_person)
    names = [name for name in everyone.values_list("identity__label", flat=True).distinct() if chosen.includes(name)]
    done, known = _known(sequence, instants, everyone.filter(identity__label__in=names))
    scored = known.between(first, last)
    placed = Keyframe.objects.filter(
        segment__in=verified.filter(identity__label__in=names), frame__range=(first, last)
    ).aggregate(all=Count("pk"), by_models=Count("pk", filter=Q(origin=Origin.MODEL)))

    compared, reliability, covered = OnTheGround(radius_m), Reliability(radius_m), len(scored)
    for window in (scored[start : start + _WINDOW] for start in range(0, len(scored), _WINDOW)):
        own = labels.segments_of(sequence, *window.frame[[0, -1]].tolist()).filter(state=State.VERIFIED)
        truth = chosen.keep("labels", in_region(sequence.region, labels.tracks_at(own, instants, window)))
        output = output_at(run, window)
        found = chosen.keep("tracked", output)
        covered -= len(np.setdiff1d(truth.frame, output.frame))
        compared.add(truth, found, window.frame)
        # With the states that our tracker withheld, or the plot would have nothing below its threshold.
        states = Evidence.read(run.evidence, window.frame, with_links=False).states
        if len(states := states[states.has_class(lambda name: chosen.includes(current_name(sequence.project, name)))]):
            found = in_region(sequence.region, in_the_labels_world(run, states))
        reliability.add(truth, found)

    basis = (coverage_of(covered, len(known)) | chosen.report()) | {
        "run": run,
        "radius_m": radius_m,
        "scorable_classes": scorable,
        "frames": len(scored),
        "frames_left_out": len(done.between(first, last)) - len(scored),
        "share_from_models": placed["by_models"] / max(placed["all"], 1),
    }
    if not any(len(frame.truth) for frame in compared):
        return basis | {"metrics": None, "mistakes": [], "mistake_count": 0, "reliability": []}
    metrics, listed = ground_figures(compared, stored=["truth", "found"]), mistakes(compared, scored.frame)
    return basis | {
        "metrics": metrics,
        "mistakes": sorted(listed, key=lambda each: -each.frames)[:MOST_MISTAKES],
        "mistake_count": len(listed),
        "reliability": reliability.bands(),
    }


def _known(sequence: Sequence, instants: Instants, segments: QuerySet[Segment]) -> tuple[Instants, Instants]:
    """The done frames, and those of them in which all of the segments are verified."""
    done = instants[np.isin(instants.frame, sequences.done_frames(sequence))]
    known = np.ones(len(done), bool)
    for first, last in segments.filter(state__lt=State.VERIFIED).values_list("first", "last"):
        known[slice(*np.searchsorted(done.frame, [first, last + 1]))] = False
    return done, done[known]
