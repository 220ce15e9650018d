from rest_framework import serializers

from annotator.apps.appearance.serializers import ModelNameSerializer
from annotator.server.rest import CuboidSerializer, FrameField, NumberField, Shape
from annotator.vision.methods import METHODS, MOST_PEOPLE, POOLINGS


class RunFramesSerializer(Shape):
    first = FrameField(required=False, allow_null=True)
    last = FrameField(required=False, allow_null=True)
    rate = NumberField(required=False, min_value=1e-6, max_value=1e6)


class SearchSerializer(RunFramesSerializer):
    site_detector = serializers.BooleanField(
        required=False, help_text="True by default. If false, what a site detector has searched is searched again."
    )
    whole_pictures = serializers.BooleanField(
        required=False, help_text="Find the people outside the region too, with the general detector alone."
    )


class RunSerializer(SearchSerializer):
    detection_set = serializers.IntegerField(required=False, allow_null=True)
    detect = serializers.BooleanField(required=False)
    appearance = serializers.BooleanField(required=False)
    adapt = serializers.BooleanField(required=False)
    method = serializers.ChoiceField(METHODS, required=False)
    pooling = serializers.ChoiceField(POOLINGS, required=False)
    tracker_model = serializers.IntegerField(required=False, allow_null=True)
    people = serializers.IntegerField(
        required=False, min_value=1, max_value=MOST_PEOPLE, help_text="The most who ever enter the region, if known."
    )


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
    trains_site_detector = serializers.BooleanField(help_text="Whether one would be trained first.")
    site_detector = serializers.IntegerField(allow_null=True, help_text="The trained one that would be used.")


class LearnedRangeSerializer(Shape):
    sequence = serializers.CharField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()


class SiteDetectorSerializer(Shape):
    id = serializers.IntegerField(source="number")
    created = serializers.DateTimeField()
    cameras = serializers.ListField(source="description.cameras", child=serializers.CharField())
    learned_from = LearnedRangeSerializer(source="ranges", many=True)
    instants = serializers.IntegerField(source="description.instants", help_text="How many frames it learned from.")
    verified_instants = serializers.IntegerField(source="description.verified_instants")
    labels = serializers.ListField(child=serializers.CharField(), help_text="The detector labels that runs use it for.")
    teacher = serializers.CharField(source="description.teacher", help_text="The general detector that taught it.")
    teacher_in_use = serializers.BooleanField(help_text="If not, runs do not use it.")
    clear = serializers.IntegerField(source="description.clear", help_text="The boxes of its check.")
    confirmed = serializers.IntegerField(source="description.confirmed", help_text="Those that both detectors found.")
    passed = serializers.BooleanField(source="description.passed", help_text="If not, runs do not use it.")
    withheld_by = serializers.CharField(allow_blank=True, help_text="The releases that withhold labels it has learned.")


class SnapSerializer(Shape):
    frame = FrameField()
    cuboid = CuboidSerializer()
    label = serializers.CharField(required=False, help_text="The cuboid's class, by default a person.")  # type: ignore[assignment]
    resize = serializers.BooleanField(
        default=True, help_text="Whether a size is fitted too. A person's height always is."
    )


class SnappedSerializer(Shape):
    cuboid = CuboidSerializer()
    views = serializers.IntegerField()
