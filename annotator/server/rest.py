"""What all API views share: how input is checked, and how errors are told."""

import hashlib
import json
import math
from typing import Any

from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.formats.labels import MAX_COORDINATE_M, MAX_SIZE_M, MIN_SIZE_M
from annotator.server.failures import outage_of
from annotator.wording import capitalised, sentences_of
from calibration.errors import InputError, OpenQuestion

# How the routes of a project and of a sequence begin.
PROJECT, SEQUENCE = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/"


class Conflict(Exception):
    """The request was based on a state that has changed since."""


class Shape(serializers.Serializer[Any]):
    """A request's or an answer's fields. Rules live in services."""

    @classmethod
    def check(cls, data: object) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class NumberField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not math.isfinite(value):
            self.fail("invalid")
        return value


class ClassAnswersField(serializers.DictField):
    """See `formats.unknown_classes`. A form has a field `classes.NAME` for each answer."""

    child = serializers.CharField(max_length=50)

    def __init__(self) -> None:
        meaning = "By a class that is unknown, or * for all others: add, leave-out or the class to treat it as."
        super().__init__(required=False, help_text=meaning)


class SizeSerializer(Shape):
    length = NumberField(min_value=MIN_SIZE_M, max_value=MAX_SIZE_M)
    width = NumberField(min_value=MIN_SIZE_M, max_value=MAX_SIZE_M)
    height = NumberField(min_value=MIN_SIZE_M, max_value=MAX_SIZE_M)


class GroundPlaceSerializer(Shape):
    x = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    y = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)


class CuboidSerializer(SizeSerializer):
    x = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    y = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    z = NumberField(min_value=-MAX_COORDINATE_M, max_value=MAX_COORDINATE_M)
    yaw = NumberField(min_value=-1000, max_value=1000)


class FrameField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=MAX_WHOLE_NUMBER, **options)


class BaseField(serializers.IntegerField):
    """The `base` of a write: the `version` that its author was shown. A write without one is applied unchecked."""

    def __init__(self, **options: Any) -> None:
        described = "The version that this is based on. If a later one has been saved, the answer is 409."
        super().__init__(min_value=0, max_value=2**53, required=False, help_text=described, **options)


class BaseQuery(Shape):
    base = BaseField()


def version_of(content: object) -> int:
    """For state that a write replaces whole: a number that differs when the content does. It is never 0."""
    return 1 + int.from_bytes(hashlib.sha256(json.dumps(content, sort_keys=True).encode()).digest()[:6])


def refuse_if_stale(base: int | None, version: int, what: str) -> None:
    """Call it while holding the lock of whatever has that version."""
    if base is not None and base != version:
        raise Conflict(f"somebody has changed {what} since this page read them. Nothing was saved.")


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, exceptions.ValidationError):
        return Response({"detail": next(sentences_of(error.detail))}, status=400)
    if isinstance(error, OpenQuestion):
        return Response({"detail": capitalised(str(error)), "question": error.to_json()}, status=400)
    if isinstance(error, InputError | Conflict):
        return Response({"detail": capitalised(str(error))}, status=409 if isinstance(error, Conflict) else 400)
    if known := outage_of(error):
        return Response({"detail": known.sentence}, status=known.status)
    return exception_handler(error, context)
