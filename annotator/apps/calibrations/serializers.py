from typing import Any, get_args

from rest_framework import serializers

from annotator.apps.sequences import grounds
from annotator.apps.sequences.serializers import (
    AnyCameraSerializer,
    QuestionSerializer,
    TerrainSerializer,
    height_field,
    polygon_field,
)
from annotator.formats.labels import MAX_COORDINATE_M
from annotator.formats.video import MAX_PIXEL_ASPECT
from annotator.server.rest import BaseField, NumberField, Shape
from calibration.ignoring import MOST_AREAS
from calibration.lens import LENSES
from calibration.readers import cameras_json
from calibration.readers.ground import UPS
from calibration.readers.settling import METRES_PER_UNIT
from calibration.solving.marks import Direction, LensChoice, PointKind

MOST_POINTS, MOST_LINES, MOST_CLICKS_ON_A_LINE = 500, 500, 50


def _numbers(count: int, **options: Any) -> serializers.ListField:
    number = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    return serializers.ListField(child=number, min_length=count, max_length=count, **options)


def _id() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=10**9)


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


def _optional_number() -> serializers.FloatField:
    return serializers.FloatField(allow_null=True)


class MarkedPointSerializer(Shape):
    id = _id()
    kind = serializers.ChoiceField(get_args(PointKind))
    pixels = serializers.DictField(child=_numbers(2))
    heads = serializers.DictField(child=_numbers(2))
    world = _numbers(3, allow_null=True)
    plan = _numbers(2, allow_null=True)
    cloud = _numbers(3, allow_null=True)
    height = NumberField(min_value=0.3, max_value=3, allow_null=True)
    time = NumberField(allow_null=True)


class MarkedLineSerializer(Shape):
    id = _id()
    camera = serializers.CharField()
    direction = serializers.ChoiceField(get_args(Direction))
    pixels = serializers.ListField(child=_numbers(2), max_length=MOST_CLICKS_ON_A_LINE)


class MarkedLengthSerializer(Shape):
    start = _id()
    end = _id()
    metres = NumberField(min_value=0.01, max_value=10_000)


class MeasuredLensSerializer(Shape):
    model = serializers.ChoiceField(list(LENSES))
    K = serializers.ListField(child=_numbers(3), min_length=3, max_length=3)
    dist = serializers.ListField(child=NumberField(), max_length=12)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        cameras_json.from_records([{"name": "board", "width": 1, "height": 1, **attrs}])
        return attrs


class CameraSettingSerializer(Shape):
    keep = serializers.BooleanField()
    lens = serializers.ChoiceField(get_args(LensChoice))
    board = MeasuredLensSerializer(allow_null=True)
    like = serializers.CharField(allow_null=True)
    pixel_aspect = NumberField(
        min_value=1 / MAX_PIXEL_ASPECT,
        max_value=MAX_PIXEL_ASPECT,
        allow_null=True,
        required=False,
        help_text="A pixel's width over its height, at which fy / fx starts. Null is as the recording states it.",
    )


class MarksSerializer(Shape):
    points = serializers.ListField(child=MarkedPointSerializer(), max_length=MOST_POINTS)
    lines = serializers.ListField(child=MarkedLineSerializer(), max_length=MOST_LINES)
    lengths = serializers.ListField(child=MarkedLengthSerializer(), max_length=MOST_POINTS)
    settings = serializers.DictField(child=CameraSettingSerializer())


class WorksheetSerializer(Shape):
    revision = serializers.IntegerField(min_value=0)
    marks = MarksSerializer()
    has_plan = serializers.BooleanField(read_only=True)
    has_cloud = serializers.BooleanField(read_only=True)
    plan_version = serializers.IntegerField(read_only=True)
    cloud_version = serializers.IntegerField(read_only=True)


class WorksheetRevisionSerializer(Shape):
    revision = serializers.IntegerField()


class PointResidualSerializer(Shape):
    point = serializers.IntegerField()
    head = serializers.BooleanField()
    pixel = _numbers(2, allow_null=True)
    miss_px = _optional_number()
    wrong = serializers.BooleanField()


class LineResidualSerializer(Shape):
    line = serializers.IntegerField()
    miss_px = serializers.FloatField()
    wrong = serializers.BooleanField()


class CameraVerdictSerializer(Shape):
    solved = serializers.BooleanField()
    advice = _texts()
    points = PointResidualSerializer(many=True)
    lines = LineResidualSerializer(many=True)
    rms_px = _optional_number()


class SolvedRigSerializer(Shape):
    calibration = serializers.IntegerField(help_text="The version that it started from: the `base` for saving it.")
    cameras = AnyCameraSerializer(many=True)
    verdicts = CameraVerdictSerializer(many=True)
    obstacle = serializers.CharField(allow_null=True)
    doubts = _texts()
    positions = serializers.DictField(child=_numbers(3))
    ground = _numbers(4, allow_null=True)


class ReferencePieceQuery(Shape):
    size = serializers.IntegerField(min_value=1)
    offset = serializers.IntegerField(min_value=0)


