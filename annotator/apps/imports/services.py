"""An import's life: it is begun, given files, inspected, and then finished, discarded or abandoned."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404
from django.utils import timezone
from filelock import FileLock, Timeout

from annotator.apps.accounts.labelling import known_classes
from annotator.apps.accounts.models import Project
from annotator.apps.imports import files, roots
from annotator.apps.imports.additions import Addition
from annotator.apps.imports.indexes import Indexes
from annotator.apps.imports.models import Import
from annotator.apps.imports.storing import store_own_labels, store_scene
from annotator.apps.labels.lifting import read_labels
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.services import free_name, lock_calibration
from annotator.formats.answers import Answers
from annotator.formats.assembly import Assembly
from annotator.formats.inventory import Inventory, take_inventory
from calibration.errors import InputError

ABANDONED_AFTER = timedelta(days=7)


def begin(project: Project, author: User, server_folder: str | None, sequence_id: int | None) -> Import:
    sequence = project.sequences.filter(pk=sequence_id).first() if sequence_id else None
    if sequence_id and not sequence:
        raise InputError("the project has no such sequence")
    folder = str(roots.allowed_folder(server_folder)) if server_folder else ""
    return project.imports.create(author=author, sequence=sequence, server_folder=folder)


@contextmanager
def _lock(draft: Import, timeout: float = -1) -> Iterator[None]:
    # Beside the import's folder, which is deleted under this lock.
    path = draft.folder.with_suffix(".lock")
    path.parent.mkdir(exist_ok=True)
    try:
        with FileLock(path, timeout, poll_interval=0.002):
            yield
    finally:
        if not Import.objects.filter(key=draft.key).exists():
            path.unlink(missing_ok=True)


@contextmanager
def working_on(draft: Import) -> Iterator[None]:
    """One request at a time. Messages name files as the user knows them, not by where the server keeps them."""
    with _lock(draft):
        try:
            draft.refresh_from_db()
        except Import.DoesNotExist:
            raise Http404("This import has been finished or discarded.") from None
        try:
            yield
        except InputError as error:
            raise InputError(as_the_user_knows(str(error), draft)) from error
        except OSError as error:
            raise InputError(as_the_user_knows(f"{error.filename or 'the server'}: {error.strerror}", draft)) from error
        finally:
            counts = {"size": draft.size, "file_count": draft.file_count}
            Import.objects.filter(key=draft.key).update(touched=timezone.now(), **counts)


def set_uploading(draft: Import, uploading: bool) -> None:
    with working_on(draft):
        draft.uploading = uploading
        draft.save(update_fields=["uploading"])


def as_the_user_knows(message: str, draft: Import) -> str:
    for folder in (draft.root, files.zips_of(draft)):
        message = message.replace(f"{folder}{os.sep}", "").replace(f"{folder}: ", "")
    return message


def look_at(draft: Import) -> Inventory:
    if draft.server_folder:
        return take_inventory(roots.allowed_folder(draft.server_folder), roots.may_read)
    files.unpack_zips(draft)
    draft.root.mkdir(parents=True, exist_ok=True)
    return take_inventory(draft.root)


def assemble(
    draft: Import, found: Inventory, given: dict[str, Any], time_limit_s: float | None = None
) -> Assembly | Addition:
    """`given` holds the fields of `Answers`. A path among them is only ever looked up in what was found."""

    def listed(name: str, paths: Iterable[Path]) -> Path:
        for path in paths:
            if name_of(path, found) == name:
                return path
        raise InputError(f"{name} is not among the files")

    calibration, labels = given.get("calibration"), given.get("labels")
    paths: dict[str, Any] = {
        "calibration": calibration and listed(calibration, (source.path for source in found.calibrations)),
        "uncalibrated": given.get("uncalibrated") or not found.calibrations,
        "labels": labels and listed(labels, found.labels),
        "detections": [listed(name, found.detections) for name in given.get("detections", ())],
    }
    answers = Answers(**given | paths)
    if answers.identity and answers.detections:
        if answers.labels:
            raise InputError("one set of labels is imported at a time, so choose either the tracks or the boxes")
        answers = replace(answers, labels=answers.detections[0], more_labels=answers.detections[1:], detections=())
    if draft.sequence:
        return Addition(draft.sequence, found, answers)
    known = known_classes(draft.project)
    return Assembly(found, answers, Indexes(draft, time_limit_s), known, partial(read_labels, known=known))


def name_of(path: Path, found: Inventory) -> str:
    return Path(os.path.relpath(path, found.root)).as_posix()


def finish(draft: Import, author: User, name: str, given: dict[str, Any], base: int | None = None) -> Sequence:
    """`base` is the version of the calibration that the sequence had, if the files are added to one."""
    if draft.sequence:
        # At once, as reading the files takes time. A new calibration is checked again as it is stored.
        with transaction.atomic():
            lock_calibration(draft.sequence, base)
    with working_on(draft):
        if draft.uploading:
            raise InputError("some files have not arrived yet")
        if not draft.sequence:
            free_name(draft.project, name)
        steps = assemble(draft, look_at(draft), given)
        # Read before the transaction, which holds up every other writer.
        has_pictures = any(steps.scene.recordings)
        if isinstance(steps, Addition):
            sequence = steps.sequence
            with steps.stored(author, base, uploaded=not draft.server_folder):
                Import.objects.filter(pk=draft.pk).delete()
        else:
            sequence = store_scene(draft.project, name, author, steps, draft.key)
        shutil.rmtree(draft.folder if draft.sequence else draft.scratch, ignore_errors=True)
        if not (has_pictures or draft.server_folder):
            shutil.rmtree(draft.root, ignore_errors=True)
        if isinstance(steps, Assembly):
            store_own_labels(sequence, author, steps)
    return sequence


def discard(draft: Import) -> None:
    with working_on(draft):
        _delete(draft)


def _delete(draft: Import) -> None:
    shutil.rmtree(draft.folder, ignore_errors=True)
    Import.objects.filter(pk=draft.pk).delete()


def clear_abandoned() -> None:
    abandoned = Import.objects.filter(touched__lt=timezone.now() - ABANDONED_AFTER)
    for draft in abandoned:
        with suppress(Timeout), _lock(draft, timeout=0):
            if abandoned.filter(pk=draft.pk).exists():
                _delete(draft)
