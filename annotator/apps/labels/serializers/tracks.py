"""The shapes of tracks, comments and edits."""

from rest_framework import serializers

from annotator.apps.labels.models import Origin, State
from annotator.apps.labels.serializers.operations import MAX_REVISION
from annotator.server.rest import CuboidSerializer, FrameField, GroundPlaceSerializer, Shape


class TouchSerializer(Shape):
    identity = serializers.UUIDField(source="identity.uuid")
    first = serializers.IntegerField()
    last = serializers.IntegerField()


class EditSerializer(Shape):
    revision = serializers.IntegerField()
    id = serializers.UUIDField(source="uuid")
    client = serializers.UUIDField(allow_null=True)
    kind = serializers.CharField(source="change.kind")
    author = serializers.CharField(source="author.username")
    created = serializers.DateTimeField()
    touched = TouchSerializer(many=True, source="touches")


class HistoryEntrySerializer(EditSerializer):
    change = serializers.DictField()


class RestoreQuery(Shape):
    revision = serializers.IntegerField(min_value=0, max_value=MAX_REVISION)


class RestorePreviewSerializer(Shape):
    also = serializers.ListField(child=serializers.IntegerField())


class DeletedQuery(Shape):
    identity = serializers.UUIDField(required=False)
    number = serializers.RegexField(r"^[0-9]{1,20}$", required=False, help_text="The first digits of the number.")


class DeletedTrackSerializer(Shape):
    identity = serializers.UUIDField(source="person.uuid")
    number = serializers.IntegerField(source="person.number")
    label = serializers.CharField(source="person.label")  # type: ignore[assignment]
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    author = serializers.CharField(source="edit.author.username")
    deleted = serializers.DateTimeField(source="edit.created")


class CommentSerializer(Shape):
    id = serializers.UUIDField(source="uuid")
    identity = serializers.UUIDField(source="identity.uuid", allow_null=True)
    place = GroundPlaceSerializer(allow_null=True, help_text="Of a comment without an `identity`.")
    frame = serializers.IntegerField()
    author = serializers.CharField(source="author.username")
    text = serializers.CharField()
    resolved = serializers.BooleanField()
    created = serializers.DateTimeField()


class NotesSerializer(Shape):
    revision = serializers.IntegerField()
    comments = CommentSerializer(many=True)
    done = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))


class ProgressSerializer(Shape):
    sequence = serializers.IntegerField()
    done_frames = serializers.IntegerField()
    people = serializers.IntegerField()
    people_to_review = serializers.IntegerField()
    open_comments = serializers.IntegerField()


class FeedSerializer(Shape):
    revision = serializers.IntegerField()
    calibration_version = serializers.IntegerField()
    edits = EditSerializer(many=True)


class FeedQuery(Shape):
    after = serializers.IntegerField(min_value=0, max_value=MAX_REVISION, default=0)
    brief = serializers.BooleanField(default=False, help_text="Leave `touched` empty for runs and imports.")


class _TracksQuery(Shape):
    identity = serializers.ListField(child=serializers.UUIDField(), max_length=100, required=False)


class OutlineQuery(_TracksQuery):
    at_least = serializers.IntegerField(
        min_value=0, max_value=MAX_REVISION, required=False, help_text="Any revision from this one on will do."
    )


class WindowQuery(_TracksQuery):
    first = FrameField()
    last = FrameField()
    every_segment = serializers.BooleanField(default=False, help_text="Also those outside, without their keyframes.")
    background = serializers.BooleanField(default=False, help_text="The answer may wait for other users' edits.")


class KeyframeSerializer(Shape):
    frame = serializers.IntegerField()
    origin = serializers.ChoiceField(Origin.values)
    cuboid = CuboidSerializer()
    own_size = serializers.BooleanField()
    occluded = serializers.ListField(child=serializers.IntegerField())


class SegmentOutlineSerializer(Shape):
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    state = serializers.ChoiceField(State.labels)


class SegmentSerializer(SegmentOutlineSerializer):
    keyframes = KeyframeSerializer(many=True)


class AttributeSpanSerializer(Shape):
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    attributes = serializers.DictField()


class TrackOutlineSerializer(Shape):
    id = serializers.UUIDField()
    number = serializers.IntegerField()
    label = serializers.CharField()  # type: ignore[assignment]
    attributes = serializers.DictField()
    attribute_spans = AttributeSpanSerializer(
        many=True, required=False, help_text="Where there are any: in their frames, they override `attributes`."
    )
    locked = serializers.BooleanField()
    segments = SegmentOutlineSerializer(many=True)


class TrackSerializer(TrackOutlineSerializer):
    segments = SegmentSerializer(many=True)


class OutlineSerializer(Shape):
    revision = serializers.IntegerField()
    tracks = TrackOutlineSerializer(many=True)


class WindowSerializer(OutlineSerializer):
    tracks = TrackSerializer(many=True)
