"""Reading the state of a sequence's calibration."""

from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter

from annotator.apps.calibrations import references
from annotator.apps.calibrations.models import Refinement, Worksheet
from annotator.apps.sequences import selectors as sequences
from annotator.apps.sequences.ground import ground_around
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import newest_calibration
from calibration.camera import AnyCamera, Camera
from calibration.doubts import doubts_about
from calibration.readers import cameras_json
from calibration.solving import solver
from calibration.solving.marks import Marks, Setting

MARKS = TypeAdapter(Marks)


def cameras_of(sequence: Sequence) -> list[AnyCamera]:
    return sequences.cameras_of(newest_calibration(sequence))


def worksheet_of(sequence: Sequence) -> dict[str, Any]:
    stored = Worksheet.objects.filter(sequence=sequence).first() or Worksheet()
    marks = MARKS.validate_python(stored.marks)
    # A lens from a file is usually better than one from a few clicks.
    usual = {camera.name: Setting(lens="present" if camera.lens else "opencv") for camera in cameras_of(sequence)}
    return {
        "revision": stored.revision,
        "marks": asdict(marks) | {"settings": {name: asdict(each) for name, each in (usual | marks.settings).items()}},
        "has_plan": references.plan_path(sequence).exists(),
        "has_cloud": references.cloud_path(sequence).exists(),
        "plan_version": stored.plan_version,
        "cloud_version": stored.cloud_version,
    }


def solution_for(sequence: Sequence, marks: Marks) -> dict[str, Any]:
    calibration = newest_calibration(sequence)
    cameras, settings = sequences.cameras_of(calibration), dict(marks.settings)
    for camera, stated in zip(cameras, sequences.pixel_aspects_of(sequence), strict=True):
        # Recorders also write 1 where they mean nothing.
        if (setting := marks.setting(camera.name)).pixel_aspect is None and stated != 1:
            settings[camera.name] = replace(setting, pixel_aspect=stated)
    solution = solver.solve(cameras, replace(marks, settings=settings))
    placed = [camera for camera in solution.cameras if isinstance(camera, Camera)]
    solved = any(verdict.solved for verdict in solution.verdicts)
    return {
        "calibration": calibration.version,
        "cameras": cameras_json.to_records(solution.cameras),
        "verdicts": solution.verdicts,
        "obstacle": solution.obstacle,
        "doubts": list(doubts_about(solution.cameras, sequence.region)) if solved else [],
        "positions": {str(point): position.tolist() for point, position in solution.positions.items()},
        "ground": ground_around(placed, sequence.region).bounds if placed else None,
    }


def refinement_of(sequence: Sequence) -> Refinement | None:
    """One that was made for an older calibration says nothing about this one."""
    return newest_calibration(sequence).refinements.order_by("pk").last()
