"""Storing everything that an assembled scene holds, for the page and for `import_sequence` alike."""

import uuid
from contextlib import nullcontext

from django.contrib.auth.models import User
from django.db import DatabaseError, transaction

from annotator.apps.accounts.labelling import add_classes
from annotator.apps.accounts.models import Project
from annotator.apps.jobs.services import start_previews
from annotator.apps.labels.importing import store_labels
from annotator.apps.sequences import services as scenes
from annotator.apps.sequences.models import Sequence
from annotator.formats.assembly import Assembly
from calibration.errors import InputError


def store_scene(project: Project, name: str, author: User, assembly: Assembly, key: uuid.UUID) -> Sequence:
    """All but the labels. It takes the place of the import that has this key, if there is one."""
    scene, answers = assembly.scene, assembly.answers
    with (
        scenes.staged_detections(key, scene.detections) if scene.detections else nullcontext() as store,
        transaction.atomic(),
    ):
        sequence = scenes.create_sequence(project, name, scene, key=key)
        add_classes(project, scene.new_classes)
        if store:
            store(sequence, scenes.set_name(answers.detections))
        project.imports.filter(key=key).delete()
        start_previews(sequence, author)
    return sequence


def store_own_labels(sequence: Sequence, author: User, assembly: Assembly) -> None:
    """After the scene's transaction: hours of labels take a minute to write, and it would hold up every editor."""
    if (labels := assembly.scene.labels) and (path := assembly.answers.labels):
        try:
            store_labels(sequence, author, labels, path)
        except DatabaseError as error:
            cause = f"the sequence {sequence.name} is stored, but the database did not take its labels ({error})"
            raise InputError(f"{cause}; add them on its setup page, or with import_labels") from error
