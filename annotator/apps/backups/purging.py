"""Emptying the trash. Files go before their rows, so a purge that is killed is finished by the next."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from annotator.apps.accounts import audit
from annotator.apps.accounts.models import Project
from annotator.apps.backups.backups import keeping_files
from annotator.apps.backups.models import KEPT_FOR, Deletion
from annotator.apps.imports.models import FILES
from annotator.apps.labels.models import Keyframe, Touch
from annotator.apps.registry.services import remove_files_of
from annotator.apps.releases.models import Release
from annotator.apps.releases.recordings import checksums_folder
from annotator.apps.sequences.models import CameraRecording, Sequence
from annotator.server.bulk import delete_gently


def purge(older_than: timedelta = KEPT_FOR) -> list[str]:
    """Returns what went."""
    due, gone = Deletion.objects.filter(created__lte=timezone.now() - older_than), []
    for deletion in (due | Deletion.objects.filter(purging=True)).order_by("pk"):
        with keeping_files():
            if Deletion.objects.filter(pk=deletion.pk).update(purging=True):
                if deletion.release:
                    _releases(Release.objects.filter(pk=deletion.release.pk))
                elif deletion.sequence:
                    _sequence(deletion.sequence)
                else:
                    _project(deletion.project)
                gone.append(f"the {deletion.kind} {deletion.name}")
                audit.record("Removed %s for good", gone[-1])
    return gone


def _releases(releases: QuerySet[Release]) -> None:
    for release in releases:
        shutil.rmtree(release.folder, ignore_errors=True)
        release.delete()


def _sequence(sequence: Sequence) -> None:
    _releases(Release.objects.filter(members__sequence=sequence))
    for draft in sequence.imports.all():
        shutil.rmtree(draft.folder, ignore_errors=True)
    remove_files_of(sequence)
    shutil.rmtree(checksums_folder(sequence), ignore_errors=True)
    # Another sequence may have been imported from this one's uploads.
    uploads = str((sequence.folder / FILES).relative_to(settings.HOME))
    if not CameraRecording.objects.filter(path__startswith=uploads).exclude(sequence=sequence).exists():
        shutil.rmtree(sequence.folder, ignore_errors=True)
    delete_gently(Keyframe.objects.filter(segment__sequence=sequence))
    delete_gently(Touch.objects.filter(edit__sequence=sequence))
    for rows in (sequence.edits, sequence.segments, sequence.identities, sequence.frames, sequence.runs):
        delete_gently(rows.all())
    sequence.delete()


def _project(project: Project) -> None:
    for sequence in Sequence._base_manager.filter(project=project):
        _sequence(sequence)
    folders = [each.folder for each in project.imports.all()]
    for folder in folders + [each.folder for each in project.trained_models.all()]:
        shutil.rmtree(folder, ignore_errors=True)
    project.delete()
