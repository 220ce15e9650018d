"""Reading a project's appearance models."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.accounts.models import Project
from annotator.accounts.roles import Action
from annotator.accounts.selectors import require
from annotator.appearance.models import AppearanceModel, Origin
from annotator.scenes.models import Sequence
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


def model_in_use(sequence: Sequence) -> AppearanceModel | None:
    """The one chosen; or else the newest that has learned this sequence, or else the project's newest trained."""
    models = models_of(sequence.project)
    return (
        models.filter(chosen=True).first()
        or models.filter(sequences=sequence).first()
        or models.exclude(origin=Origin.UPLOAD).first()
    )
