"""Deleting a project, a sequence or a release, and undoing that."""

import uuid

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.apps.accounts import audit
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.services import unused_name
from annotator.apps.backups.models import Deletion
from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.models import UNFINISHED, Job
from annotator.apps.releases.models import Release
from annotator.apps.sequences.models import Sequence
from annotator.server.rest import Conflict


def _lock(project_id: int) -> None:
    """Freezing a release takes the same lock."""
    Project.objects.select_for_update().filter(pk=project_id).first()


@transaction.atomic
def delete(author: User, thing: Project | Sequence | Release) -> Deletion:
    project = thing if isinstance(thing, Project) else thing.project
    _lock(project.pk)
    row, now = type(thing)._base_manager.filter(pk=thing.pk), timezone.now()
    if not row.filter(deleted=None).exists():
        raise Http404("It has just been deleted.")
    deletion = Deletion(project=project, name=thing.name, author=author, created=now)
    if isinstance(thing, Release):
        deletion.release = thing
        _cancel(thing.sequence.jobs.filter(arguments__release=thing.pk))
    elif isinstance(thing, Sequence):
        deletion.sequence, releases = thing, Release.objects.filter(members__sequence=thing, deleted=None)
        if named := releases.filter(automatic=False).first():
            raise Conflict(f"the release {named.name} takes its pictures from {thing.name}; delete that first")
        releases.update(deleted=now)
        _cancel(thing.jobs.all())
    else:
        _cancel(Job.objects.filter(sequence__project=project))
        project.sequences.update(deleted=now)
    row.update(deleted=now, name=str(uuid.uuid4()))
    deletion.save()
    audit.record("%s deleted the %s %s", author, deletion.kind, deletion.name)
    return deletion


def _cancel(candidates: QuerySet[Job]) -> None:
    for job in candidates.filter(state__in=UNFINISHED, parent=None):
        jobs.cancel(job)


@transaction.atomic
def restore(author: User, deletion: Deletion) -> str:
    """Returns its name, which gains a number if another has taken it meanwhile."""
    _lock(deletion.project_id)
    if not Deletion.objects.filter(pk=deletion.pk, purging=False).delete()[0]:
        raise Http404("It has just been restored, or removed for good.")
    thing, project = deletion.thing, deletion.project
    if deletion.release and (needed := Deletion.objects.filter(sequence__released__release=deletion.release).first()):
        raise Conflict(f"restore the sequence {needed.name} first, which has this release's pictures")
    if deletion.sequence:
        project.releases.filter(members__sequence=deletion.sequence, deleted=deletion.created).update(deleted=None)
    elif not deletion.release:
        Sequence._base_manager.filter(project=project, deleted=deletion.created).update(deleted=None)
    alike = type(thing)._base_manager.filter(Q() if thing == project else Q(project=project))
    name = unused_name(deletion.name, set(alike.values_list("name", flat=True)))
    alike.filter(pk=thing.pk).update(deleted=None, name=name)
    audit.record("%s restored the %s %s", author, deletion.kind, name)
    return name
