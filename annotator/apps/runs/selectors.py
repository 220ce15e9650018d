"""Reading runs, and what a run can use."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.appearance.selectors import model_for_runs
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.registry.models import ModelKind, TrainedModel
from annotator.apps.registry.selectors import model_of_kind_for, models_of, withheld_by
from annotator.apps.runs.planning import RunPlan, default_rate
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import detection_sets_of, playback_of
from annotator.data.classes import PERSON


def run_options(sequence: Sequence) -> dict[str, Any]:
    withheld, models = withheld_in(sequence.project), models_of(sequence.project, ModelKind.TRACKER)
    return {
        "tracker_models": [vars(each) | {"withheld_by": withheld_by(each, withheld)} for each in models],
        "detection_sets": detection_sets_of(sequence, imported=True),
        "appearance_model": model_for_runs(sequence),
        "detector": settings.DETECTOR,
        "default_rate": default_rate(sequence, playback_of(sequence).instants),
    }


def estimate_of(plan: RunPlan, seconds: float) -> dict[str, Any]:
    detection = plan.detection
    return {
        "instants": len(plan.instants),
        "pictures_to_detect": len(detection.pictures),
        "seconds": seconds,
        "trains_site_detector": detection.learning_s > 0,
        "site_detector": detection.site_detector and detection.site_detector.number,
    }


def site_detector_for(user: User, model_id: int, action: Action) -> TrainedModel:
    return model_of_kind_for(user, ModelKind.DETECTOR, model_id, action)


def site_detectors_of(project: Project) -> list[dict[str, Any]]:
    withheld = withheld_in(project)
    return [
        vars(each)
        | {
            # Those from labels lie inside these.
            "ranges": [learned for learned in each.learned_from if not learned["from_labels"]],
            "labels": [PERSON, *each.description.get("labels", [])],
            "teacher_in_use": each.description["teacher"] == settings.DETECTOR,
            "withheld_by": withheld_by(each, withheld),
        }
        for each in models_of(project, ModelKind.DETECTOR)
    ]
