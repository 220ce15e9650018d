from argparse import ArgumentTypeError
from typing import Any

from rest_framework import serializers

from annotator.apps.sequences.serializers import (
    AnyCameraSerializer,
    QuestionSerializer,
    SequenceSerializer,
    height_field,
    polygon_field,
)
from annotator.formats.answers import IDENTITIES, MAX_STRIDE, ORIENTATIONS, RECORDED
from annotator.server import arguments
from annotator.server.rest import BaseField, ClassAnswersField, NumberField, Shape
from calibration.lens import LENSES
from calibration.readers.ground import UPS
from calibration.readers.keys import NAMEABLE
from calibration.readers.matrices import QUATERNION_ORDERS
from calibration.readers.settling import METRES_PER_UNIT, UNITS
from calibration.readers.stated import MAX_OFFSET_S
from calibration.reframing import Reframing
from calibration.region import Region


def _name(**options: Any) -> serializers.CharField:
    """Of a file, which may begin or end with a space."""
    return serializers.CharField(max_length=4096, trim_whitespace=False, **options)


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=_name(), **options)


def _offsets(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=NumberField(min_value=-MAX_OFFSET_S, max_value=MAX_OFFSET_S), **options)


def _rectangle(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=NumberField(), min_length=4, max_length=4, **options)


class BeginningSerializer(Shape):
    server_folder = _name(required=False)
    sequence = serializers.IntegerField(required=False, min_value=1, max_value=2**62)


class ImportSerializer(Shape):
    id = serializers.IntegerField()
    project = serializers.IntegerField(source="project_id")
    sequence = serializers.IntegerField(source="sequence_id", allow_null=True)
    author = serializers.CharField(source="author.username")
    server_folder = serializers.CharField()
    uploading = serializers.BooleanField()
    file_count = serializers.IntegerField()
    size = serializers.IntegerField()
    touched = serializers.DateTimeField()


class UploadingSerializer(Shape):
    uploading = serializers.BooleanField()


class UploadSerializer(Shape):
    path = _name()
    size = serializers.IntegerField(min_value=0, max_value=2**62)
    modified = serializers.IntegerField(min_value=0, max_value=2**42)


class PieceQuery(UploadSerializer):
    offset = serializers.IntegerField(min_value=0)


class ReceivedSerializer(Shape):
    received = serializers.IntegerField()


class FolderQuery(Shape):
    path = _name(required=False)


class FoldersSerializer(Shape):
    above = serializers.CharField(allow_null=True)
    folders = _texts()


class AnswersSerializer(Shape):
    """See `formats.answers.Answers`. Paths are those of an inspection."""

    calibration = _name(required=False)
    uncalibrated = serializers.BooleanField(required=False)
    units = serializers.ChoiceField(UNITS, required=False)
    lens = serializers.ChoiceField(list(LENSES), required=False)
    keys = serializers.DictField(child=_name(), required=False)
    quaternion = serializers.ChoiceField(QUATERNION_ORDERS, required=False)
    invert_poses = serializers.BooleanField(required=False)
    image_size = serializers.CharField(required=False)
    fit = serializers.ChoiceField([fit.value for fit in Reframing], required=False)
    orientation = serializers.ChoiceField(ORIENTATIONS, required=False)
    pattern = serializers.CharField(required=False)
    pair = serializers.DictField(child=_name(allow_blank=True), required=False)
    leave_out = _texts(required=False)
    fps = NumberField(min_value=1e-6, max_value=1e6, required=False)
    stride = serializers.IntegerField(min_value=1, max_value=MAX_STRIDE, required=False)
    region = _rectangle(required=False)
    ground_units = serializers.ChoiceField(list(METRES_PER_UNIT), required=False)
    ground_up = serializers.ChoiceField(UPS, required=False)
    ground_below = height_field(required=False)
    ground_level = height_field(required=False)
    offset = _offsets(required=False)
    reference = _name(required=False)
    labels = _name(required=False)
    complete = serializers.BooleanField(required=False)
    detections = _texts(required=False)
    camera = _name(required=False)
    identity = serializers.ChoiceField(IDENTITIES, required=False, help_text="Makes labels of the `detections`.")
    columns = _name(required=False)
    box_size = serializers.CharField(required=False)
    first_frame = serializers.IntegerField(min_value=0, max_value=1, required=False)
    classes = ClassAnswersField()
    replace = _name(required=False)

    def validate_image_size(self, text: str) -> tuple[int, int] | str:
        return text if text == RECORDED else self.validate_box_size(text)

    def validate_box_size(self, text: str) -> tuple[int, int]:
        try:
            return arguments.picture_size(text)
        except ArgumentTypeError as error:
            raise serializers.ValidationError(str(error)) from None

    def validate_keys(self, keys: dict[str, str]) -> dict[str, str]:
        if not keys.keys() <= NAMEABLE.keys():
            raise serializers.ValidationError(f"a key can be named for {', '.join(NAMEABLE)}")
        return keys

    def validate_fit(self, text: str) -> Reframing:
        return Reframing(text)

    def validate_region(self, bounds: list[float]) -> Region:
        return Region(*bounds)


