"""Reading a project's appearance models."""

from collections.abc import Iterator

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.appearance.models import AppearanceModel, ModelOrigin
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.sequences.models import Sequence
from calibration.errors import InputError


def models_of(project: Project) -> QuerySet[AppearanceModel]:
    """Newest first."""
    return project.appearance_models.order_by("-pk")


def model_for(user: User, model_id: int, action: Action) -> AppearanceModel:
    """The only way from an address to a model."""
    model = AppearanceModel.objects.filter(pk=model_id).first()
    require(user, model.project_id if model else None, action)
    assert model
    return model


def model_numbered(project: Project, number: int) -> AppearanceModel:
    if model := models_of(project).filter(pk=number).first():
        return model
    raise InputError(f"the project has no appearance model {number}")


def models_by_preference(sequence: Sequence) -> Iterator[AppearanceModel]:
    """The one chosen; then those that have learned this sequence, and then the project's trained ones, newest first."""
    models = models_of(sequence.project)
    for some in (
        models.filter(chosen=True),
        models.filter(sequences=sequence),
        models.exclude(origin=ModelOrigin.UPLOAD),
    ):
        yield from some[:1]
        yield from some[1:]


def model_in_use(sequence: Sequence) -> AppearanceModel | None:
    return next(models_by_preference(sequence), None)


def model_for_runs(sequence: Sequence) -> AppearanceModel | None:
    """A run trains on, and is scored. So it takes a model that has learned withheld labels only if that is chosen."""
    withheld = withheld_in(sequence.project)
    return next(
        (each for each in models_by_preference(sequence) if each.chosen or not each.withheld_learned(withheld)), None
    )


def choice_version(project: Project) -> int:
    """The chosen model's number, or 0. No other is ever given that number."""
    return models_of(project).filter(chosen=True).values_list("pk", flat=True).first() or 0
