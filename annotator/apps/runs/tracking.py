"""The tracking stage of a run. Only a worker imports this module, since it loads torch."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from django.conf import settings

from annotator.apps.accounts.labelling import object_classes
from annotator.apps.jobs.runner import Attempt
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.registry.selectors import withheld_by
from annotator.apps.runs.pins import pinned_boxes
from annotator.apps.runs.planning import RunPlan
from annotator.apps.runs.shared_windows import SharedWindows
from annotator.apps.sequences.models import DetectionSet
from annotator.apps.sequences.selectors import boxes_at
from annotator.data.classes import PERSON, ObjectClass, is_taken
from annotator.data.growing import GrowingTable
from annotator.data.tables import Detections, Tracks
from annotator.vision.pipeline import solve
from annotator.vision.progress import Progress
from annotator.vision.review.evidence import EvidenceWriter
from annotator.vision.tracking.offline import Solution
from annotator.vision.tracking.windows import one_by_one

# Reading boxes takes several times the memory that they then need.
_FRAMES_READ_AT_ONCE = 250


@dataclass(frozen=True)
class Tracked:
    tracks: Tracks
    # Those that it looked for. Imported boxes say nothing of a class that they do not have.
    classes: list[ObjectClass]
    # The models and settings that were used, in words for the run's page.
    about: dict[str, str]


def track(
    attempt: Attempt, plan: RunPlan, source: DetectionSet, evidence: Path, progress: Progress, *, provisional: bool
) -> Tracked:
    """It saves the `evidence` in that folder."""
    detections = _boxes_of(plan, source)
    writer = EvidenceWriter(evidence, plan.instants.frame, len(detections))
    sequence, request, adaptation = attempt.job.sequence, plan.request, None
    classes, labels = object_classes(sequence.project), set(detections.class_name.tolist())
    if plan.with_appearance:
        progress("Loading the appearance model", 0)
        # Importing timm takes seconds, which a run without appearance should not pay.
        from annotator.apps.appearance.adaptation import Adaptation
        from annotator.apps.appearance.shared_embedding import Shared

        shared = Shared(attempt, plan.calibration)
        adaptation = Adaptation(sequence, plan.footage, plan.instants, plan.appearance_model, shared)
    # A first pass over a stretch goes without appearance, which the CAN method cannot.
    method = request.method if adaptation else "graph"
    solution = solve(
        plan.footage.cameras,
        plan.instants,
        detections,
        classes=classes,
        embedding_cache=adaptation.embedding_cache if adaptation else None,
        adapt=request.adapt,
        method=method,
        pooling=request.pooling,
        tracker=settings.TRACKER,
        weights=plan.tracker_model.weights if plan.tracker_model else None,
        people=request.people,
        region=sequence.region,
        constraints=pinned_boxes(sequence, plan.footage, plan.instants, detections),
        progress=progress,
        # A job has one set of subtasks at a time, and during a first pass those are the detector's.
        runner=one_by_one if provisional else SharedWindows(attempt, plan.calibration, plan.tracker_model),
        on_candidates=writer.add,
    )
    writer.finish(solution.links.rows, solution.links.probability)
    about = {
        "Tracker": settings.TRACKER or {"graph": "graph network", "can": "the CAN paper's"}[method],
        "Tracker's weights": f"fine-tuned model {plan.tracker_model.number}" if plan.tracker_model else "shipped",
        "Appearance": adaptation.keep(detections, _of_people(solution)) if adaptation else "not used",
    }
    if left_out := sorted(label for label in labels if not is_taken(label, classes)):
        about["Boxes that no class takes"] = ", ".join(left_out)
    if request.people:
        about["Known number of people"] = str(request.people)
    if adaptation and adaptation.embedding_cache.used and not settings.TRACKER:
        about["Pooling of tracks"] = "can" if method == "can" else request.pooling
    withheld = withheld_in(sequence.project)
    for line, model in (
        ("Tracker's weights", plan.tracker_model),
        ("Appearance", plan.appearance_model if adaptation else None),
    ):
        if model and (releases := withheld_by(model, withheld)):
            about[line] += f"; trained on labels withheld by {releases}"
    searched = [each for each in classes if not (plan.imported and labels) or any(map(each.takes, labels))]
    return Tracked(solution.tracks, searched, about)


def _of_people(solution: Solution) -> Solution:
    tracks = solution.tracks[solution.tracks.class_name == PERSON]
    return replace(
        solution, tracks=tracks, identity=np.where(np.isin(solution.identity, tracks.id), solution.identity, -1)
    )


def _boxes_of(plan: RunPlan, source: DetectionSet) -> Detections:
    frames, boxes = plan.instants.frame, GrowingTable(Detections)
    for start in range(0, len(frames), _FRAMES_READ_AT_ONCE):
        boxes.add(boxes_at(source, plan.footage, frames[start : start + _FRAMES_READ_AT_ONCE]))
    return boxes.finish()
