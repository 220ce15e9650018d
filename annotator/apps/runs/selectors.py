"""Reading runs, and what a run can use."""

from typing import Any

from django.conf import settings

from annotator.apps.appearance.selectors import model_for_runs
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.registry.models import ModelKind
from annotator.apps.registry.selectors import models_of, withheld_by
from annotator.apps.runs.planning import default_rate
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import detection_sets_of, playback_of


def run_options(sequence: Sequence) -> dict[str, Any]:
    withheld, models = withheld_in(sequence.project), models_of(sequence.project, ModelKind.TRACKER)
    return {
        "tracker_models": [vars(each) | {"withheld_by": withheld_by(each, withheld)} for each in models],
        "detection_sets": detection_sets_of(sequence, imported=True),
        "appearance_model": model_for_runs(sequence),
        "detector": settings.DETECTOR,
        "default_rate": default_rate(playback_of(sequence).instants),
    }
