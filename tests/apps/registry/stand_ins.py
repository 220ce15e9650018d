from django.conf import settings

from annotator.apps.registry.models import LearnedRange, ModelKind, ModelOrigin
from annotator.apps.registry.services import add_model, new_model
from annotator.apps.runs.detection.planning import cameras_seen
from annotator.apps.sequences.selectors import current_calibration


def stand_in_tracker(sequence):
    """A tracker model without weights, which has learned the labels of frames 0 to 15."""
    with new_model(sequence.project, ModelKind.TRACKER, ModelOrigin.TRAINING) as model:
        model.description = {"sequences": [{"sequence": sequence.name, "revision": 1, "instants": 16}]}
        model.learned_from = [
            LearnedRange(sequence=sequence.name, key=str(sequence.key), first=0, last=15, from_labels=True)
        ]
        add_model(model, [sequence])
    return model


def stand_in_detector(sequence, **description):
    """A site detector whose files hold no network, which has learned frames 0 to 15 and the labels of 4 to 7."""
    with new_model(sequence.project, ModelKind.DETECTOR, ModelOrigin.TRAINING) as model:
        model.description = {"teacher": settings.DETECTOR, "cameras": cameras_seen(current_calibration(sequence))}
        model.description |= {"passed": True, "clear": 120, "confirmed": 114, "instants": 16, "verified_instants": 4}
        model.description |= description
        model.learned_from = [
            LearnedRange(sequence=sequence.name, key=str(sequence.key), first=first, last=last, from_labels=labels)
            for first, last, labels in ((0, 15, False), (4, 7, True))
        ]
        model.weights.write_bytes(b"weights")
        model.weights.with_suffix(".onnx").touch()
        add_model(model, [sequence])
    return model
