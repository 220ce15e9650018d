"""The jobs. Only a worker imports this module, since it loads torch."""

import shutil
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, pairwise
from uuid import uuid4

import numpy as np
from django.db import transaction

from annotator.apps.jobs import subtasks
from annotator.apps.jobs.runner import Attempt
from annotator.apps.registry.models import ModelKind, ModelOrigin, TrainedModel
from annotator.apps.registry.services import add_model, new_model
from annotator.apps.runs.detection.reports import detectors_used, unfound_classes, verdict_on
from annotator.apps.runs.detection.searching import clips_of, detector_set, has_new_files, search, stage_of
from annotator.apps.runs.models import Run
from annotator.apps.runs.outputs import save_output
from annotator.apps.runs.planning import RunPlan, RunRequest, plan_run, plan_search, plan_training
from annotator.apps.runs.publishing import publish
from annotator.apps.runs.tracking import track
from annotator.apps.runs.training_set import training_sequences
from annotator.apps.sequences.selectors import box_counts_at
from annotator.data.classes import PERSON
from annotator.vision.progress import Progress, portion, portions
from annotator.vision.tracking import fine_tuning
from annotator.wording import count_by_class, count_of
from calibration.errors import InputError

STRETCH_COSTS_S = 300
SHORTEST_STRETCH_S = 20
_MOST_STRETCHES = 50
_MOST_TRAININGS = 2
_STORING_SHARE = 0.02


def propose(attempt: Attempt) -> None:
    sequence, request = attempt.job.sequence, RunRequest(**attempt.job.arguments)
    plan, learned_at = _after_learning(attempt, plan_run(sequence, request))
    calibration, detection = plan.calibration, plan.detection
    detected_at = learned_at + (1 - _STORING_SHARE - learned_at) * detection.seconds / plan.seconds
    boxes = plan.imported or detector_set(sequence)

    def run(part: RunPlan, progress: Progress, *, provisional: bool) -> None:
        evidence = attempt.job.scratch / f"evidence-{uuid4()}"
        tracked = track(attempt, part, boxes, evidence, progress, provisional=provisional)
        tracks = tracked.tracks
        found = (tracks[sequence.region.contains(tracks.cuboids.position)] if sequence.region else tracks).classes
        first, last = part.instants.frame[[0, -1]].tolist()
        used = {} if plan.imported else {"Detectors": detectors_used(boxes, part.footage, part.instants, detection.why)}
        row = Run(
            sequence=sequence,
            job=attempt.job,
            provisional=provisional,
            about={"Boxes": boxes.name, **used, "Instants a second": f"at most {plan.rate:g}", **tracked.about},
            calibration=calibration,
            detection_set=boxes,
            tracker_model=part.tracker_model,
            first=first,
            last=last,
            rate=plan.rate,
        )
        progress("Storing the tracks", 1)
        row.folder.mkdir(parents=True)
        save_output(row, tracks, part.instants.frame)
        shutil.move(evidence, row.evidence)

        def finish(people: int) -> None:
            row.save()
            if not provisional:
                _forget_first_passes(row)
                outcome = _outcome([*found.values()], people, f"frames {first}-{last}")
                attempt.finish(f"{outcome} {unfound_classes(boxes)}".strip())

        publish(sequence, attempt.job.author, tracks, part.instants, calibration.version, finish, tracked.classes)

    stretches = _stretches(plan)
    work = [clips_of(boxes, calibration, stretch.detection, len(detection.pictures)) for stretch in stretches]
    with subtasks.shared_out(attempt, "search_clip", list(chain(*work))) as shared:
        spans = portions(attempt.part(learned_at, detected_at), [*pairwise(accumulate(map(len, work), initial=0))])
        for index, ((start, stop), progress) in enumerate(spans):
            shared.complete(start, stop, stage_of(detection), progress)
            if not shared.all_done():
                run(stretches[index], portion(progress, 1, 1), provisional=True)
    if has_new_files(sequence, plan.footage):
        # The boxes of the old files are gone, and a new plan searches the new ones.
        propose(attempt)
    else:
        run(plan, attempt.part(detected_at, 1 - _STORING_SHARE), provisional=False)