class ReferenceFileSerializer(Shape):
    upload = serializers.UUIDField()
    name = serializers.CharField(max_length=200)


class NewReferenceSerializer(ReferenceFileSerializer):
    base = BaseField()


class BoardVideoSerializer(ReferenceFileSerializer):
    camera = serializers.CharField()
    squares = serializers.ListField(
        child=serializers.IntegerField(min_value=4, max_value=50), min_length=2, max_length=2
    )
    model = serializers.ChoiceField(list(LENSES))


class BoardResultSerializer(Shape):
    lens = MeasuredLensSerializer()
    pictures = serializers.IntegerField()
    rms_px = serializers.FloatField()


class PointCloudSerializer(Shape):
    points = serializers.ListField(child=_numbers(6))


class CameraSlideSerializer(Shape):
    name = serializers.CharField()
    median_px = serializers.FloatField()
    most_px = serializers.FloatField()


class SlideSerializer(Shape):
    keyframes = serializers.IntegerField()
    exact = serializers.IntegerField(help_text="How many of them get the numbers back that they had before a refit.")
    deleted = serializers.IntegerField(help_text="Keyframes of deleted tracks, which move too.")
    median_m = serializers.FloatField()
    most_m = serializers.FloatField()
    cameras = CameraSlideSerializer(many=True)
    region_moves = serializers.BooleanField()
    ground_moves = serializers.BooleanField()


class LastRefitSerializer(Shape):
    id = serializers.UUIDField()
    calibration = serializers.IntegerField()


class RefitStateSerializer(Shape):
    slide = SlideSerializer()
    last = LastRefitSerializer(allow_null=True, help_text="The newest refit that is in effect.")
    # Your operations of that refit, newest first.
    undoable = serializers.ListField(child=serializers.UUIDField())
    revision = serializers.IntegerField()


class RefitSerializer(Shape):
    id = serializers.UUIDField()
    calibration = _id()


class UndoRefitSerializer(Shape):
    refit = serializers.UUIDField()
    base = BaseField()


class EarlierVersionSerializer(Shape):
    version = _id()


class GoingBackSerializer(EarlierVersionSerializer):
    id = serializers.UUIDField()
    base = BaseField()
    labels = serializers.BooleanField(default=True, help_text="False leaves every keyframe where it is.")


class DisagreementSerializer(Shape):
    pairs = serializers.IntegerField()
    before_m = _optional_number()
    after_m = _optional_number()


class CameraDisagreementSerializer(DisagreementSerializer):
    name = serializers.CharField()
    turned_deg = serializers.FloatField()
    moved_m = serializers.FloatField()
    clock_s = serializers.FloatField()
    drift_s = serializers.FloatField(default=0.0)


class RigDisagreementSerializer(DisagreementSerializer):
    helps = serializers.BooleanField()
    cameras = CameraDisagreementSerializer(many=True)


class RefiningSerializer(Shape):
    keep_clock = serializers.CharField(
        max_length=200, required=False, help_text="A camera's name. Without it, those that agree with most others."
    )


class RefinementSerializer(Shape):
    calibration = serializers.IntegerField(source="calibration.version")
    report = RigDisagreementSerializer()
    cameras = AnyCameraSerializer(many=True, allow_null=True)


class RefinementStateSerializer(Shape):
    boxes = serializers.CharField(allow_null=True)
    refinement = RefinementSerializer(allow_null=True)


def _key() -> serializers.RegexField:
    return serializers.RegexField(f"^({grounds.KEY})?$", allow_blank=True)


class PolygonsSerializer(Shape):
    calibration = serializers.IntegerField(min_value=1, max_value=10**9)
    region = polygon_field(allow_null=True)
    ignored = serializers.DictField(child=serializers.ListField(child=polygon_field(), max_length=MOST_AREAS))


class EarlierTerrainSerializer(TerrainSerializer):
    version = serializers.IntegerField()


class SiteSerializer(PolygonsSerializer):
    ground = TerrainSerializer()
    earlier = EarlierTerrainSerializer(many=True)
    map = serializers.ListField(child=serializers.FloatField())


class NewSiteSerializer(PolygonsSerializer):
    ground = _key()
    ground_name = serializers.CharField(max_length=200, allow_blank=True, default="")


class GroundFileSerializer(Shape):
    """Without an upload, the ground is the plane alone."""

    upload = serializers.UUIDField(required=False)
    name = serializers.CharField(max_length=200, required=False)
    units = serializers.ChoiceField(list(METRES_PER_UNIT), required=False)
    up = serializers.ChoiceField(UPS, required=False)
    below = height_field(required=False)
    level = height_field(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("upload" in attrs) != ("name" in attrs):
            raise serializers.ValidationError("A mesh needs both its upload and its name.")
        return attrs


class TriedGroundSerializer(Shape):
    ground = TerrainSerializer(allow_null=True)
    question = QuestionSerializer(allow_null=True)


class GroundKeySerializer(Shape):
    ground = _key()
