from typing import Any, get_args

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction
from rest_framework.exceptions import ValidationError

from annotator.apps.accounts.labelling import SIDES, set_labelling, settings_of
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.services import DEFAULT_PROJECT, open_project
from annotator.apps.labels.serializers.labelling import ClassSerializer
from annotator.data.classes import PRESETS, Moves, usual_class
from annotator.wording import sentences_of
from calibration.errors import InputError


class Command(BaseCommand):
    help = "Add a class to a project. What is not given comes from the preset of its name."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--project", default=DEFAULT_PROJECT, help="made if it is new")
        parser.add_argument("--preset", choices=list(PRESETS), help="instead of the one of its name")
        parser.add_argument("--size", type=float, nargs=3, metavar=("LENGTH", "WIDTH", "HEIGHT"), help="in metres")
        parser.add_argument("--spread", type=float, metavar="SHARE", help="of its sizes, such as 0.1")
        parser.add_argument("--moves", choices=get_args(Moves))
        parser.add_argument("--detector-labels", nargs="*", metavar="LABEL", help="of its boxes, beside its name")

    def handle(self, *, name: str, preset: str | None, size: list[float] | None, **options: Any) -> None:
        given = {key: options[key] for key in ("spread", "moves", "detector_labels") if options[key] is not None}
        if size:
            given["size"] = dict(zip(SIDES, size, strict=True))
        try:
            new = ClassSerializer.check(settings_of(usual_class(preset or name.strip())) | given | {"name": name})
        except ValidationError as error:
            raise InputError(next(sentences_of(error.detail))) from None
        with transaction.atomic():
            project = open_project(options["project"])
            if any(each["name"].casefold() == new["name"].casefold() for each in project.classes):
                raise InputError(f"{project.name} already has a class {name}; change it in the project's settings")
            project.refresh_from_db(from_queryset=Project.objects.select_for_update())
            set_labelling(project, [*project.classes, new], project.guidelines)
        sides = " x ".join(f"{new['size'][side]:g}" for side in SIDES)
        labels = ", ".join(dict.fromkeys([new["name"], *new["detector_labels"]]))
        self.stdout.write(
            f"Added {new['name']} to {project.name}: {sides} m, with a spread of {new['spread']:.0%}."
            f" It moves {new['moves'].replace('_', ' its ')}, and takes the boxes labelled {labels}."
        )
