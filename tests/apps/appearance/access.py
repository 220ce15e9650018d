"""This app's part of the table in accounts/table.py."""

import uuid

import numpy as np
from safetensors.numpy import save

from annotator.apps.accounts.roles import Action
from annotator.apps.appearance import services
from annotator.vision.reid.model_card import HEAD_TENSOR, METADATA_KEY, Architecture, ModelCard

P, S, M = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/", "api/appearance-models/<int:model_id>/"
ROUTES = [
    ("projects/<int:project_id>/appearance/", "get", Action.VIEW),
    ("sequences/<int:sequence_id>/appearance/", "get", Action.VIEW),
    (P + "appearance-models/", "get", Action.VIEW),
    (P + "appearance-models/", "post", Action.PROPOSE),
    (P + "appearance-uploads/<uuid:upload>/", "put", Action.PROPOSE),
    (P + "appearance-choice/", "put", Action.PROPOSE),
    (M, "delete", Action.PROPOSE),
    (M + "weights/", "get", Action.PROPOSE),
    (S + "appearance-trainings/", "post", Action.PROPOSE),
    (S + "appearance-scores/", "post", Action.PROPOSE),
    (S + "embeddings/", "post", Action.EDIT),
    (S + "embedding-map/", "get", Action.VIEW),
    (S + "embedding-map/", "post", Action.PROPOSE),
    (S + "tracks/<uuid:identity>/lookalikes/", "get", Action.VIEW),
]
_CACHE = "It only computes from the labels as they are, and overwrites nothing that a person decided."
UNVERSIONED = {
    (P + "appearance-models/", "post"): "It only adds a model, which is not used until it is chosen.",
    (P + "appearance-uploads/<uuid:upload>/", "put"): "It writes a file that only its own client knows of.",
    (S + "appearance-trainings/", "post"): "It only adds a model, and leaves the chosen one chosen.",
    (S + "appearance-scores/", "post"): _CACHE,
    (S + "embeddings/", "post"): _CACHE,
    (S + "embedding-map/", "post"): _CACHE,
}


def stand_in_weights(value=0.0):
    """A file that says it is a model. Only a worker would find that it holds no network."""
    card = ModelCard(architecture=Architecture(backbone="none", name="test_resnet", mean=(0, 0, 0), std=(1, 1, 1)))
    return save({HEAD_TENSOR: np.full(1, value, np.float32)}, {METADATA_KEY: card.model_dump_json()})


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    project, upload = sequence.project, uuid.uuid4()
    services.receive_weights(project, upload, stand_in_weights())
    model = services.upload_model(project, "stand-in", upload)
    services.choose_model(project, model.number)
    services.receive_weights(project, upload, stand_in_weights())
    if "trainings" in route:
        admin.draw({0: 1})
    arguments = {"data": {"model": model.number, "upload": upload, "name": "another"}, "format": "json"}
    if "uploads" in route:
        arguments = {"data": b"part", "content_type": "application/octet-stream"}
    return {"model_id": model.number, "upload": upload}, {} if method in ("get", "delete") else arguments
