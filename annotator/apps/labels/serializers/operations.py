"""The shape of each kind of operation."""

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema_field
from rest_framework import serializers

from annotator.apps.labels.changes.stretches import KeyframeRows
from annotator.apps.labels.models import CUBOID_FIELDS, State
from annotator.data.checking import checked_array
from annotator.server.rest import CuboidSerializer, FrameField, GroundPlaceSerializer, Shape, SizeSerializer

MAX_REVISION = 2**53
MAX_BATCH = 1000
MAX_STRETCHES, MAX_KEYFRAMES = 100, 5000


class _OnePerson(Shape):
    identity = serializers.UUIDField()


def _optional(fields: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    for name in names:
        fields[name].required = False
    return fields


class ChangedFieldsSerializer(CuboidSerializer):
    """Any of a cuboid's fields."""

    def get_fields(self) -> dict[str, Any]:
        return _optional(super().get_fields(), CUBOID_FIELDS)


class CreateSerializer(_OnePerson):
    kind = serializers.ChoiceField(["create"])
    frame = FrameField()
    cuboid = CuboidSerializer()
    label = serializers.CharField(required=False)  # type: ignore[assignment]


class SetKeyframeSerializer(_OnePerson):
    kind = serializers.ChoiceField(["set_keyframe"])
    frame = FrameField()
    cuboid = ChangedFieldsSerializer()
    existing = serializers.BooleanField(required=False, help_text="Refuse it unless the track is in that frame.")
    extend = serializers.BooleanField(default=True)
    own_size = serializers.BooleanField(required=False)


@extend_schema_field({"type": "array", "items": {"type": "array", "items": {"type": "number"}}})
class KeyframeRowsField(serializers.ListField):
    """Checked as one array, since a serializer for each row would take longer than storing it."""

    def to_internal_value(self, data: Any) -> Any:
        table = checked_array(data, ("n", 1 + len(CUBOID_FIELDS)), "keyframes")
        frames = checked_array(table[:, 0], ("n",), "a stretch's frames", int)
        if not len(frames) or (np.diff(frames) <= 0).any():
            raise serializers.ValidationError("there must be at least one, and their frames must rise.")
        for frame, *cuboid in (table.min(axis=0).tolist(), table.max(axis=0).tolist()):
            PointSerializer.check({"frame": frame, "cuboid": dict(zip(CUBOID_FIELDS, cuboid, strict=True))})
        return KeyframeRows(table)


class StretchSerializer(_OnePerson):
    keyframes = KeyframeRowsField(help_text="Each is frame, x, y, z, length, width, height and yaw.")
    label = serializers.CharField(max_length=50, required=False, help_text="Makes a new track of this class.")  # type: ignore[assignment]


class SetStretchesSerializer(Shape):
    kind = serializers.ChoiceField(["set_stretches"])
    stretches = serializers.ListField(child=StretchSerializer(), min_length=1, max_length=MAX_STRETCHES)
    state = serializers.ChoiceField(State.labels, help_text="Of the frames that a track did not have.")

    def validate_stretches(self, stretches: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if sum(len(each["keyframes"].table) for each in stretches) > MAX_KEYFRAMES:
            raise serializers.ValidationError(f"they may have at most {MAX_KEYFRAMES:,} keyframes.")
        return stretches


class DeleteKeyframeSerializer(_OnePerson):
    kind = serializers.ChoiceField(["delete_keyframe"])
    frame = FrameField()


class ResizeSerializer(_OnePerson, SizeSerializer):
    kind = serializers.ChoiceField(["resize"])

    def get_fields(self) -> dict[str, Any]:
        return _optional(super().get_fields(), ("length", "width", "height"))


class AcceptSerializer(Shape):
    kind = serializers.ChoiceField(["accept"])
    identities = serializers.ListField(child=serializers.UUIDField(), min_length=1, max_length=10_000)
    state = serializers.ChoiceField(["accepted", "verified"])
    first = FrameField(required=False)
    last = FrameField(required=False)


class SplitSerializer(_OnePerson):
    kind = serializers.ChoiceField(["split"])
    frame = FrameField()
    new_identity = serializers.UUIDField()


class MergeSerializer(_OnePerson):
    kind = serializers.ChoiceField(["merge"])
    other = serializers.UUIDField()
    bridge = serializers.BooleanField(required=False)
    prefer = serializers.ChoiceField(["identity", "other"], required=False)


class SwapSerializer(_OnePerson):
    kind = serializers.ChoiceField(["swap"])
    other = serializers.UUIDField()
    frame = FrameField()
    interpolate = serializers.BooleanField(required=False)


class DeleteSerializer(_OnePerson):
    kind = serializers.ChoiceField(["delete"])
    first = FrameField(required=False)
    last = FrameField(required=False)


class UndoSerializer(Shape):
    kind = serializers.ChoiceField(["undo"])
    target = serializers.UUIDField()


class RestoreSerializer(_OnePerson):
    kind = serializers.ChoiceField(["restore"])
    revision = serializers.IntegerField(min_value=0, max_value=MAX_REVISION)


class UndeleteSerializer(_OnePerson):
    kind = serializers.ChoiceField(["undelete"])


class PointSerializer(Shape):
    frame = FrameField()
    cuboid = CuboidSerializer()


class ReplacedSerializer(_OnePerson):
    first = FrameField()
    last = FrameField()


class ExtendSerializer(_OnePerson):
    kind = serializers.ChoiceField(["extend"])
    stretches = serializers.ListField(
        child=serializers.ListField(child=PointSerializer(), min_length=1, max_length=5000), min_length=1, max_length=2
    )
    replaces = serializers.ListField(child=ReplacedSerializer(), max_length=MAX_BATCH)


class JoinsSerializer(Shape):
    first = FrameField()
    last = FrameField()


class AcceptCandidateSerializer(_OnePerson):
    kind = serializers.ChoiceField(["accept_candidate"])
    points = serializers.ListField(child=PointSerializer(), min_length=1, max_length=5000)
    joins = JoinsSerializer(required=False, help_text="To continue a track: the frames in which it is joined to it.")
    label = serializers.CharField(max_length=50, required=False, help_text="The new track's class.")  # type: ignore[assignment]


class FollowWalkSerializer(_OnePerson):
    kind = serializers.ChoiceField(["follow_walk"])


class ReverseHeadingSerializer(_OnePerson):
    kind = serializers.ChoiceField(["reverse_heading"])


class OccludeSerializer(_OnePerson):
    kind = serializers.ChoiceField(["occlude"])
    frame = FrameField()
    camera = serializers.IntegerField(min_value=0)
    occluded = serializers.BooleanField()


class RenumberSerializer(_OnePerson):
    kind = serializers.ChoiceField(["renumber"])
    # Leaves room for the numbers that are given out after it.
    number = serializers.IntegerField(min_value=0, max_value=999_999_999)


class DescribeSerializer(_OnePerson):
    kind = serializers.ChoiceField(["describe"])
    label = serializers.CharField(required=False)  # type: ignore[assignment]
    attributes = serializers.DictField(required=False)
    locked = serializers.BooleanField(required=False)


class SetAttributeSerializer(_OnePerson):
    kind = serializers.ChoiceField(["set_attribute"])
    name = serializers.CharField(max_length=50)
    value = serializers.JSONField(allow_null=True, help_text="Null clears it.")
    first = FrameField()
    last = FrameField(required=False, help_text="Without it, until the attribute next changes.")


class AddCommentSerializer(Shape):
    kind = serializers.ChoiceField(["comment"])
    identity = serializers.UUIDField(required=False)
    place = GroundPlaceSerializer(required=False, help_text="Instead of `identity`, for an unlabelled object.")
    comment = serializers.UUIDField()
    frame = FrameField()
    text = serializers.CharField(max_length=5000)


class ResolveCommentSerializer(Shape):
    kind = serializers.ChoiceField(["resolve_comment"])
    comment = serializers.UUIDField()
    resolved = serializers.BooleanField()


class MarkDoneSerializer(Shape):
    kind = serializers.ChoiceField(["mark_done"])
    first = FrameField()
    last = FrameField()
    done = serializers.BooleanField()


def _one_of(name: str, *options: type[Shape]) -> serializers.DictField:
    """A field that takes any of these shapes, told apart by their `kind`."""
    shapes = {next(iter(cast(serializers.ChoiceField, each().fields["kind"]).choices)): each for each in options}

    @extend_schema_field(PolymorphicProxySerializer(name, dict(shapes), resource_type_field_name="kind"))
    class OneOf(serializers.DictField):
        def to_internal_value(self, data: Any) -> dict[str, Any]:
            shape = shapes.get(str(data.get("kind"))) if isinstance(data, dict) else None
            if shape is None:
                raise serializers.ValidationError(f"its kind must be one of {', '.join(shapes)}.")
            return shape.check(data)

    return OneOf()


_SINGLE_CHANGES = (
    CreateSerializer,
    SetKeyframeSerializer,
    DeleteKeyframeSerializer,
    ResizeSerializer,
    FollowWalkSerializer,
    ReverseHeadingSerializer,
    OccludeSerializer,
    AcceptSerializer,
    SplitSerializer,
    SwapSerializer,
    MergeSerializer,
    DeleteSerializer,
    RenumberSerializer,
    DescribeSerializer,
    SetAttributeSerializer,
    AddCommentSerializer,
    ResolveCommentSerializer,
    MarkDoneSerializer,
)


class BatchSerializer(Shape):
    kind = serializers.ChoiceField(["batch"])
    changes = serializers.ListField(child=_one_of("SingleChange", *_SINGLE_CHANGES), min_length=1, max_length=MAX_BATCH)


class OperationSerializer(Shape):
    id = serializers.UUIDField()
    client = serializers.UUIDField()
    base = serializers.IntegerField(min_value=0, max_value=MAX_REVISION)
    calibration = serializers.IntegerField(min_value=1, required=False)
    change = _one_of(
        "Change",
        *_SINGLE_CHANGES,
        BatchSerializer,
        UndoSerializer,
        RestoreSerializer,
        UndeleteSerializer,
        ExtendSerializer,
        AcceptCandidateSerializer,
        SetStretchesSerializer,
    )
