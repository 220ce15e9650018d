"""The attributes beside a tracks CSV. They are JSON, in which no spreadsheet takes a text for a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotator.data.attributes import AttributeSpan
from annotator.formats.csv_rows import Whole
from annotator.formats.labels import Labels, StatedSpan, checked_attributes, checked_spans
from calibration.readers.files import MAX_LARGE_JSON_BYTES, open_json

ATTRIBUTES, SPANS = "attributes.json", "attribute-spans.json"


def records_of(spans: Sequence[AttributeSpan]) -> list[dict[str, Any]]:
    """With the names in order, since databases differ in the order that they keep."""
    return [span._asdict() | {"attributes": dict(sorted(span.attributes.items()))} for span in spans]


def with_those_beside(labels: Labels, table: Path) -> Labels:
    if (path := table.with_name(ATTRIBUTES)).exists():
        whole = open_json(path, MAX_LARGE_JSON_BYTES).read(dict[Whole, dict[str, Any]])
        labels = replace(labels, attributes={number: checked_attributes(own, path) for number, own in whole.items()})
    if (path := table.with_name(SPANS)).exists():
        spans: Mapping[int, list[StatedSpan]] = open_json(path, MAX_LARGE_JSON_BYTES).read(
            dict[Whole, list[StatedSpan]]
        )
        labels = replace(labels, attribute_spans={number: checked_spans(own, path) for number, own in spans.items()})
    return labels
