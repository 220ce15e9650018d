from rest_framework import serializers

from annotator.apps.appearance.serializers import ModelNameSerializer
from annotator.server.rest import CuboidSerializer, FrameField, NumberField, Shape
from annotator.vision.methods import METHODS, POOLINGS


class RunSerializer(Shape):
    first = FrameField(required=False, allow_null=True)
    last = FrameField(required=False, allow_null=True)
    rate = NumberField(required=False, min_value=1e-6, max_value=1e6)
    detection_set = serializers.IntegerField(required=False, allow_null=True)
    detect = serializers.BooleanField(required=False)
    appearance = serializers.BooleanField(required=False)
    adapt = serializers.BooleanField(required=False)
    method = serializers.ChoiceField(METHODS, required=False)
    pooling = serializers.ChoiceField(POOLINGS, required=False)
    tracker_model = serializers.IntegerField(required=False, allow_null=True)


class DetectionSetSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    box_count = serializers.IntegerField()


class LessonSerializer(Shape):
    sequence = serializers.CharField()
    revision = serializers.IntegerField()
    instants = serializers.IntegerField()


class TrackerModelSerializer(Shape):
    id = serializers.IntegerField(source="number")
    trained_on = LessonSerializer(source="description.sequences", many=True)
    withheld_by = serializers.CharField(allow_blank=True, help_text="The releases that withhold labels it has learned.")
    created = serializers.DateTimeField()


class RunOptionsSerializer(Shape):
    tracker_models = TrackerModelSerializer(many=True)
    detection_sets = DetectionSetSerializer(many=True)
    appearance_model = ModelNameSerializer(allow_null=True)
    detector = serializers.CharField()
    default_rate = serializers.FloatField()


class EstimateSerializer(Shape):
    instants = serializers.IntegerField()
    pictures_to_detect = serializers.IntegerField()
    seconds = serializers.FloatField()


class SnapSerializer(Shape):
    frame = FrameField()
    cuboid = CuboidSerializer()
    label = serializers.CharField(required=False, help_text="The cuboid's class. The boxes are of people.")  # type: ignore[assignment]


class SnappedSerializer(Shape):
    cuboid = CuboidSerializer()
    views = serializers.IntegerField()
