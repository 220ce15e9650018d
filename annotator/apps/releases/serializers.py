"""The shapes of the releases' requests and answers."""

from typing import Any, get_args

from rest_framework import serializers

from annotator.apps.audits.serializers import ErrorRateSerializer
from annotator.apps.labels.serializers.labelling import ClassCountSerializer, CuboidErrorsSerializer
from annotator.apps.releases.checks import AUDIT, KINDS
from annotator.apps.releases.frozen.contents import Actors, Scene
from annotator.apps.releases.splits import MAX_GAP_S, MAX_SEQUENCES, MAX_SPLITS
from annotator.formats.registry import FORMATS
from annotator.server.rest import BaseField, ClassAnswersField, FrameField, NumberField, Shape


def _id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**53, **options)


def _flag() -> serializers.BooleanField:
    return serializers.BooleanField(required=False)


def _texts() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


def _numbers() -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField())


class ExportOptionsSerializer(Shape):
    format = serializers.ChoiceField(list(FORMATS))
    pictures = _flag()
    blur_heads = _flag()
    detections = _flag()
    embeddings = _flag()
    include_undone = _flag()
    tight_boxes = _flag()


class SplitRangeSerializer(Shape):
    name = serializers.CharField(max_length=100)
    first = FrameField()
    last = FrameField()


class ExportSerializer(ExportOptionsSerializer):
    splits = serializers.ListField(child=SplitRangeSerializer(), required=False, max_length=MAX_SPLITS)
    include_proposed = _flag()
    only_done = _flag()


class PlannedRangeSerializer(Shape):
    sequence = _id()
    first = FrameField(required=False)
    last = FrameField(required=False)


class PlannedSplitSerializer(Shape):
    name = serializers.CharField(max_length=100, allow_blank=True)
    withheld = _flag()
    ranges = serializers.ListField(child=PlannedRangeSerializer(), required=False, max_length=MAX_SEQUENCES)
    share = NumberField(required=False, min_value=0, max_value=1e6)


class ReleasePlanSerializer(Shape):
    sequences = serializers.ListField(child=_id(), max_length=MAX_SEQUENCES)
    splits = serializers.ListField(child=PlannedSplitSerializer(), required=False, max_length=MAX_SPLITS)
    gap_s = NumberField(required=False, min_value=0, max_value=MAX_GAP_S)
    include_proposed = _flag()
    include_undone = _flag()


class DatasetCardSerializer(Shape):
    description = serializers.CharField(required=False, allow_blank=True, max_length=10_000)
    authors = serializers.CharField(required=False, allow_blank=True, max_length=500)
    licence = serializers.CharField(required=False, allow_blank=True, max_length=500)
    scene = serializers.ChoiceField(get_args(Scene), required=False)
    actors = serializers.ChoiceField(get_args(Actors), required=False)


class FreezeSerializer(ReleasePlanSerializer):
    name = serializers.CharField(max_length=100)
    card = DatasetCardSerializer(required=False)
    base = BaseField()


class _Counts(Shape):
    frames = serializers.IntegerField()
    done_frames = serializers.IntegerField()
    people = serializers.IntegerField()
    objects = serializers.IntegerField(default=0, help_text="Tracks of the classes that are not people.")
    cuboids = serializers.IntegerField()
    proposed_cuboids = serializers.IntegerField()
    frames_left_out = serializers.IntegerField()


class ReleasePartSerializer(_Counts):
    split = serializers.CharField()
    sequence = serializers.IntegerField(help_text="The sequence's id.")
    first = serializers.IntegerField()
    last = serializers.IntegerField()


class ReleaseSplitSerializer(_Counts):
    name = serializers.CharField()
    withheld = serializers.BooleanField()


class SharedPersonSerializer(Shape):
    sequence = serializers.IntegerField()
    id = serializers.IntegerField()
    frame = serializers.IntegerField()
    splits = _texts()


class PlanCountsSerializer(Shape):
    parts = ReleasePartSerializer(many=True)
    shared_count = serializers.IntegerField()
    shared = SharedPersonSerializer(many=True)
    problem = serializers.CharField(allow_null=True)


class FindingSerializer(Shape):
    sequence = serializers.IntegerField()
    frame = serializers.IntegerField()
    person = serializers.IntegerField(allow_null=True)
    text = serializers.CharField()


class FindingsSerializer(Shape):
    kind = serializers.ChoiceField([*KINDS, AUDIT])
    title = serializers.CharField()
    consequence = serializers.CharField()
    count = serializers.IntegerField()
    findings = FindingSerializer(many=True)
    notes = FindingSerializer(many=True, help_text="What is in order, and worth knowing: the audits that passed.")
    version = serializers.IntegerField(help_text="Of the whole check, so the same in each group.")


class WorkOverviewSerializer(Shape):
    people = _numbers()
    proposed = _numbers()
    done = _numbers()


class ExportFormatSerializer(Shape):
    name = serializers.ChoiceField(list(FORMATS))
    title = serializers.CharField()
    lacks = serializers.CharField()
    needs_pictures = serializers.BooleanField()
    holds_boxes = serializers.BooleanField(help_text="It has 2D boxes, which can be tight.")
    holds_detections = serializers.BooleanField()
    marks_done = serializers.BooleanField(help_text="Otherwise it leaves out the frames that are not done.")


class ReleaseSerializer(Shape):
    id = serializers.IntegerField()
    project = serializers.IntegerField(source="project_id")
    name = serializers.CharField()
    automatic = serializers.BooleanField()
    author = serializers.CharField(source="author.username")
    created = serializers.DateTimeField()
    sha256 = serializers.CharField()
    splits = ReleaseSplitSerializer(many=True)


class ReleasedSequenceSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    synthetic = serializers.BooleanField()
    revision = serializers.IntegerField()
    calibration_version = serializers.IntegerField()
    has_pictures = serializers.BooleanField()
    detections = serializers.CharField(allow_blank=True)
    embeddings = serializers.CharField(allow_blank=True)


class ReleasedAuditSerializer(Shape):
    sequence = serializers.IntegerField()
    outcome = serializers.CharField(help_text="As it was when the release was frozen.")
    rates = ErrorRateSerializer(many=True)


class ReleaseDetailSerializer(Shape):
    release = ReleaseSerializer()
    card = DatasetCardSerializer()
    include_proposed = serializers.BooleanField()
    include_undone = serializers.BooleanField()
    gap_s = serializers.FloatField()
    sequences = ReleasedSequenceSerializer(many=True)
    scorable_classes = serializers.ListField(child=serializers.CharField(), help_text="Each has a leaderboard.")
    parts = ReleasePartSerializer(many=True)
    audits = ReleasedAuditSerializer(many=True)


class ExportFileSerializer(Shape):
    name = serializers.CharField()
    size = serializers.IntegerField()
    sha256 = serializers.CharField()
    withheld = serializers.BooleanField()


class FinishedExportSerializer(Shape):
    id = serializers.IntegerField()
    title = serializers.CharField()
    notes = serializers.CharField(allow_blank=True)
    files = ExportFileSerializer(many=True)
    created = serializers.DateTimeField()


class PreviewVideoSerializer(Shape):
    part = serializers.IntegerField(min_value=0, max_value=MAX_SPLITS * MAX_SEQUENCES)
    blur_heads = serializers.BooleanField(default=False)


class CameraCountSerializer(Shape):
    name = serializers.CharField()
    boxes = serializers.IntegerField()
    per_frame = serializers.FloatField()


class CoverageSerializer(Shape):
    area_m2 = serializers.FloatField()
    shares = _numbers()
    mean_cameras = serializers.FloatField()


class SequenceStatisticsSerializer(Shape):
    name = serializers.CharField()
    cameras = CameraCountSerializer(many=True)
    coverage = CoverageSerializer()


class CardCellSerializer(Shape):
    name = serializers.CharField()
    value = serializers.CharField()


class ReleaseStatisticsSerializer(Shape):
    frames = serializers.IntegerField()
    done_frames = serializers.IntegerField()
    people = serializers.IntegerField()
    objects = serializers.IntegerField()
    cuboids = serializers.IntegerField()
    boxes = serializers.IntegerField()
    mean_people = serializers.FloatField()
    most_people = serializers.IntegerField()
    shared_people = serializers.IntegerField()
    origins = serializers.DictField(child=serializers.IntegerField())
    states = serializers.DictField(child=serializers.IntegerField())
    median_track_length = serializers.FloatField()
    sequences = SequenceStatisticsSerializer(many=True)
    row = CardCellSerializer(many=True)


class _Changed(Shape):
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    changed = serializers.IntegerField()


class PersonChangeSerializer(_Changed):
    id = serializers.IntegerField()
    name = serializers.CharField(help_text="Such as Person 3 or Suitcase 4.")
    frame = serializers.IntegerField()
    note = serializers.CharField(allow_blank=True)


class SequenceChangeSerializer(_Changed):
    name = serializers.CharField()
    position = serializers.IntegerField(allow_null=True)
    notes = _texts()
    people_changed = serializers.IntegerField()
    people = PersonChangeSerializer(many=True)


class ReleaseDifferenceSerializer(Shape):
    notes = _texts()
    sequences = SequenceChangeSerializer(many=True)


class ResultFilesSerializer(Shape):
    split = serializers.CharField(max_length=100)
    name = serializers.CharField(max_length=100, required=False, allow_blank=True)
    classes = ClassAnswersField()
    files = serializers.ListField(child=serializers.FileField(), min_length=1, max_length=MAX_SEQUENCES)
    scored_class = serializers.CharField(max_length=50, required=False, help_text="By default, every class.")


class ClassMetricsSerializer(CuboidErrorsSerializer):
    HOTA = serializers.FloatField()
    MOTA = serializers.FloatField()
    IDF1 = serializers.FloatField()
    DetA = serializers.FloatField()
    AssA = serializers.FloatField()
    MT = serializers.FloatField()
    ML = serializers.FloatField()
    mean_error_m = serializers.FloatField(allow_null=True)
    switches = serializers.IntegerField()
    false = serializers.IntegerField()
    missed = serializers.IntegerField()
    labels = serializers.IntegerField()
    scored_class = serializers.CharField(
        allow_null=True, help_text="`person` stands for every class of people. Null if all classes were scored as one."
    )
    classes = ClassCountSerializer(many=True, default=list)
    coverage = serializers.FloatField(
        allow_null=True, help_text="The percentage of the frames with labels in which the result has a track."
    )


class EntryMetricsSerializer(ClassMetricsSerializer):
    by_class = ClassMetricsSerializer(many=True, default=list, help_text="Empty if only `scored_class` was scored.")
    frames = serializers.IntegerField()
    ignored = serializers.IntegerField()
    proposed_cuboids = serializers.IntegerField(allow_null=True, help_text="Unreviewed ones in the scored frames.")


class LeaderboardEntrySerializer(Shape):
    id = serializers.IntegerField()
    split = serializers.CharField()
    name = serializers.CharField()
    author = serializers.CharField(source="author.username")
    created = serializers.DateTimeField()
    metrics = EntryMetricsSerializer()
