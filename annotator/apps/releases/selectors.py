"""Reading releases. Those in the trash are hidden from all of it."""

from functools import lru_cache
from pathlib import Path

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.apps.accounts.labelling import person_classes
from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.jobs.models import Job
from annotator.apps.releases.frozen import tallies
from annotator.apps.releases.frozen.differences import Difference, difference
from annotator.apps.releases.frozen.snapshot import Snapshot
from annotator.apps.releases.frozen.statistics import Statistics, statistics_of
from annotator.apps.releases.models import Entry, Release, ReleasedSequence
from annotator.data.classes import PERSON
from calibration.errors import InputError


def live_releases() -> QuerySet[Release]:
    """Newest first."""
    live = Release.objects.filter(deleted=None, project__deleted=None)
    return live.select_related("author", "project", "sequence").order_by("-pk")


def releases_of(project: Project) -> QuerySet[Release]:
    return live_releases().filter(project=project)


def release_for(user: User, release_id: int, action: Action) -> Release:
    """The only way from an address to a release."""
    release = live_releases().filter(pk=release_id).first()
    require(user, release.project_id if release else None, action)
    assert release
    return release


def release_named(name: str, project: str | None = None) -> Release:
    """For commands, whose user has the whole database."""
    candidates = live_releases().filter(project__name=project) if project else live_releases()
    matches = list(candidates.filter(name=name.strip()))
    if len(matches) > 1:
        raise InputError(f"several projects have a release named {name}; say which with --project")
    if not matches:
        known = "; ".join(candidates.values_list("name", flat=True)[:20]) or "none yet; see make_release"
        raise InputError(f"there is no release named {name} (the releases: {known})")
    return matches[0]


def members_of(release: Release) -> list[ReleasedSequence]:
    return list(release.members.select_related("calibration__sequence").order_by("position"))


def snapshot_of(release: Release) -> Snapshot:
    return _snapshot(release.folder, release.sha256, tuple(person_classes(release.project)))


def _snapshot(folder: Path, checksum: str, people: tuple[str, ...]) -> Snapshot:
    snapshot = Snapshot(folder, checksum, people)
    parts = snapshot.contents.parts
    # Version 0.2.0 counted the tracks of every class as people.
    if any(each.not_people for each in snapshot.sequences) and not any(part.objects for part in parts):
        for part, tally in zip(parts, tallies.of(snapshot), strict=True):
            part.people, part.objects = len(tally.lengths), len(tally.objects)
    return snapshot


def statistics(release: Release) -> Statistics:
    return _statistics(release.folder, release.sha256, tuple(person_classes(release.project)))


@lru_cache(8)
def _statistics(folder: Path, checksum: str, people: tuple[str, ...]) -> Statistics:
    return statistics_of(_snapshot(folder, checksum, people))


def changes(earlier: Release, release: Release) -> Difference:
    places = {member.sequence_id: member.position for member in members_of(earlier)}
    later = [places.get(member.sequence_id) for member in members_of(release)]
    return difference(snapshot_of(earlier), snapshot_of(release), later)


def jobs_of(release: Release) -> list[Job]:
    """The newest of its exports and videos."""
    own = release.sequence.jobs.filter(kind__in=["export", "preview_video"], arguments__release=release.pk)
    return list(own.select_related("author").prefetch_related("sequence__releases").order_by("-pk")[:20])


def leaderboard(release: Release) -> list[Entry]:
    """Each class apart, people first, and then by HOTA. Of equals, the earlier comes first."""

    def rank(entry: Entry) -> tuple[bool, str, float, int]:
        scored_class = entry.metrics.get("scored_class", PERSON)
        return scored_class != PERSON, scored_class, -entry.metrics["HOTA"], entry.pk

    return sorted(release.entries.select_related("author"), key=rank)
