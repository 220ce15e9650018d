from rest_framework import serializers

from annotator.apps.backups.selectors import NEEDS
from annotator.server.rest import Shape


class DeletionSerializer(Shape):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(list(NEEDS))
    name = serializers.CharField()
    project = serializers.IntegerField(source="project_id")
    author = serializers.CharField(source="author.username")
    created = serializers.DateTimeField()
    until = serializers.DateTimeField(help_text="From then on it may be removed for good.")


class RestoredSerializer(Shape):
    name = serializers.CharField(help_text="With a number, if another has taken its own meanwhile.")
