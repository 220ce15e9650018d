"""Reading runs, and what a run can use."""

from typing import Any

from django.conf import settings

from annotator.apps.appearance.selectors import model_for_runs
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.runs.planning import DEFAULT_RATE
from annotator.apps.runs.training_set import withheld_learned
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import detection_sets_of


def run_options(sequence: Sequence) -> dict[str, Any]:
    withheld, models = withheld_in(sequence.project), sequence.project.tracker_models.order_by("-pk")
    return {
        "tracker_models": [vars(each) | {"withheld_by": withheld_learned(each, withheld)} for each in models],
        "detection_sets": detection_sets_of(sequence, imported=True),
        "appearance_model": model_for_runs(sequence),
        "detector": settings.DETECTOR,
        "default_rate": DEFAULT_RATE,
    }
