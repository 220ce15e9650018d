"""The shapes of a project's classes and guidelines."""

from typing import get_args

from rest_framework import serializers

from annotator.apps.accounts.labelling import MAX_CLASSES
from annotator.data.classes import LEAST_SPREAD, MOST_SPREAD, Moves
from annotator.formats.labels import CLASS_NAME
from annotator.server.rest import BaseField, NumberField, Shape, SizeSerializer


def _saved_as() -> serializers.CharField:
    meaning = "The name that is stored. Send it back with another `name` to rename it, in every track."
    return serializers.CharField(max_length=50, required=False, help_text=meaning)


class AttributeSerializer(Shape):
    name = serializers.CharField(max_length=50)
    saved_as = _saved_as()
    kind = serializers.ChoiceField(["checkbox", "choice", "text", "number"])
    choices = serializers.ListField(child=serializers.CharField(max_length=50), max_length=100, default=list)
    minimum = serializers.FloatField(required=False, help_text="Of a number.")
    maximum = serializers.FloatField(required=False, help_text="Of a number.")
    mutable = serializers.BooleanField(required=False, help_text="It can change over time.")
    required = serializers.BooleanField(required=False, help_text="Every cuboid must have a value.")  # type: ignore[assignment]
    unique = serializers.BooleanField(
        required=False, help_text="No two of a sequence's tracks of the class share a value; if mutable, in one frame."
    )
    in_tag = serializers.BooleanField(required=False, help_text="The editor's views show it beside the number.")
    renamed_choices = serializers.DictField(
        child=serializers.CharField(max_length=50),
        required=False,
        write_only=True,
        help_text="By a value that tracks have, the choice that they are to have instead.",
    )


def _class_name() -> serializers.RegexField:
    rule = "use up to 50 letters, digits, spaces and . / - _, from a letter on."
    return serializers.RegexField(CLASS_NAME, error_messages={"invalid": rule})


class ClassSerializer(Shape):
    """A class keeps a field that is left out. A new class gets it from the preset of its name."""

    name = _class_name()
    saved_as = _saved_as()
    person = serializers.BooleanField(
        required=False, help_text="Whether its tracks are people. By default it stays; a new class goes by its name."
    )
    size = SizeSerializer()
    spread = NumberField(
        min_value=LEAST_SPREAD,
        max_value=MOST_SPREAD,
        required=False,
        help_text="The standard deviation of its objects' sizes, as a share of `size`.",
    )
    moves = serializers.ChoiceField(get_args(Moves), required=False)
    detector_labels = serializers.ListField(
        child=_class_name(), max_length=50, required=False, help_text="The labels of its boxes, beside its own name."
    )
    attributes = serializers.ListField(child=AttributeSerializer(), max_length=50)


class LabellingSerializer(Shape):
    classes = serializers.ListField(child=ClassSerializer(), min_length=1, max_length=MAX_CLASSES)
    guidelines = serializers.CharField(allow_blank=True, max_length=100_000)
    version = serializers.IntegerField(read_only=True)
    base = BaseField(write_only=True)


class AttributeUsageSerializer(Shape):
    name = serializers.CharField()
    tracks = serializers.IntegerField()
    choices = serializers.DictField(child=serializers.IntegerField(), help_text="How many tracks have each.")


class ClassUsageSerializer(Shape):
    name = serializers.CharField()
    tracks = serializers.IntegerField()
    attributes = AttributeUsageSerializer(many=True)


class CuboidErrorsSerializer(Shape):
    """Of the matched pairs. A figure is null if the truth or the result does not give the sizes or the yaw for it."""

    matched = serializers.IntegerField(allow_null=True, help_text="Null if the result was scored without its cuboids.")
    iou_3d = serializers.FloatField(allow_null=True, help_text="The mean, from 0 to 1. The errors are medians.")
    length_error_m = serializers.FloatField(allow_null=True)
    width_error_m = serializers.FloatField(allow_null=True)
    height_error_m = serializers.FloatField(allow_null=True)
    length_error_percent = serializers.FloatField(allow_null=True)
    width_error_percent = serializers.FloatField(allow_null=True)
    height_error_percent = serializers.FloatField(allow_null=True)
    yaw_error_deg = serializers.FloatField(allow_null=True, help_text="From 0 to 180.")
    reversed_percent = serializers.FloatField(allow_null=True, help_text="The pairs whose yaw is over 90 degrees off.")


class ClassCountSerializer(Shape):
    name = serializers.CharField()
    scored = serializers.BooleanField()
    labels = serializers.IntegerField(help_text="Its cuboids in the truth.")
    tracked = serializers.IntegerField(help_text="Its cuboids in the tracker's result.")
