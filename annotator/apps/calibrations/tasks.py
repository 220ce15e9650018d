"""The `refine` job. Only a worker imports this module, since it loads torch."""

from django.db import transaction

from annotator.apps.accounts.labelling import people_among
from annotator.apps.jobs.runner import Attempt
from annotator.apps.sequences import selectors
from annotator.data.tables import Detections
from annotator.vision.refining.refinement import in_words, refine
from calibration.readers import cameras_json


def refine_from_people(attempt: Attempt) -> None:
    sequence = attempt.job.sequence
    calibration, source = selectors.current_calibration(sequence), selectors.detection_sets_of(sequence).first()
    footage, solved = selectors.solved_footage_of(calibration), calibration.solved
    # The range is every picture: a clock's drift shows only over the whole recording.
    boxes = people_among(source.store.read(), sequence.project).of_cameras(solved) if source else Detections.empty()
    indexes = {camera.name: index for index, camera in enumerate(footage.cameras)}
    result = refine(
        footage.cameras,
        boxes,
        footage.own_times(boxes),
        footage.periods_s,
        region=calibration.region,
        held_clock=indexes.get(attempt.job.arguments.get("keep_clock")),
        reference=indexes.get(selectors.reference_camera(sequence) or "", 0),
        progress=attempt.report,
    )
    refined = dict(zip(solved, cameras_json.to_records(result.cameras), strict=True))
    cameras = [refined.get(index, camera) for index, camera in enumerate(calibration.cameras)]
    with transaction.atomic():
        calibration.refinements.create(report=result.report, cameras=cameras if result.report["helps"] else None)
        attempt.finish(in_words(result.report))
