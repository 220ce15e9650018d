"""A sequence's site: its ground, its labelled region, and each camera's ignored areas."""

from collections.abc import Mapping
from collections.abc import Sequence as Many
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction

from annotator.apps.sequences import grounds
from annotator.apps.sequences.ground import ground_around
from annotator.apps.sequences.models import Calibration, Sequence
from annotator.apps.sequences.selectors import cameras_of, current_calibration, rig_of
from annotator.apps.sequences.services import add_version, lock_calibration
from calibration.errors import InputError, OpenQuestion
from calibration.readers import cameras_json
from calibration.readers.ground import GroundAnswers, read_ground
from calibration.region import Region, checked_corners

Corners = Many[Many[float]]


def site_of(sequence: Sequence) -> dict[str, Any]:
    calibration = current_calibration(sequence)
    cameras, region = rig_of(calibration), calibration.region
    versions = sequence.calibrations.order_by("version").values_list("ground", "ground_name", "version")
    last_used = {key: (name, version) for key, name, version in versions}
    return {
        "calibration": calibration.version,
        "ground": grounds.described(sequence, calibration.ground, calibration.ground_name),
        "region": region and region.corners,
        "ignored": {camera.name: camera.ignored for camera in cameras_of(calibration)},
        "earlier": [
            grounds.described(sequence, key, name) | {"version": version}
            for key, (name, version) in last_used.items()
            if key != calibration.ground
        ],
        "map": ground_around(cameras, None).bounds,
    }


def try_ground(sequence: Sequence, path: Path | None, answers: GroundAnswers) -> dict[str, Any]:
    """It can then be looked at, and applies only once a site is saved with it."""
    try:
        ground = read_ground(path, rig_of(current_calibration(sequence)), answers)
    except OpenQuestion as question:
        return {"ground": None, "question": question.to_json()}
    grounds.clear_abandoned(sequence)
    return {
        "ground": grounds.described(sequence, grounds.store(sequence, ground), path.name if path else ""),
        "question": None,
    }


def known_ground(sequence: Sequence, key: str) -> str:
    if not grounds.exists(sequence, key):
        raise InputError("the sequence has no such ground; choose its file again")
    return key


def save_site(
    sequence: Sequence,
    *,
    calibration: int,
    ground: str,
    ground_name: str,
    region: Corners | None,
    ignored: Mapping[str, Many[Corners]],
) -> Calibration:
    """As the next version of the calibration, which open editors follow. No label is touched."""
    outline = None if region is None else Region.from_json(checked_corners(region)).to_json()
    cameras, ground = cameras_of(current_calibration(sequence)), known_ground(sequence, ground)
    if unknown := set(ignored) - {camera.name for camera in cameras}:
        raise InputError(f"there is no camera {min(unknown)[:100]}")
    cameras = [replace(each, ignored=tuple(map(checked_corners, ignored.get(each.name, ())))) for each in cameras]
    with transaction.atomic():
        current = lock_calibration(sequence, calibration)
        changes: dict[str, Any] = {"cameras": cameras_json.to_records(cameras), "ground_name": ground_name}
        if ground != current.ground:
            changes |= {"ground": ground, "ground_version": None}
        if outline != current.region_bounds:
            changes |= {"region_bounds": outline, "region_version": None}
        return add_version(sequence, **changes)
