"""Keyframes that missed a refit, since they were only in the log or in a browser, follow the rest of the labels."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
from django.db.models import QuerySet

from annotator.apps.labels.models import CUBOID_FIELDS, END, Edit, Keyframe
from annotator.apps.labels.selectors import cuboids_from_rows
from annotator.apps.labels.steps import PLACE_FIELDS, Rewrite, Span, Values, segments_in
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import rig_of, versions_unlike
from calibration.carrying import refitted


def _standing(sequence: Sequence, revision: int = 0) -> QuerySet[Edit]:
    """The operations of refits, and of going back, since that revision that have not been undone. Oldest first."""
    logged = sequence.edits.filter(revision__gt=revision, change__kind="refit", edit=None).order_by("revision")
    changes = dict(logged.values_list("pk", "change"))
    undone = {change.get("undoes") for change in changes.values()}
    return logged.filter(
        pk__in=[pk for pk, each in changes.items() if not ("undoes" in each or each["refit"] in undone)]
    )


def version_of_labels(sequence: Sequence) -> int:
    """The calibration that the last refit took them to, or 0."""
    return _standing(sequence).values_list("change__calibration", flat=True).last() or 0


def carried(sequence: Sequence, keyframes: list[Values], version: int) -> list[Values]:
    """Each fitted from its own calibration to that one."""
    target, result = sequence.calibrations.get(version=version), list(keyframes)
    for own in {each["calibration_version"] for each in keyframes}.intersection(versions_unlike(target)):
        chosen = [index for index, each in enumerate(keyframes) if each["calibration_version"] == own]
        before = cuboids_from_rows(np.array([[keyframes[index][name] for name in CUBOID_FIELDS] for index in chosen]))
        after = refitted(before, rig_of(sequence.calibrations.get(version=own)), rig_of(target))
        for index, position, yaw in zip(chosen, after.position.tolist(), after.yaw.tolist(), strict=True):
            result[index] = keyframes[index] | dict(zip(PLACE_FIELDS, [*position, yaw, version], strict=True))
    return result


def catching_up(sequence: Sequence, revision: int, spans: Iterable[Span]) -> list[Rewrite]:
    """For the segments in these spans, which have just come back as they were at that revision."""
    refits = _standing(sequence, revision)
    version = refits.values_list("change__calibration", flat=True).last()
    if version is None:
        return []
    behind = Keyframe.objects.filter(calibration_version__lt=version)
    found: dict[tuple[int, int], Values] = {}
    for person, first, last, _ in set(spans):
        if person and first < END:
            rows = behind.filter(segment__in=segments_in(person, first, last)).values(
                *CUBOID_FIELDS, "frame", "calibration_version"
            )
            found |= {(person, row["frame"]): row for row in rows}
    if not found:
        return []
    # One that a refit has moved before gets the same numbers again, so that undoing the refit still knows it.
    keys, moved = sorted(found), dict(found)
    for steps in refits.values_list("steps", flat=True).iterator(10):
        rows_of = (zip(step["frames"], step["before"], step["after"], strict=True) for step in steps)
        places = {(frame, *before): after for rows in rows_of for frame, before, after in rows}
        for key, values in moved.items():
            if place := places.get((values["frame"], *_place(values))):
                moved[key] = values | dict(zip(PLACE_FIELDS, place, strict=True))
    moved = dict(zip(keys, carried(sequence, [moved[key] for key in keys], version), strict=True))
    rewrites = []
    for person, group in groupby((key for key in keys if moved[key] != found[key]), lambda key: key[0]):
        frames = [frame for _, frame in group]
        before, after = ([_place(each[person, frame]) for frame in frames] for each in (found, moved))
        rewrites.append(Rewrite(person, PLACE_FIELDS, frames, before, after))
    return rewrites


def _place(values: Values) -> list[float]:
    return [values[name] for name in PLACE_FIELDS]
