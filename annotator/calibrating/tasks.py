"""The `refine` job. Only a worker imports this module, since it loads torch."""

from django.db import transaction

from annotator.calibrating.selectors import boxes_for_refining
from annotator.jobs.running import Attempt
from annotator.scenes import detection_files
from annotator.scenes.selectors import current_calibration, footage_of, reference_camera
from annotator.tables import Detections
from annotator.vision.refining.refinement import in_words, refine
from calibration.readers import cameras_json


def refine_from_people(attempt: Attempt) -> None:
    sequence = attempt.job.sequence
    calibration, source = current_calibration(sequence), boxes_for_refining(sequence)
    footage = footage_of(sequence, calibration)
    boxes = detection_files.load(source.folder) if source else Detections.concatenate([])
    names = [camera.name for camera in footage.cameras]
    result = refine(
        footage.cameras,
        boxes,
        footage.own_times(boxes),
        footage.periods_s,
        region=sequence.region,
        # The frames, and so the labels, are this camera's pictures.
        held_clock=names.index(reference_camera(sequence) or names[0]),
        progress=attempt.report,
    )
    with transaction.atomic():
        cameras = cameras_json.to_records(result.cameras) if result.report["helps"] else None
        calibration.refinements.create(report=result.report, cameras=cameras)
        attempt.finish(in_words(result.report))
