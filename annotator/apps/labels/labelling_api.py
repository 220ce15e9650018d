"""The routes of a project's classes and guidelines."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.labelling import labelling_of
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.labels import renaming
from annotator.formats.labels import CLASS_NAME
from annotator.server.rest import BaseField, Shape, SizeSerializer


def _saved_as() -> serializers.CharField:
    meaning = "The name that is stored. Send it back with another `name` to rename it, in every track."
    return serializers.CharField(max_length=50, required=False, help_text=meaning)


class AttributeSerializer(Shape):
    name = serializers.CharField(max_length=50)
    saved_as = _saved_as()
    kind = serializers.ChoiceField(["checkbox", "choice", "text"])
    choices = serializers.ListField(child=serializers.CharField(max_length=50), max_length=100, default=list)
    renamed_choices = serializers.DictField(
        child=serializers.CharField(max_length=50),
        required=False,
        write_only=True,
        help_text="By a value that tracks have, the choice that they are to have instead.",
    )


class ClassSerializer(Shape):
    name = serializers.RegexField(
        CLASS_NAME, error_messages={"invalid": "use up to 50 letters, digits, spaces and . / - _, from a letter on."}
    )
    saved_as = _saved_as()
    person = serializers.BooleanField(
        required=False, help_text="Whether its tracks are people. By default it stays; a new class goes by its name."
    )
    size = SizeSerializer()
    attributes = serializers.ListField(child=AttributeSerializer(), max_length=50)


class LabellingSerializer(Shape):
    classes = serializers.ListField(child=ClassSerializer(), min_length=1, max_length=100)
    guidelines = serializers.CharField(allow_blank=True, max_length=100_000)
    version = serializers.IntegerField(read_only=True)
    base = BaseField(write_only=True)


class AttributeUsageSerializer(Shape):
    name = serializers.CharField()
    tracks = serializers.IntegerField()
    choices = serializers.DictField(child=serializers.IntegerField(), help_text="How many tracks have each.")


class ClassUsageSerializer(Shape):
    name = serializers.CharField()
    tracks = serializers.IntegerField()
    attributes = AttributeUsageSerializer(many=True)


class LabellingView(APIView):
    @extend_schema(responses=LabellingSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        """Read the classes and the guidelines."""
        return Response(labelling_of(project_for(signed_in(request), project_id, Action.VIEW)))

    @extend_schema(request=LabellingSerializer, responses=LabellingSerializer)
    def put(self, request: Request, project_id: int) -> Response:
        """Replace the classes and the guidelines.

        Tracks follow what is renamed, and keep what is removed.
        """
        project = project_for(author := signed_in(request), project_id, Action.CONFIGURE)
        renaming.configure(project, author, **LabellingSerializer.check(request.data))
        return Response(labelling_of(project))


class LabellingUsageView(APIView):
    @extend_schema(responses=ClassUsageSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Count the tracks that have each class, attribute and choice."""
        return Response(renaming.usage_in(project_for(signed_in(request), project_id, Action.VIEW)))
