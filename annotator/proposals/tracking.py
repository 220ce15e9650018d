"""The tracking stage of a run. Only a worker imports this module, since it loads torch."""

from dataclasses import dataclass

from django.conf import settings

from annotator.proposals.planning import Plan
from annotator.scenes.models import DetectionSet, Sequence
from annotator.tables import Detections
from annotator.vision.pipeline import solve
from annotator.vision.progress import Progress
from annotator.vision.tracking.offline import Solution


@dataclass(frozen=True)
class Tracked:
    solution: Solution
    # The models and settings that were used, in words for the run's page.
    about: dict[str, str]


def track(sequence: Sequence, plan: Plan, source: DetectionSet, detections: Detections, progress: Progress) -> Tracked:
    solution = solve(
        plan.footage.cameras,
        plan.instants,
        detections,
        pictures=plan.footage.read if plan.with_appearance else None,
        backbone=settings.BACKBONE,
        tracker=settings.TRACKER,
        weights=plan.tracker_model.weights if plan.tracker_model else None,
        progress=progress,
    )
    about = {
        "Tracker": settings.TRACKER or "graph network",
        "Tracker's weights": f"fine-tuned model {plan.tracker_model.pk}" if plan.tracker_model else "shipped",
        "Appearance": settings.BACKBONE if plan.with_appearance else "not used",
    }
    return Tracked(solution, about)
