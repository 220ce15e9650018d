"""The jobs. Only a worker imports this module, since it loads torch."""

import shutil
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy as np
from django.db import transaction

from annotator.apps.jobs import subtasks
from annotator.apps.jobs.runner import Attempt
from annotator.apps.registry.models import ModelKind, ModelOrigin
from annotator.apps.registry.services import add_model, new_model
from annotator.apps.runs.detection import detector_set, has_new_files, subtasks_of
from annotator.apps.runs.models import Run
from annotator.apps.runs.outputs import save_output
from annotator.apps.runs.planning import RunPlan, RunRequest, plan_run
from annotator.apps.runs.publishing import publish
from annotator.apps.runs.tracking import track
from annotator.apps.runs.training_set import training_sequences
from annotator.apps.sequences.selectors import boxes_at
from annotator.vision.progress import Progress, portion
from annotator.vision.review.evidence import Evidence
from annotator.vision.tracking import fine_tuning
from annotator.wording import count_of

STRETCH_COSTS_S = 300
SHORTEST_STRETCH_S = 20
_MOST_STRETCHES = 50
_FEWEST_A_SUBTASK, _MOST_A_SUBTASK = 4, 256
_STORING_SHARE = 0.02


def propose(attempt: Attempt) -> None:
    sequence, request = attempt.job.sequence, RunRequest(**attempt.job.arguments)
    plan = plan_run(sequence, request)
    calibration = plan.calibration
    detected_at = (1 - _STORING_SHARE) * plan.detecting_s / plan.seconds
    boxes = plan.imported or detector_set(sequence)

    def run(part: RunPlan, progress: Progress, *, provisional: bool) -> None:
        detections = boxes_at(boxes, part.footage, part.instants.frame)
        tracked = track(attempt, part, boxes, detections, progress)
        tracks, links = tracked.solution.tracks, tracked.solution.links
        found = tracks.id[sequence.region.contains(tracks.cuboids.position)] if sequence.region else tracks.id
        first, last = part.instants.frame[[0, -1]].tolist()
        row = Run(
            sequence=sequence,
            job=attempt.job,
            provisional=provisional,
            about={"Boxes": boxes.name, "Instants a second": f"at most {request.rate:g}"} | tracked.about,
            calibration=calibration,
            detection_set=boxes,
            tracker_model=part.tracker_model,
            first=first,
            last=last,
            rate=request.rate,
        )
        progress("Storing the tracks", 1)
        save_output(row, tracks, part.instants.frame)
        Evidence.of_run(part.instants.frame, tracked.solution.candidates, links.rows, links.probability).save(
            row.evidence
        )

        def finish(people: int) -> None:
            row.save()
            if not provisional:
                _forget_first_passes(row)
                attempt.finish(_outcome(len(np.unique(found)), people, f"frames {first}-{last}"))

        publish(sequence, attempt.job.author, tracks, part.instants, calibration.version, finish)

    stretches, size = _stretches(plan), subtasks.subtask_size(len(plan.to_detect), _FEWEST_A_SUBTASK, _MOST_A_SUBTASK)
    work = [subtasks_of(boxes, stretch, size) for stretch in stretches]
    with subtasks.shared_out(attempt, "detect", list(chain(*work))) as shared:
        for index, (start, stop) in enumerate(pairwise(accumulate(map(len, work), initial=0))):
            progress = attempt.part(detected_at * index / len(work), detected_at * (index + 1) / len(work))
            shared.complete(start, stop, f"Finding people in {count_of(len(plan.to_detect), 'picture')}", progress)
            if not shared.all_done():
                run(stretches[index], portion(progress, 1, 1), provisional=True)
    if has_new_files(sequence, plan.footage):
        # The boxes of the old files are gone, and a new plan searches the new ones.
        propose(attempt)
    else:
        run(plan, attempt.part(detected_at, 1 - _STORING_SHARE), provisional=False)


def _stretches(plan: RunPlan) -> list[RunPlan]:
    """A long search for boxes in parts, each of which is then tracked roughly, so that reviewing can begin."""
    count = int(
        min(plan.detecting_s / STRETCH_COSTS_S, np.ptp(plan.instants.time) / SHORTEST_STRETCH_S, _MOST_STRETCHES)
    )
    stretches = []
    for rows in np.array_split(np.arange(len(plan.instants)), min(max(count, 1), len(plan.instants))):
        instants = plan.instants[rows]
        wanted = plan.to_detect[slice(*np.searchsorted(plan.to_detect[:, 1], instants.frame[[0, -1]] + [0, 1]))]
        # A second attempt skips what the first has searched.
        if len(wanted):
            stretches.append(replace(plan, instants=instants, to_detect=wanted, with_appearance=False))
    return stretches


def _forget_first_passes(whole: Run) -> None:
    passes = whole.sequence.runs.filter(provisional=True, first__gte=whole.first, last__lte=whole.last)
    for each in passes:
        transaction.on_commit(partial(shutil.rmtree, each.folder, ignore_errors=True))
    passes.delete()


def _outcome(found: int, proposed: int, where: str) -> str:
    if not found:
        return f"Found nobody in {where}. If people are there, check the calibration and the region."
    message = f"Proposed {count_of(proposed, 'person', 'people')} in {where}."
    rest = f" Of the {found} found, the rest are already labelled, or were deleted or turned down."
    return message + (rest if proposed < found else "")


def fine_tune(attempt: Attempt) -> None:
    """One sequence after another, each going on from the weights of the last."""
    project = attempt.job.sequence.project
    sources, left_out = training_sequences(project)
    with new_model(project, ModelKind.TRACKER, ModelOrigin.TRAINING) as model:
        model.description = {"sequences": [source.summary for source in sources]}
        model.learned_from = [each for source in sources for each in source.learned]
        for index, source in enumerate(sources):
            fine_tuning.fine_tune(
                source.cameras,
                source.instants,
                source.detections,
                source.tracks,
                model.weights,
                region=source.sequence.region,
                weights=model.weights if index else None,
                steps=-(-attempt.job.arguments.get("steps", fine_tuning.STEPS) // len(sources)),
                seed=attempt.job.arguments.get("seed", 0) + index,
                progress=attempt.part(index / len(sources), (index + 1) / len(sources)),
            )
        learned = ", ".join(f"{len(source.instants):,} frames of {source.sequence.name}" for source in sources)
        with transaction.atomic():
            add_model(model, [source.sequence for source in sources])
            attempt.finish(f"Fine-tuned tracker {model.title} on {learned}. Choose it when proposing.{left_out}")
