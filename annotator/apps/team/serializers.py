from rest_framework import serializers

from annotator.apps.accounts.roles import Role
from annotator.apps.audits.serializers import AuditSerializer
from annotator.apps.sequences.serializers import SequenceSerializer
from annotator.apps.team.models import Stage
from annotator.apps.team.services import MAX_ASSIGNMENTS
from annotator.server.rest import BaseQuery, FrameField, Shape


class RangeNoteSerializer(Shape):
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")


class SubmissionSerializer(RangeNoteSerializer, BaseQuery):
    pass


class AssigningSerializer(RangeNoteSerializer):
    assignees = serializers.ListField(child=serializers.CharField(max_length=150), min_length=1, max_length=200)
    first = FrameField(required=False)
    last = FrameField(required=False)
    ranges_each = serializers.IntegerField(min_value=1, max_value=MAX_ASSIGNMENTS, required=False)


class ReassigningSerializer(BaseQuery):
    assignee = serializers.CharField(max_length=150)


class RangeVerdictSerializer(SubmissionSerializer):
    approved = serializers.BooleanField()
    revision = serializers.IntegerField(
        min_value=0,
        max_value=2**53,
        required=False,
        help_text="That of the range's report. Approving is refused if its labels have changed since.",
    )


class AssignmentEventSerializer(Shape):
    author = serializers.CharField(source="author.username")
    state = serializers.ChoiceField(Stage.values)
    note = serializers.CharField(allow_blank=True)
    created = serializers.DateTimeField()


class AssignmentSerializer(Shape):
    id = serializers.IntegerField()
    project = serializers.IntegerField(source="sequence.project_id")
    sequence = serializers.IntegerField(source="sequence_id")
    sequence_name = serializers.CharField(source="sequence.name")
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    frame_count = serializers.IntegerField()
    assignee = serializers.CharField(source="assignee.username")
    state = serializers.ChoiceField(Stage.values)
    events = AssignmentEventSerializer(many=True)
    version = serializers.IntegerField(source="events.count")


def _numbers(meaning: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=meaning)


class BoundarySerializer(Shape):
    before = serializers.IntegerField(help_text="The frame before it.")
    after = serializers.IntegerField(help_text="The frame after it.")
    crossing = _numbers("The numbers of those who have a track on both sides.")
    stopping = _numbers("Those whose track stops at it.")
    starting = _numbers("Those whose track starts at it.")
    twins = serializers.ListField(child=_numbers("A track that ends near it, and one that begins at the same place."))


class RangeReportSerializer(Shape):
    assignment = AssignmentSerializer()
    revision = serializers.IntegerField()
    people = serializers.IntegerField()
    proposed_people = serializers.IntegerField()
    unverified_people = serializers.IntegerField()
    cuboids = serializers.IntegerField()
    proposed_cuboids = serializers.IntegerField(help_text="Nobody has checked them, and approving accepts them.")
    undone_frames = serializers.IntegerField(help_text="Approving marks them done.")
    open_comments = serializers.IntegerField()
    edits_since_approval = serializers.IntegerField()
    start = BoundarySerializer(allow_null=True)
    end = BoundarySerializer(allow_null=True)


class WorkSerializer(Shape):
    own = AssignmentSerializer(many=True)
    to_review = AssignmentSerializer(many=True)


class FramesByStateSerializer(Shape):
    assigned = serializers.IntegerField()
    sent_back = serializers.IntegerField()
    in_review = serializers.IntegerField()
    approved = serializers.IntegerField()


class PersonProgressSerializer(Shape):
    username = serializers.CharField()
    role = serializers.ChoiceField(Role.values, allow_null=True, help_text="Null for a former member.")
    frames = FramesByStateSerializer()
    edits = serializers.IntegerField()
    recent_edits = serializers.IntegerField(help_text="In the last 7 days.")
    last_edit = serializers.DateTimeField(allow_null=True)


class SequenceProgressSerializer(Shape):
    id = serializers.IntegerField(source="sequence.id")
    name = serializers.CharField(source="sequence.name")
    frame_count = serializers.IntegerField(source="sequence.frame_count")
    frames = FramesByStateSerializer()
    done_frames = serializers.IntegerField()


class TeamProgressSerializer(Shape):
    people = PersonProgressSerializer(many=True)
    sequences = SequenceProgressSerializer(many=True)


class OverviewCameraSerializer(Shape):
    name = serializers.CharField()
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    K = serializers.ListField(child=serializers.ListField(child=serializers.FloatField()), required=False)
    pixel_aspect = serializers.FloatField(help_text="A pixel's width over its height, as the recording states it.")
    has_pose = serializers.BooleanField()
    has_pictures = serializers.BooleanField()


class TracksByStateSerializer(Shape):
    """A track counts once, under the lowest state of its segments."""

    proposed = serializers.IntegerField()
    accepted = serializers.IntegerField()
    verified = serializers.IntegerField()


class LatestReleaseSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created = serializers.DateTimeField()
    outdated = serializers.BooleanField(help_text="The labels were edited since, or the calibration has changed.")


class SequenceOverviewSerializer(Shape):
    sequence = SequenceSerializer()
    cameras = OverviewCameraSerializer(many=True)
    middle_frame = serializers.IntegerField(allow_null=True)
    has_boxes = serializers.BooleanField()
    runs = serializers.IntegerField()
    untracked_frames = serializers.IntegerField(
        help_text="Not done, and outside every run. Without a run, outside the time that the tracks span."
    )
    tracks = TracksByStateSerializer()
    open_comments = serializers.IntegerField()
    audit = AuditSerializer(allow_null=True, help_text="The newest.")
    done_frames = serializers.IntegerField()
    first_undone_frame = serializers.IntegerField(allow_null=True)
    release = LatestReleaseSerializer(allow_null=True, help_text="The newest that has a name of its own.")
