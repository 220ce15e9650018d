"""How far a project has come, by person and by sequence."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import Count, Max, Q
from django.utils import timezone

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.selectors import members_of
from annotator.apps.labels.models import Edit
from annotator.apps.labels.selectors import progress_of
from annotator.apps.team.models import Assignment, Stage

RECENT = timedelta(days=7)


def progress(project: Project) -> dict[str, list[dict[str, Any]]]:
    sequences = project.sequences.order_by("name")
    assignments = Assignment.objects.filter(sequence__in=sequences)
    by_person, by_sequence = defaultdict[str, Counter[str]](Counter), defaultdict[int, Counter[str]](Counter)
    for username, sequence, state, frames in assignments.values_list(
        "assignee__username", "sequence", "state", "frame_count"
    ):
        by_person[username][state] += frames
        by_sequence[sequence][state] += frames
    # Imports and runs have no client, and are nobody's labelling.
    edits = Edit.objects.filter(sequence__in=sequences, client__isnull=False).values("author__username")
    recent = Count("pk", filter=Q(created__gte=timezone.now() - RECENT))
    activity = {
        row["author__username"]: row
        for row in edits.annotate(edits=Count("pk"), recent_edits=recent, last_edit=Max("created"))
    }
    roles = {member.user.username: member.role for member in members_of(project)}
    idle = {"edits": 0, "recent_edits": 0, "last_edit": None}
    done = {row["sequence"]: row["done_frames"] for row in progress_of(sequences)}
    return {
        "people": [
            {
                "username": name,
                "role": roles.get(name),
                "frames": _by_state(by_person[name]),
                **activity.get(name, idle),
            }
            for name in sorted({*roles, *by_person, *activity}, key=str.casefold)
        ],
        "sequences": [
            {"sequence": each, "frames": _by_state(by_sequence[each.pk]), "done_frames": done.get(each.pk, 0)}
            for each in sequences
        ],
    }


def _by_state(frames: Counter[str]) -> dict[str, int]:
    return {state: frames[state] for state in Stage.values}
