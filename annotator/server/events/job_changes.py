"""The jobs that have begun, got further or ended."""

from typing import Any

from django.db.models import Max, Q
from pydantic_core import to_json

from annotator.apps.jobs.models import UNFINISHED, Job
from annotator.apps.jobs.serializers import JobSerializer


class JobChanges:
    def __init__(self) -> None:
        self._unfinished: dict[int, tuple[Any, ...]] = {}
        self._newest = Job.objects.aggregate(newest=Max("pk"))["newest"] or 0

    def read(self) -> list[tuple[int, bytes]]:
        """Since the last call. Each is its project's id, and its JSON."""
        watched = Q(state__in=UNFINISHED) | Q(pk__in=list(self._unfinished)) | Q(pk__gt=self._newest)
        rows = Job.objects.filter(watched, parent=None).values_list("pk", "state", "stage", "progress")
        states = {row[0]: row for row in rows}
        changed = [pk for pk, row in states.items() if self._unfinished.get(pk) != row]
        self._unfinished = {pk: row for pk, row in states.items() if row[1] in UNFINISHED}
        self._newest = max([self._newest, *states])
        if not changed:
            return []
        jobs = Job.objects.filter(pk__in=changed, sequence__deleted=None).select_related("sequence", "author")
        return [(job.sequence.project_id, to_json(JobSerializer(job).data)) for job in jobs]
