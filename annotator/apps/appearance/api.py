from uuid import UUID

from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.appearance import cache, services
from annotator.apps.appearance import serializers as shapes
from annotator.apps.appearance.people import people_of
from annotator.apps.appearance.search import crop_records, find_person
from annotator.apps.appearance.selectors import choice_version, model_for, model_in_use
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.labels.selectors import person_for
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.registry.models import ModelKind
from annotator.apps.registry.selectors import models_of
from annotator.apps.sequences.selectors import sequence_for
from annotator.server import uploads
from annotator.server.downloads import download
from annotator.server.rest import FileView

_BINARY = "application/octet-stream"


def _listing(project: Project, status: int = 200) -> Response:
    # First, so that it is never newer than what the page shows.
    version = choice_version(project)
    filmed = project.sequences.filter(recordings__isnull=False).distinct().order_by("name")
    in_use = [{"sequence": each.pk, "model": getattr(model_in_use(each), "number", None)} for each in filmed]
    listing = {"models": models_of(project, ModelKind.APPEARANCE), "in_use": in_use, "version": version}
    return Response(shapes.AppearanceModelsSerializer(listing, context={"withheld": withheld_in(project)}).data, status)


class ModelsView(APIView):
    @extend_schema(responses=shapes.AppearanceModelsSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """List a project's appearance models."""
        return _listing(project_for(signed_in(request), project_id, Action.VIEW))

    @extend_schema(request=shapes.WeightsUploadSerializer, responses={201: shapes.AppearanceModelsSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Make a model of an uploaded file."""
        project = project_for(signed_in(request), project_id, Action.PROPOSE)
        services.upload_model(project, **shapes.WeightsUploadSerializer.check(request.data))
        return _listing(project, 201)


class WeightsPieceView(APIView):
    @uploads.takes_pieces(shapes.WeightsPieceQuery, {204: None})
    def put(self, request: Request, project_id: int, upload: UUID) -> Response:
        """Upload a piece of a model's file."""
        project = project_for(signed_in(request), project_id, Action.PROPOSE)
        query = shapes.WeightsPieceQuery.check(request.query_params.dict())
        received = services.receive_weights(project, upload, uploads.piece_of(request), **query)
        return Response(status=204, headers={uploads.OFFSET: str(received)})


class ChoiceView(APIView):
    @extend_schema(request=shapes.ModelChoiceSerializer, responses=shapes.AppearanceModelsSerializer)
    def put(self, request: Request, project_id: int) -> Response:
        """Choose the model that runs start from."""
        project = project_for(signed_in(request), project_id, Action.PROPOSE)
        form = shapes.ModelChoiceSerializer.check(request.data)
        services.choose_model(project, form["model"], form.get("base"))
        return _listing(project)


class ModelView(APIView):
    @extend_schema(parameters=[shapes.ModelDeletionQuery], responses={200: shapes.AppearanceModelsSerializer})
    def delete(self, request: Request, model_id: int) -> Response:
        """Delete a model and its embeddings."""
        model = model_for(signed_in(request), model_id, Action.PROPOSE)
        services.delete_model(model, **shapes.ModelDeletionQuery.check(request.query_params.dict()))
        return _listing(model.project)


class WeightsView(FileView):
    @extend_schema(responses={(200, _BINARY): OpenApiTypes.BINARY})
    def get(self, request: Request, model_id: int) -> HttpResponseBase:
        """Download a model's file."""
        model = model_for(signed_in(request), model_id, Action.PROPOSE)
        if not model.weights.is_file():
            raise Http404("This model's file is gone.")
        return download(request, model.weights, f"appearance-{model.number}.safetensors")


class TrainingsView(APIView):
    @extend_schema(request=shapes.AppearanceTrainingSerializer, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start training a model."""
        sequence = sequence_for(author := signed_in(request), sequence_id, Action.PROPOSE)
        training = services.TrainingRequest(**shapes.AppearanceTrainingSerializer.check(request.data))
        return Response(JobSerializer(services.start_training(sequence, author, training)).data, status=202)


class ScoresView(APIView):
    @extend_schema(request=shapes.ScoringSerializer, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start scoring a model on the sequence's labels."""
        sequence = sequence_for(author := signed_in(request), sequence_id, Action.PROPOSE)
        job = services.start_embedding(sequence, author, "score", shapes.ScoringSerializer.check(request.data)["model"])
        return Response(JobSerializer(job).data, status=202)


class EmbeddingsView(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start embedding the sequence's people."""
        sequence = sequence_for(author := signed_in(request), sequence_id, Action.EDIT)
        return Response(JobSerializer(services.start_embedding(sequence, author, "search")).data, status=202)


class LookalikesView(APIView):
    @extend_schema(parameters=[shapes.SearchQuery], responses=shapes.LookalikesSerializer)
    def get(self, request: Request, sequence_id: int, identity: UUID) -> Response:
        """Rank the tracks that look like this one."""
        person = person_for(sequence_for(signed_in(request), sequence_id, Action.VIEW), identity)
        found = find_person(person, **shapes.SearchQuery.check(request.query_params.dict()))
        return Response(shapes.LookalikesSerializer(found).data)


class MapView(APIView):
    @extend_schema(responses=shapes.EmbeddingMapSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read the map of the embeddings."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        points = []
        if model := model_in_use(sequence):
            placed = people_of(sequence, cache.maps(model, sequence).last_appended()).embedded
            rows = zip(placed.vectors.tolist(), placed.samples.person, crop_records(placed.samples), strict=True)
            points = [{"u": u, "v": v, "number": number, "crop": crop} for (u, v), number, crop in rows]
        return Response(shapes.EmbeddingMapSerializer({"model": model, "points": points}).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start making the map of the embeddings."""
        sequence = sequence_for(author := signed_in(request), sequence_id, Action.PROPOSE)
        return Response(JobSerializer(services.start_embedding(sequence, author, "map")).data, status=202)
