"""What has changed since the pages were last told. `frontend/src/api/events.ts` has the messages' type."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Max
from pydantic_core import to_json

from annotator.apps.labels import feed
from annotator.apps.labels.selectors import FEED_PAGE
from annotator.apps.sequences.models import Sequence
from annotator.apps.team.models import Assignment
from annotator.server.bulk import one_moment
from annotator.server.events.job_changes import JobChanges
from annotator.server.events.pages import Page, projects_of
from annotator.server.events.presence import Presence
from annotator.server.rest import version_of

# For jobs, assigned ranges, and who is there. Edits do not wait for it.
STATUS_EVERY_S = 0.5
# A page that hears nothing for longer knows that its connection is broken.
_SILENCE_S = 10


class _Field(NamedTuple):
    """Of a message. It is written once for all of a sequence's pages, and sent to those that lack that version."""

    json: bytes
    version: object


@dataclass
class _Told:
    """What a page has been sent."""

    due: float = 0.0
    versions: dict[str, object] = field(default_factory=dict)

    def message(self, fields: Mapping[str, _Field], jobs: list[bytes]) -> str:
        """Empty if there is nothing to say."""
        new = {name: each.json for name, each in fields.items() if self.versions.get(name) != each.version}
        self.versions |= {name: fields[name].version for name in new}
        if jobs:
            new["jobs"] = b"[%s]" % b",".join(jobs)
        if not new and time.monotonic() < self.due:
            return ""
        self.due = time.monotonic() + _SILENCE_S
        return "{" + ",".join(f'"{name}":{json.decode()}' for name, json in new.items()) + "}"


class News:
    def __init__(self) -> None:
        self._told: dict[Page, _Told] = {}
        self._revisions: dict[int, int] = {}
        self._jobs, self._presence, self._status_due = JobChanges(), Presence(), 0.0

    def messages_for(self, pages: set[Page]) -> dict[Page, str | None]:
        """None for a page that must be cut off."""
        places, with_status = {page: page.place for page in pages}, time.monotonic() >= self._status_due or not pages
        # One moment, so that no edit reaches somebody who lost the right to it before it was made.
        with one_moment():
            sequences = _sequences({place.sequence for place in places.values() if place.sequence is not None})
            revisions = {pk: sequence.revision or 0 for pk, sequence in sequences.items()}
            if revisions == self._revisions and not with_status:
                return {}
            fields = {pk: {"log": self._log_of(sequence, revisions[pk])} for pk, sequence in sequences.items()}
            self._revisions, projects = revisions, projects_of(pages)
        allowed = {
            page: place
            for page, place in places.items()
            if page in projects
            and (place.sequence is None or getattr(sequences.get(place.sequence), "project_id", 0) in projects[page])
        }
        jobs = []
        if with_status:
            self._status_due, jobs = time.monotonic() + STATUS_EVERY_S, self._jobs.read()
            present, ranges = self._presence.exchange(allowed), _ranges(sequences)
            for pk, own in fields.items():
                for name, value in (("present", present[pk]), ("ranges", version_of(ranges[pk]))):
                    own[name] = _Field(json := to_json(value), json)
        self._told = {page: self._told.get(page) or _Told() for page in allowed}
        messages: dict[Page, str | None] = dict.fromkeys(pages - allowed.keys())
        for page, place in allowed.items():
            own_jobs = [job for project, job in jobs if project in projects[page]]
            if message := self._told[page].message(fields.get(place.sequence or 0, {}), own_jobs):
                messages[page] = message
        return messages

    def _log_of(self, sequence: Any, revision: int) -> _Field:
        """The edits after the revision `after`. Where they are too many, there are none, and pages read the log."""
        after = self._revisions.get(sequence.pk, revision)
        after = after if revision - after <= FEED_PAGE else revision
        edits = feed.edits_between(sequence, after + 1, revision, brief=True)
        head = {"revision": revision, "calibration_version": sequence.calibration_version}
        log = {**head, "after": after, "edits": edits, "tracks": feed.placed_tracks(sequence, edits)}
        return _Field(to_json(log), (sequence.pk, head))


def _sequences(ids: set[int]) -> dict[int, Any]:
    sequences = Sequence.objects.filter(pk__in=ids).only("project")
    versions = {"revision": Max("log__revision"), "calibration_version": Max("calibrations__version")}
    return {sequence.pk: sequence for sequence in sequences.annotate(**versions)}


def _ranges(sequences: Collection[int]) -> dict[int, list[Any]]:
    assigned, ranges = Assignment.objects.filter(sequence__in=list(sequences)).order_by("pk"), defaultdict(list)
    for sequence, *row in assigned.values_list("sequence", "pk", "first", "last", "assignee", "state"):
        ranges[sequence].append(row)
    return ranges
