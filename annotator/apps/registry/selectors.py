"""Reading a project's models."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.labels.withheld import Withheld, listed
from annotator.apps.registry.models import ModelKind, TrainedModel
from calibration.errors import InputError


def model_of_kind_for(user: User, kind: ModelKind, number: int, action: Action) -> TrainedModel:
    """The only way from an address to a model."""
    model = TrainedModel.objects.filter(kind=kind, number=number).first()
    require(user, model.project_id if model else None, action)
    assert model
    return model


def models_of(project: Project, kind: ModelKind) -> QuerySet[TrainedModel]:
    """Newest first."""
    return project.trained_models.filter(kind=kind).order_by("-number")


def model_numbered(project: Project, kind: ModelKind, number: int) -> TrainedModel:
    if model := models_of(project, kind).filter(number=number).first():
        return model
    raise InputError(f"the project has no {kind} model {number}")


def withheld_by(model: TrainedModel, withheld: Withheld) -> str:
    """The releases that withhold labels which it has learned, in words. Empty if there are none."""
    return listed(
        release
        for each in model.learned_from
        if each["from_labels"]
        for release in withheld.among(each["key"], each["sequence"], each["first"], each["last"])
    )
