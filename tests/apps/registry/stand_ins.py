from annotator.apps.registry.models import LearnedRange, ModelKind, ModelOrigin
from annotator.apps.registry.services import add_model, new_model


def stand_in_tracker(sequence):
    """A tracker model without weights, which has learned the labels of frames 0 to 15."""
    with new_model(sequence.project, ModelKind.TRACKER, ModelOrigin.TRAINING) as model:
        model.description = {"sequences": [{"sequence": sequence.name, "revision": 1, "instants": 16}]}
        model.learned_from = [
            LearnedRange(sequence=sequence.name, key=str(sequence.key), first=0, last=15, from_labels=True)
        ]
        add_model(model, [sequence])
    return model
