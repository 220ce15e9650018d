"""Reading a request's JSON."""

import json
import math
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

MAX_DEPTH = 32


class StorableJSONParser(JSONParser):
    """Refuses, wherever it lies, what JSON can say but a database cannot hold."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            # From bytes, so that the Content-Type's charset cannot choose a codec.
            data = json.loads(stream.read())
            _check(data, MAX_DEPTH)
        except UnicodeError as error:
            raise ParseError("The request holds text that is not valid Unicode.") from error
        except RecursionError as error:
            raise ParseError(f"The request is nested more than {MAX_DEPTH} deep.") from error
        except ValueError as error:
            raise ParseError(f"The request is not valid JSON: {error}.") from error
        return data


def _check(value: object, depth_left: int, field: str = "request") -> None:
    if depth_left < 0:
        raise RecursionError
    if isinstance(value, dict):
        for key, inner in value.items():
            _check(key, depth_left)
            _check(inner, depth_left - 1, key)
    elif isinstance(value, list):
        for inner in value:
            _check(inner, depth_left - 1, field)
    elif isinstance(value, str) and b"\0" in value.encode():
        raise ParseError(f"{field[:100]}: text may not hold a NUL character.")
    elif isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise ParseError(f"{field[:100]}: a whole number is too large.")
    elif isinstance(value, float) and not math.isfinite(value):
        raise ParseError(f"{field[:100]}: numbers must be finite.")
