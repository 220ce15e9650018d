from typing import Any
from uuid import UUID

from django.http import Http404

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.appearance import cache, services
from annotator.apps.appearance import serializers as shapes
from annotator.apps.appearance.people import people_of
from annotator.apps.appearance.search import crop_records, find_person
from annotator.apps.appearance.selectors import listing_of, model_for, model_in_use
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.labels.selectors import person_for
from annotator.apps.registry.models import TrainedModel
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.server import uploads
from annotator.server.downloads import download
from annotator.server.rest import BaseQuery
from annotator.server.views import FileView, ProjectView, View, endpoint, file_of


class ModelsView(ProjectView):
    @endpoint(Action.VIEW, answer=shapes.AppearanceModelsSerializer)
    def get(self, project: Project) -> object:
        """List a project's appearance models."""
        return listing_of(project)

    @endpoint(Action.PROPOSE, body=shapes.WeightsUploadSerializer, answer=shapes.AppearanceModelsSerializer, status=201)
    def post(self, project: Project, name: str, upload: UUID) -> object:
        """Make a model of an uploaded file."""
        services.upload_model(project, name, upload)
        return listing_of(project)


class WeightsPieceView(ProjectView):
    @uploads.takes_pieces
    @endpoint(Action.PROPOSE, query=shapes.WeightsPieceQuery)
    def put(self, project: Project, upload: UUID, **query: Any) -> object:
        """Upload a piece of a model's file."""
        return uploads.acknowledged(services.receive_weights(project, upload, uploads.piece_of(self.request), **query))


class ChoiceView(ProjectView):
    @endpoint(Action.PROPOSE, body=shapes.ModelChoiceSerializer, answer=shapes.AppearanceModelsSerializer)
    def put(self, project: Project, model: int | None, base: int | None = None) -> object:
        """Choose the model that runs start from."""
        services.choose_model(project, model, base)
        return listing_of(project)


class ModelView(View):
    access = staticmethod(model_for)

    @endpoint(Action.PROPOSE, query=BaseQuery, answer=shapes.AppearanceModelsSerializer)
    def delete(self, model: TrainedModel, base: int | None = None) -> object:
        """Delete a model and its embeddings."""
        services.delete_model(model, base)
        return listing_of(model.project)


class WeightsView(FileView):
    access = staticmethod(model_for)

    @endpoint(Action.PROPOSE, responses=file_of("application/octet-stream"))
    def get(self, model: TrainedModel) -> object:
        """Download a model's file."""
        if not model.weights.is_file():
            raise Http404("This model's file is gone.")
        return download(self.request, model.weights, f"appearance-{model.number}.safetensors")


class TrainingsView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.AppearanceTrainingSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Start training a model."""
        return services.start_training(sequence, self.user, services.TrainingRequest(**form))


class ScoresView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.ScoringSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, model: int) -> object:
        """Start scoring a model on the sequence's labels."""
        return services.start_embedding(sequence, self.user, "score", model)


class EmbeddingsView(SequenceView):
    @endpoint(Action.EDIT, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence) -> object:
        """Start embedding the sequence's people."""
        return services.start_embedding(sequence, self.user, "search")


class LookalikesView(SequenceView):
    @endpoint(Action.VIEW, query=shapes.SearchQuery, answer=shapes.LookalikesSerializer)
    def get(self, sequence: Sequence, identity: UUID, aggregator: str) -> object:
        """Rank the tracks that look like this one."""
        return find_person(person_for(sequence, identity), aggregator)


class MapView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.EmbeddingMapSerializer)
    def get(self, sequence: Sequence) -> object:
        """Read the map of the embeddings."""
        points = []
        if model := model_in_use(sequence):
            placed = people_of(sequence, cache.maps(model, sequence).last_appended()).embedded
            rows = zip(placed.vectors.tolist(), placed.samples.person, crop_records(placed.samples), strict=True)
            points = [{"u": u, "v": v, "number": number, "crop": crop} for (u, v), number, crop in rows]
        return {"model": model, "points": points}

    @endpoint(Action.PROPOSE, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence) -> object:
        """Start making the map of the embeddings."""
        return services.start_embedding(sequence, self.user, "map")
