"""Reading a project's appearance models."""

from collections.abc import Iterator

from django.contrib.auth.models import User

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.labels.withheld import withheld_in
from annotator.apps.registry.models import ModelKind, ModelOrigin, TrainedModel
from annotator.apps.registry.selectors import model_of_kind_for, models_of, withheld_by
from annotator.apps.sequences.models import Sequence


def model_for(user: User, model_id: int, action: Action) -> TrainedModel:
    return model_of_kind_for(user, ModelKind.APPEARANCE, model_id, action)


def models_by_preference(sequence: Sequence) -> Iterator[TrainedModel]:
    """The one chosen; then those that have learned this sequence, and then the project's trained ones, newest first."""
    models = models_of(sequence.project, ModelKind.APPEARANCE)
    for some in (
        models.filter(chosen=True),
        models.filter(sequences=sequence),
        models.exclude(origin=ModelOrigin.UPLOAD),
    ):
        yield from some[:1]
        yield from some[1:]


def model_in_use(sequence: Sequence) -> TrainedModel | None:
    return next(models_by_preference(sequence), None)


def model_for_runs(sequence: Sequence) -> TrainedModel | None:
    """A run trains on, and is scored. So it takes a model that has learned withheld labels only if that is chosen."""
    withheld = withheld_in(sequence.project)
    return next(
        (each for each in models_by_preference(sequence) if each.chosen or not withheld_by(each, withheld)), None
    )


def choice_version(project: Project) -> int:
    """The chosen model's number, or 0. No other is ever given that number."""
    return models_of(project, ModelKind.APPEARANCE).filter(chosen=True).values_list("number", flat=True).first() or 0


def listing_of(project: Project) -> dict[str, object]:
    # First, so that it is never newer than what the page shows.
    version, withheld = choice_version(project), withheld_in(project)
    models = models_of(project, ModelKind.APPEARANCE)
    filmed = project.sequences.filter(recordings__isnull=False).distinct().order_by("name")
    return {
        "models": [vars(model) | {"withheld_by": withheld_by(model, withheld)} for model in models],
        "in_use": [{"sequence": each.pk, "model": getattr(model_in_use(each), "number", None)} for each in filmed],
        "version": version,
    }
