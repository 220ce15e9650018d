"""This app's part of the table in accounts/test_access.py."""

import uuid

import numpy as np
from safetensors.numpy import save

from annotator.appearance import services, uploads
from annotator.vision.reid.card import HEAD_TENSOR, METADATA_KEY, Architecture, Card

ALL, RESEARCHERS = {"annotator", "researcher", "curator", "admin"}, {"researcher", "admin"}
P, S, M = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/", "api/appearance-models/<int:model_id>/"
ROUTES = [
    ("projects/<int:project_id>/appearance/", "get", ALL),
    ("sequences/<int:sequence_id>/appearance/", "get", ALL),
    (P + "appearance-models/", "get", ALL),
    (P + "appearance-models/", "post", RESEARCHERS),
    (P + "appearance-uploads/<uuid:upload>/", "put", RESEARCHERS),
    (P + "appearance-choice/", "put", RESEARCHERS),
    (M, "delete", RESEARCHERS),
    (M + "weights/", "get", RESEARCHERS),
    (S + "appearance-trainings/", "post", RESEARCHERS),
    (S + "appearance-scores/", "post", RESEARCHERS),
    (S + "embeddings/", "post", ALL),
    (S + "embedding-map/", "get", ALL),
    (S + "embedding-map/", "post", RESEARCHERS),
    (S + "tracks/<uuid:identity>/lookalikes/", "get", ALL),
]


def stand_in_weights(value=0.0):
    """A file that says it is a model. Only a worker would find that it holds no network."""
    card = Card(architecture=Architecture(backbone="none", name="test_resnet", mean=(0, 0, 0), std=(1, 1, 1)))
    return save({HEAD_TENSOR: np.full(1, value, np.float32)}, {METADATA_KEY: card.model_dump_json()})


def prepare(sequence, admin, route, method):
    """Called before each request. Returns the ids in its address, and the test client's arguments or None."""
    project, upload = sequence.project, uuid.uuid4()
    uploads.add_part(project, upload, 0, stand_in_weights())
    model = services.upload_model(project, "stand-in", upload)
    services.choose_model(project, model.pk)
    uploads.add_part(project, upload, 0, stand_in_weights())
    if "trainings" in route:
        admin.draw({0: 1})
    arguments = {"data": {"model": model.pk, "upload": upload, "name": "another"}, "format": "json"}
    if "uploads" in route:
        arguments = {"data": b"part", "content_type": "application/octet-stream"}
    return {"model_id": model.pk, "upload": upload}, None if method == "get" else arguments
