"""The jobs. Only a worker imports this module, since it loads torch."""

from django.db import transaction

from annotator.formats.tracks_csv import write_tracks
from annotator.jobs.running import Attempt
from annotator.proposals.detecting import detect
from annotator.proposals.lessons import lessons_of
from annotator.proposals.models import Run, TrackerModel
from annotator.proposals.planning import RunRequest, plan_run
from annotator.proposals.publishing import publish
from annotator.proposals.tracking import track
from annotator.scenes import detection_files
from annotator.scenes.selectors import current_calibration
from annotator.vision.tracking import fine_tuning

_STORING_SHARE = 0.02


def propose(attempt: Attempt) -> None:
    job, sequence = attempt.job, attempt.job.sequence
    request, calibration = RunRequest(**job.arguments), current_calibration(sequence)
    plan = plan_run(sequence, request)
    detected_at = (1 - _STORING_SHARE) * plan.detecting_s / plan.seconds
    boxes = plan.imported or detect(sequence, plan, attempt.part(0, detected_at))
    detections = plan.footage.at_instants(detection_files.load(boxes.folder), plan.instants.frame)
    tracks = track(sequence, plan, boxes, detections, attempt.part(detected_at, 1 - _STORING_SHARE)).solution.tracks
    if sequence.region:
        tracks = tracks[sequence.region.contains(tracks.cuboids.position)]
    attempt.report("Storing the tracks", 1 - _STORING_SHARE)
    first, last = plan.instants.frame[[0, -1]].tolist()
    run = Run(
        sequence=sequence,
        job=job,
        calibration=calibration,
        detection_set=boxes,
        tracker_model=plan.tracker_model,
        first=first,
        last=last,
        rate=request.rate,
    )
    run.output.parent.mkdir(parents=True, exist_ok=True)
    write_tracks(run.output, tracks.in_frame_order())

    def finish(people: int) -> None:
        run.save()
        attempt.finish(_outcome(len(set(tracks.id.tolist())), people, f"frames {first}-{last}"))

    publish(sequence, job.author, tracks, plan.instants, calibration.version, finish)


def _outcome(found: int, proposed: int, where: str) -> str:
    if not found:
        return f"Found nobody in {where}. If people are there, check the calibration and the region."
    message = f"Proposed {proposed} {'person' if proposed == 1 else 'people'} in {where}."
    return message + (f" Of the {found} found, the rest are already labelled." if proposed < found else "")


def fine_tune(attempt: Attempt) -> None:
    """One sequence after another, each going on from the weights of the last."""
    project = attempt.job.sequence.project
    lessons = lessons_of(project)
    model = TrackerModel(project=project, trained_on=[lesson.record for lesson in lessons])
    model.weights.parent.mkdir(exist_ok=True)
    for index, lesson in enumerate(lessons):
        fine_tuning.fine_tune(
            lesson.cameras,
            lesson.instants,
            lesson.detections,
            lesson.tracks,
            model.weights,
            region=lesson.sequence.region,
            weights=model.weights if index else None,
            steps=-(-attempt.job.arguments.get("steps", fine_tuning.STEPS) // len(lessons)),
            seed=attempt.job.arguments.get("seed", 0) + index,
            progress=attempt.part(index / len(lessons), (index + 1) / len(lessons)),
        )
    learned = ", ".join(f"{len(lesson.instants):,} instants of {lesson.sequence.name}" for lesson in lessons)
    with transaction.atomic():
        model.save()
        attempt.finish(f"Fine-tuned tracker model {model.pk} on {learned}. Choose it when proposing.")
