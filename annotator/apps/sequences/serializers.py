from typing import Any

from rest_framework import serializers

from annotator.apps.accounts.serializers import actions_field
from annotator.formats.labels import MAX_COORDINATE_M, MAX_SIZE_M, MIN_SIZE_M
from annotator.server.rest import BaseField, FrameField, NumberField, Shape
from calibration.lens import LENSES
from calibration.readers.cameras_json import MAX_CAMERAS
from calibration.readers.ground import MAX_LEVEL_M
from calibration.region import MOST_CORNERS


def _numbers(required: bool = True) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), required=required)


def polygon_field(**options: Any) -> serializers.ListField:
    number = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    corner = serializers.ListField(child=number, min_length=2, max_length=2)
    return serializers.ListField(child=corner, min_length=3, max_length=MOST_CORNERS, **options)


def height_field(**options: Any) -> NumberField:
    return NumberField(min_value=-MAX_LEVEL_M, max_value=MAX_LEVEL_M, **options)


class UnknownClassSerializer(Shape):
    name = serializers.CharField()
    amount = serializers.CharField(help_text="Such as 12 boxes.")
    preset = serializers.CharField(allow_null=True, help_text="Which it would be added from.")


class ColumnSerializer(Shape):
    name = serializers.CharField()
    first = serializers.CharField(help_text="Its value in the first row.")
    role = serializers.CharField(help_text="Empty if it has none yet.")


class QuestionSerializer(Shape):
    option = serializers.CharField()
    text = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())
    classes = UnknownClassSerializer(many=True, required=False, help_text="For the option `classes`.")
    columns = ColumnSerializer(many=True, required=False, help_text="For the option `columns`.")
    roles = serializers.ListField(child=serializers.CharField(), required=False, help_text="That a column can have.")
    examples = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="For `pattern`: the first files under each choice."
    )


class ReliefSerializer(Shape):
    x0 = serializers.FloatField()
    y0 = serializers.FloatField()
    cell_m = serializers.FloatField()
    columns = serializers.IntegerField()
    rows = serializers.IntegerField()


class TerrainSerializer(Shape):
    """A ground. The cells of its relief are at `grounds/{key}/`."""

    key = serializers.CharField(allow_blank=True)
    name = serializers.CharField(allow_blank=True)
    summary = serializers.CharField()
    level = serializers.FloatField()
    relief = ReliefSerializer(allow_null=True)


class AnyCameraSerializer(Shape):
    """A camera that is not solved lacks its pose, or its lens too."""

    name = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    model = serializers.ChoiceField(list(LENSES), required=False)
    K = serializers.ListField(child=_numbers(), required=False)
    dist = _numbers(required=False)
    R = serializers.ListField(child=_numbers(), required=False)
    t = _numbers(required=False)
    time_offset = serializers.FloatField(default=0.0)
    time_drift = serializers.ListField(child=_numbers(), required=False)
    ignored = serializers.ListField(child=polygon_field(), required=False)


class AnyCalibrationSerializer(Shape):
    version = serializers.IntegerField(read_only=True)
    cameras = AnyCameraSerializer(many=True)


class VersionSerializer(AnyCalibrationSerializer):
    created = serializers.DateTimeField()
    region_polygon = polygon_field(source="region.corners", allow_null=True)
    ground = serializers.CharField(allow_blank=True, help_text="Its key; blank for the plane z = 0.")
    restores = serializers.IntegerField(allow_null=True, help_text="The version that it goes back to.")
    refit = serializers.UUIDField(allow_null=True, help_text="The refit, or the going back, that made it.")


class NewCalibrationSerializer(Shape):
    cameras = AnyCameraSerializer(many=True)
    base = BaseField()


class SequenceSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    project = serializers.IntegerField(source="project_id")
    synthetic = serializers.BooleanField()
    calibrated = serializers.BooleanField()
    camera_count = serializers.IntegerField()
    frame_count = serializers.IntegerField()
    duration_s = serializers.FloatField()


class FramesSerializer(Shape):
    numbers = serializers.ListField(child=serializers.IntegerField())
    times = _numbers()


class SequenceDetailSerializer(SequenceSerializer):
    can = actions_field()
    region = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    region_polygon = polygon_field(allow_null=True)
    terrain = TerrainSerializer()
    calibration = AnyCalibrationSerializer()
    frames = FramesSerializer()
    has_pictures = serializers.BooleanField()
    ground = _numbers()


class PictureQuery(Shape):
    width = serializers.IntegerField(min_value=16, required=False)


class PreviewsQuery(Shape):
    camera = serializers.ListField(child=serializers.IntegerField(min_value=0), min_length=1, max_length=MAX_CAMERAS)


class ChunksQuery(PreviewsQuery):
    also = serializers.ListField(child=FrameField(), default=list, help_text="More frames.")


class CropQuery(Shape):
    x = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    y = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    z = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    height = NumberField(min_value=MIN_SIZE_M, max_value=MAX_SIZE_M)
    length = NumberField(min_value=0, max_value=MAX_SIZE_M, default=0)
    width = NumberField(min_value=0, max_value=MAX_SIZE_M, default=0)
    yaw = NumberField(min_value=-7, max_value=7, default=0)


class StoredSetSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    imported = serializers.BooleanField(help_text="False for a detector's set.")
    confident_score = serializers.FloatField(help_text="Boxes with a lower score are doubtful.")


class DetectionsQuery(Shape):
    first = FrameField()
    last = FrameField()
    detection_set = serializers.IntegerField(required=False, help_text="By default, the first with boxes in a frame.")


class FrameBoxesSerializer(Shape):
    frame = serializers.IntegerField()
    detection_set = serializers.IntegerField()
    boxes = serializers.ListField(child=_numbers(), help_text="Each is camera, left, top, width, height and score.")
    labels = serializers.ListField(child=serializers.CharField(), help_text="Of each box, such as person or car.")


class DetectionsSerializer(Shape):
    sets = StoredSetSerializer(many=True, help_text="All those of the sequence that have boxes.")
    frames = FrameBoxesSerializer(many=True, help_text="Without the frames that were not searched.")