class FinishingSerializer(Shape):
    name = serializers.CharField(allow_blank=True, default="")
    answers = AnswersSerializer(default=dict)
    base = BaseField()


class FinishedSerializer(Shape):
    sequence = serializers.IntegerField()


class FoundFileSerializer(Shape):
    path = serializers.CharField()
    format = serializers.CharField()
    unsure = serializers.BooleanField(help_text="It is a table that may hold something else.")


class ClockSerializer(Shape):
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    pixel_aspect = serializers.FloatField(help_text="A pixel's width over its height, as the recording states it.")
    pictures = serializers.IntegerField()
    first_s = serializers.FloatField()
    last_s = serializers.FloatField()
    period_s = serializers.FloatField()
    is_video = serializers.BooleanField()


class FoundViewSerializer(Shape):
    name = serializers.CharField()
    files = serializers.IntegerField()
    is_video = serializers.BooleanField()
    # Empty for no calibration, and null while that is open.
    camera = serializers.CharField(allow_null=True)
    left_out = serializers.BooleanField()
    clock = ClockSerializer(allow_null=True)


class PreviewViewSerializer(Shape):
    camera = AnyCameraSerializer()
    clock = ClockSerializer(allow_null=True)


class PreviewSerializer(Shape):
    views = PreviewViewSerializer(many=True)
    fps = serializers.FloatField()
    own_times = serializers.BooleanField()
    # The camera whose pictures are the frames, where that is not the one that starts first.
    reference = serializers.CharField(allow_null=True)
    region = _rectangle(allow_null=True)
    region_polygon = polygon_field(allow_null=True)
    ground_level = serializers.FloatField()
    ground = _rectangle(allow_null=True)
    notes = _texts()
    doubts = _texts()


class SummarySerializer(Shape):
    frame_count = serializers.IntegerField()
    labels = serializers.CharField(allow_null=True)
    # How many frames will be marked done, and of how many more the labels do not say whether they have everyone.
    done_frames = serializers.IntegerField()
    unstated_frames = serializers.IntegerField()
    box_count = serializers.IntegerField()
    replaced = serializers.CharField(allow_null=True)


class CalibrationKeySerializer(Shape):
    role = serializers.CharField()
    meaning = serializers.CharField()
    # The key in use.
    key = serializers.CharField(allow_null=True)
    choices = _texts()


class InspectionSerializer(Shape):
    suggested_name = serializers.CharField()
    calibrations = FoundFileSerializer(many=True)
    labels = FoundFileSerializer(many=True)
    detections = FoundFileSerializer(many=True)
    unrecognised = _texts()
    unrecognised_count = serializers.IntegerField()
    views = FoundViewSerializer(many=True)
    # For a stored sequence: how many videos and pictures there are, and the version of its calibration.
    recording_files = serializers.IntegerField()
    version = serializers.IntegerField(allow_null=True)
    calibration = serializers.CharField(allow_null=True)
    cameras = _texts()
    # Empty for a format whose keys are fixed.
    keys = CalibrationKeySerializer(many=True)
    seems_inverted = serializers.BooleanField()
    # The question about classes that the project lacks, whether or not it has been answered.
    classes = QuestionSerializer(allow_null=True)
    # At most one of these three and `summary` is set: it is as far as the import has come.
    reading = serializers.CharField(allow_null=True)
    question = QuestionSerializer(allow_null=True)
    problem = serializers.CharField(allow_null=True)
    preview = PreviewSerializer(allow_null=True)
    summary = SummarySerializer(allow_null=True)


class MomentQuery(Shape):
    recording = _name()
    time = NumberField()
    step = serializers.IntegerField(min_value=-1000, max_value=1000, default=0)
    width = serializers.IntegerField(min_value=16, required=False)
    # For an import's recordings, unless its preview has `own_times`.
    fps = NumberField(min_value=1e-6, max_value=1e6, required=False)


class OffsetsSerializer(Shape):
    offsets = _offsets()


class NewOffsetsSerializer(OffsetsSerializer):
    base = BaseField()


class SetupSerializer(Shape):
    # Of its calibration.
    version = serializers.IntegerField()
    sequence = SequenceSerializer()
    preview = PreviewSerializer()
    # The camera whose pictures are the sequence's frames.
    reference = serializers.CharField(allow_null=True)