def detect(attempt: Attempt) -> None:
    plan, learned_at = _after_learning(attempt, plan_search(attempt.job.sequence, attempt.job.arguments))
    boxes = detector_set(attempt.job.sequence)
    search(attempt, plan.calibration, plan.detection, attempt.part(learned_at, 1))
    if has_new_files(attempt.job.sequence, plan.footage):
        return detect(attempt)
    count = int(box_counts_at(boxes, plan.footage, plan.instants.frame).clip(0).sum())
    used = detectors_used(boxes, plan.footage, plan.instants, plan.detection.why)
    first, last = plan.instants.frame[[0, -1]]
    return attempt.finish(f"Frames {first}-{last} have {count_of(count, 'box', 'boxes')}. {used}")


def train_detector(attempt: Attempt) -> None:
    plan = plan_training(attempt.job.sequence, attempt.job.arguments)
    model = _learn_site(attempt, plan, ModelOrigin.TRAINING, attempt.report)
    attempt.finish(f"Trained site detector {model.number}. {verdict_on(model)}")


def _learn_site(attempt: Attempt, plan: RunPlan, origin: ModelOrigin, progress: Progress) -> TrainedModel:
    # Importing timm takes seconds, which a run from imported boxes should not pay.
    from annotator.apps.runs.detection.learning import learn_site

    return learn_site(attempt, plan, origin, progress)


def _after_learning(attempt: Attempt, plan: RunPlan) -> tuple[RunPlan, float]:
    """The plan for what is left once a site detector is trained, if one pays, and the share of the job that is done."""
    if not plan.detection.learning_s:
        return plan, 0
    share, failure = (1 - _STORING_SHARE) * plan.detection.learning_s / plan.seconds, ""
    try:
        if attempt.job.attempts > _MOST_TRAININGS:
            raise InputError("its worker stopped twice. Is the machine short of memory?")
        _learn_site(attempt, plan, ModelOrigin.RUN, attempt.part(0, share))
    except (InputError, RuntimeError, MemoryError) as error:
        failure = f"No site detector could be trained: {error}"
    plan = plan_run(attempt.job.sequence, plan.request)
    return replace(plan, detection=plan.detection.without_learning(failure)), share


def _stretches(plan: RunPlan) -> list[RunPlan]:
    """A long search for boxes in parts, each of which is then tracked roughly, so that reviewing can begin."""
    seconds, pictures = plan.detection.seconds, plan.detection.pictures
    count = int(min(seconds / STRETCH_COSTS_S, np.ptp(plan.instants.time) / SHORTEST_STRETCH_S, _MOST_STRETCHES))
    stretches = []
    for rows in np.array_split(np.arange(len(plan.instants)), min(max(count, 1), len(plan.instants))):
        instants = plan.instants[rows]
        wanted = pictures[slice(*np.searchsorted(pictures[:, 1], instants.frame[[0, -1]] + [0, 1]))]
        # A second attempt skips what the first has searched.
        if len(wanted):
            detection = replace(plan.detection, pictures=wanted)
            stretches.append(replace(plan, instants=instants, detection=detection, with_appearance=False))
    return stretches


def _forget_first_passes(whole: Run) -> None:
    passes = whole.sequence.runs.filter(provisional=True, first__gte=whole.first, last__lte=whole.last)
    for each in passes:
        transaction.on_commit(partial(shutil.rmtree, each.folder, ignore_errors=True))
    passes.delete()


def _outcome(found: list[str], proposed: int, where: str) -> str:
    if not found:
        return f"Found nobody in {where}. If people are there, check the calibration and the region."
    if proposed == len(found):
        return f"Proposed {count_by_class(found)} in {where}."
    nouns = ("person", "people") if set(found) == {PERSON} else ("track",)
    rest = f" Of the {len(found)} found, the rest are already labelled, or were deleted or turned down."
    return f"Proposed {count_of(proposed, *nouns)} in {where}." + rest * (proposed < len(found))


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
