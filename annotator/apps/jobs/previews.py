"""The server's chores for the small copies."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from annotator.apps.jobs.models import UNFINISHED, Job, JobState
from annotator.apps.jobs.services import start
from annotator.apps.sequences.chunks import chunk_cache, set_wanted, wanted_frames

_AFTER_DONE, _AFTER_FAILED_OR_CANCELLED = timedelta(minutes=10), timedelta(days=1)


def resume_previews() -> None:
    """Where people meet frames without copies: after an upgrade, a restore or a new clock, or in a full cache."""
    for key in wanted_frames():
        last = Job.objects.filter(sequence__key=key, kind="previews").order_by("pk").last()
        if last and last.state in UNFINISHED:
            continue
        pause = _AFTER_DONE if last and last.state == JobState.DONE else _AFTER_FAILED_OR_CANCELLED
        if last and last.created < timezone.now() - pause:
            start("previews", last.sequence, last.author, {"resumed": True})
        else:
            set_wanted(key, None)


def clear_jpegs() -> None:
    """Those that stood in for a chunk, and those that version 0.2.0 kept of every picture."""
    chunk_cache().expire(retry=True)
    shutil.rmtree(settings.HOME / "previews", ignore_errors=True)
