"""The one table of who may do what."""

from enum import StrEnum

from django.db import models


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    RESEARCHER = "researcher"
    CURATOR = "curator"
    ADMIN = "admin"


class Action(StrEnum):
    VIEW = "view"
    EDIT = "edit"
    PROPOSE = "propose"
    ASSIGN = "assign"
    APPROVE = "approve"
    IMPORT = "import"
    CALIBRATE = "calibrate"
    CONFIGURE = "configure"
    EXPORT = "export"
    SCORE = "score"
    MANAGE = "manage"


ACTIONS: dict[str, tuple[Action, ...]] = {
    Role.ANNOTATOR: (Action.VIEW, Action.EDIT),
    Role.RESEARCHER: (Action.VIEW, Action.EDIT, Action.PROPOSE, Action.ASSIGN, Action.APPROVE, Action.SCORE),
    Role.CURATOR: (
        Action.VIEW,
        Action.EDIT,
        Action.ASSIGN,
        Action.APPROVE,
        Action.IMPORT,
        Action.CALIBRATE,
        Action.CONFIGURE,
        Action.EXPORT,
        Action.SCORE,
    ),
    Role.ADMIN: tuple(Action),
}
