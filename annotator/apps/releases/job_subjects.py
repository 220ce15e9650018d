"""What the lists of jobs say of those that freeze and export."""

from annotator.apps.jobs.kinds import Subject
from annotator.apps.jobs.models import Job
from annotator.apps.releases.frozen.exporting import Options
from annotator.apps.releases.models import Release
from annotator.server.arguments import picked


def _release_of(job: Job) -> Release | None:
    """The one that it exports or, for an export of a sequence, the one that it made."""
    for release in job.sequence.releases.all():
        if release.pk == job.arguments.get("release") or str(release.key) in job.result_file:
            return release
    return None


def _of_release(job: Job, what: str) -> Subject:
    if (release := _release_of(job)) is None:
        removed = "release" in job.arguments
        return Subject(f"{what}, of a deleted release" if removed else what, hidden=removed)
    if release.deleted:
        return Subject(f"{what}, of a release in the Trash", hidden=True)
    return Subject(f"{release.name}: {what}")


def freeze(job: Job) -> Subject:
    return Subject(job.arguments["name"])


def export(job: Job) -> Subject:
    return _of_release(job, picked(Options, job.arguments).title)


def preview_video(job: Job) -> Subject:
    return _of_release(job, "all views, with heads blurred" if job.arguments["blur_heads"] else "all views")
