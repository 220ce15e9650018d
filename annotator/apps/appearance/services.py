"""Every write to a project's appearance models, and starting their jobs."""

import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from annotator.apps.accounts.models import Project
from annotator.apps.appearance.evaluation import Score
from annotator.apps.appearance.selectors import choice_version, model_in_use
from annotator.apps.appearance.training_set import segments_from, segments_to_learn
from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.models import UNFINISHED, Job
from annotator.apps.labels.models import END
from annotator.apps.labels.withheld import Withheld, withheld_in
from annotator.apps.registry.models import LearnedRange, ModelKind, ModelOrigin, TrainedModel
from annotator.apps.registry.selectors import model_numbered, models_of, withheld_by
from annotator.apps.registry.services import add_model, new_model
from annotator.apps.sequences.models import Sequence
from annotator.server import uploads
from annotator.server.rest import refuse_if_stale
from annotator.vision.reid.model_card import SOURCES, ModelCard, Source, TrainingRange, read_card
from calibration.errors import InputError

Purpose = Literal["search", "map", "score"]
MAX_WEIGHTS_BYTES = 2**30


@dataclass(frozen=True)
class TrainingRequest:
    # By default verified tracks, or the tracker's where those are too few.
    source: Source | None = None
    first: int = 0
    last: int = END
    whole_project: bool = False
    # A short name, a hub name or a folder; or else a model of the project to go on from.
    backbone: str | None = None
    start_from: int | None = None
    steps: int = 0
    seed: int = 0
    circle_loss: bool = True
    erasing: bool = True

    def parent_in(self, project: Project) -> TrainedModel | None:
        return None if self.start_from is None else model_numbered(project, ModelKind.APPEARANCE, self.start_from)


def plan_training(
    sequence: Sequence, request: TrainingRequest, withheld: Withheld | None = None
) -> tuple[dict[Source, list[Sequence]], str]:
    """The tracks to try, in order, with the sequences that have them; and a note on the frames that are left out.

    Refuses what is plain without any picture.
    """
    withheld = withheld or withheld_in(sequence.project)
    if request.backbone and request.start_from is not None:
        raise InputError("choose either a backbone or a model to start from")
    if (parent := request.parent_in(sequence.project)) and (releases := withheld_by(parent, withheld)):
        raise InputError(
            f"{parent.title} was trained on labels withheld by {releases}. Start from a backbone or another model."
        )
    if request.whole_project and (request.first, request.last) != (0, END):
        raise InputError("a range of frames is for one sequence, not for the whole project")
    wanted = sequence.project.sequences.order_by("pk") if request.whole_project else [sequence]
    if not (filmed := [each for each in wanted if each.recordings.exists()]):
        raise InputError("there are no pictures to learn appearance from; import a sequence with its recordings")
    options: dict[Source, list[Sequence]] = {}
    for source in [request.source] if request.source else SOURCES:
        people = (
            segments_to_learn(each, source, request.first, request.last, withheld).values("identity") for each in filmed
        )
        if peopled := [each for each, own in zip(filmed, people, strict=True) if own.distinct().count() > 1]:
            options[source] = peopled
    note = withheld.note(filmed, request.first, request.last)
    if options:
        return options, note
    if request.source == "verified":
        raise InputError(
            f"training needs at least two verified people there. Verify some, or use the tracker's tracks.{note}"
        )
    raise InputError(
        f"training needs at least two people there. Propose first: without appearance that takes seconds.{note}"
    )


def start_training(sequence: Sequence, author: User, request: TrainingRequest) -> Job:
    plan_training(sequence, request)
    return _start_once("train_reid", sequence, author, asdict(request))


def start_embedding(sequence: Sequence, author: User, purpose: Purpose, model_id: int | None = None) -> Job:
    model = (
        model_in_use(sequence) if model_id is None else model_numbered(sequence.project, ModelKind.APPEARANCE, model_id)
    )
    if model is None:
        raise InputError("the project has no appearance model yet. Propose with appearance, or train one")
    if not sequence.recordings.exists():
        raise InputError(f"{sequence.name} has no pictures, so there is no appearance to compare")
    if purpose == "score" and not segments_from(sequence, "verified").exists():
        raise InputError(f"a score needs verified tracks, and {sequence.name} has none. Verify some, or import labels")
    return _start_once("embed", sequence, author, {"model": model.number, "purpose": purpose})


def _start_once(kind: str, sequence: Sequence, author: User, arguments: dict[str, Any]) -> Job:
    under_way = sequence.jobs.filter(kind=kind, state__in=UNFINISHED)
    same = (job for job in under_way if job.arguments == arguments)
    return next(same, None) or jobs.start(kind, sequence, author, arguments)


def describe(model: TrainedModel, card: ModelCard) -> None:
    """Copies what its file says, so that a list need not open it."""
    model.description = card.model_dump(mode="json")
    model.learned_from = [
        LearnedRange(
            sequence=each.sequence,
            key=each.key,
            first=each.first,
            last=each.last,
            from_labels=_from_labels(each, model),
        )
        for each in card.lessons
    ]


def _from_labels(trained: TrainingRange, model: TrainedModel) -> bool:
    """A run learns from its own tracklets alone. Any other training may have had accepted tracks."""
    if trained.from_labels is None:
        return trained.source == "verified" or model.origin != ModelOrigin.RUN
    return trained.from_labels


def _upload_path(project: Project, upload: UUID) -> Path:
    return Path(settings.HOME) / "appearance" / "uploads" / f"{project.pk}-{upload}"


def receive_weights(project: Project, upload: UUID, piece: bytes, offset: int = 0, size: int | None = None) -> int:
    if (size or offset + len(piece)) > MAX_WEIGHTS_BYTES:
        raise InputError(f"a model's file may have up to {MAX_WEIGHTS_BYTES >> 20} MB")
    return uploads.receive(_upload_path(project, upload), piece, offset, size)


def upload_model(project: Project, name: str, upload: UUID) -> TrainedModel:
    """It is used only once it is chosen."""
    sent = uploads.arrived(_upload_path(project, upload))
    with new_model(project, ModelKind.APPEARANCE, ModelOrigin.UPLOAD, name) as model:
        sent.replace(model.weights)
        describe(model, read_card(model.weights))
        add_model(model)
    return model


def _hold_choice(project: Project, base: int | None) -> None:
    Project.objects.select_for_update().get(pk=project.pk)
    refuse_if_stale(base, choice_version(project), "the project's appearance models")


@transaction.atomic
def choose_model(project: Project, model_id: int | None, base: int | None = None) -> None:
    """None goes back to the newest."""
    _hold_choice(project, base)
    models_of(project, ModelKind.APPEARANCE).update(chosen=False)
    if model_id is not None:
        TrainedModel.objects.filter(pk=model_numbered(project, ModelKind.APPEARANCE, model_id).pk).update(chosen=True)


def delete_model(model: TrainedModel, base: int | None = None) -> None:
    """With a `base`, a model that a colleague has chosen meanwhile is kept."""
    with transaction.atomic():
        _hold_choice(model.project, base)
        model.delete()
    shutil.rmtree(model.folder, ignore_errors=True)


@transaction.atomic
def record_scores(model: TrainedModel, scores: list[Score]) -> None:
    """They replace the earlier scores on the same sequence."""
    row = TrainedModel.objects.select_for_update().get(pk=model.pk)
    row.scores = [old for old in row.scores if all(old["key"] != new["key"] for new in scores)] + scores
    row.save(update_fields=["scores"])
