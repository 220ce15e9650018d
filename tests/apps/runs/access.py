"""This app's part of the table in accounts/table.py."""

from django.conf import settings

from annotator.apps.accounts.roles import Action
from annotator.apps.runs.planning import FEWEST_TRAINING_INSTANTS
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from tests.apps.registry.stand_ins import stand_in_detector
from tests.scenes import write_scene

P, S, M = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/", "api/site-detectors/<int:model_id>/"
ROUTES = [
    (S + "search-estimates/", "post", Action.PROPOSE),
    (S + "searches/", "post", Action.PROPOSE),
    (S + "detector-trainings/", "post", Action.PROPOSE),
    (P + "site-detectors/", "get", Action.VIEW),
    (M, "delete", Action.PROPOSE),
    (M + "weights/", "get", Action.PROPOSE),
]
UNVERSIONED = {
    (S + "search-estimates/", "post"): "It stores nothing.",
    (S + "searches/", "post"): "It adds a job, which stores only a detector's boxes.",
    (S + "detector-trainings/", "post"): "It adds a job, which stores a new model.",
    (M, "delete"): "It names one model, which never changes and whose number no other is given.",
}


def long_enough_to_train(project):
    if sequence := project.sequences.filter(name="longer").first():
        return sequence
    if not (folder := settings.HOME / "longer").exists():
        write_scene(folder, frames=FEWEST_TRAINING_INSTANTS)
    return create_sequence(project, "longer", read_scene(folder))


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    if "trainings" in route:
        return {"sequence_id": long_enough_to_train(sequence.project).pk}, None
    return {"model_id": stand_in_detector(sequence).number} if "site-detectors" in route else {}, None
