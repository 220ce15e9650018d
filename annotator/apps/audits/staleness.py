"""Whether the labels of an audited range are still those that were sampled. The log says, so no cuboid is read."""

from collections.abc import Iterator

from django.db.models import Q

from annotator.apps.audits import classes
from annotator.apps.audits.models import Audit
from annotator.apps.labels import selectors as labels
from annotator.apps.labels import steps
from annotator.apps.labels.models import CUBOID_FIELDS, END, Edit, Origin, Touch
from annotator.apps.sequences.selectors import instants_of, newest_calibration
from annotator.server.bulk import batched

# Their steps are not in the log, and their touches are exact.
_WITHOUT_STEPS = ("publish", "import")


def is_stale(audit: Audit) -> bool:
    """States, numbers, attributes, comments, done marks and other classes do not count, nor does an undone edit."""
    if newest_calibration(audit.sequence).version != audit.calibration_version or _classes_changed(audit):
        return True
    # A trade of segments touches every later frame, also where neither track has any.
    traders, traded, names, reclassed = set[int](), False, classes.labels_of(audit), set[int]()
    for edit in _standing_edits(audit):
        checked = audit.sequence.identities.filter(Q(label__in=names) | Q(pk__in=reclassed))
        touches = edit.touches.filter(identity__in=checked, first__lte=audit.last, last__gte=audit.first)
        if edit.change["kind"] in _WITHOUT_STEPS and touches.exists():
            return True
        for step in map(steps.from_record, edit.steps):
            if isinstance(step, steps.Exchange) and step.first <= audit.last and audit.first <= step.last:
                if checked.filter(pk__in=steps.people_in(step)).exists():
                    traders |= steps.people_in(step)
                    traded = traded or not _only_renumbers(audit, step)
            elif isinstance(step, steps.Describe) and step.before.get("label") != step.after.get("label"):
                if step.before.get("label") in names or step.after.get("label") in names:
                    traders, traded, reclassed = traders | {step.identity}, True, reclassed | {step.identity}
            elif (moved := _moved(audit, edit, step)) and touches.filter(identity=moved).exists():
                return True
    inside = audit.sequence.segments.filter(first__lte=audit.last, last__gte=audit.first)
    return traded and any(inside.filter(identity__in=batch).exists() for batch in batched(traders))


def _classes_changed(audit: Audit) -> bool:
    if not audit.sequence.edits.filter(revision__gt=audit.revision, change__kind="configure").exists():
        return False
    spans = labels.spans_of(classes.segments_of(audit, audit.first, audit.last))
    return bool(spans.lengths(instants_of(audit.sequence).between(audit.first, audit.last)).sum() != audit.positions)


def _standing_edits(audit: Audit) -> Iterator[Edit]:
    """Those since the audit that may concern its range, newest first. An edit and its undo cancel out."""
    later = audit.sequence.edits.filter(revision__gt=audit.revision)
    near = Q(first__lte=audit.last, last__gte=audit.first) | Q(first=END)
    touches = Touch.objects.filter(near, edit__in=later).exclude(identity=None)
    edits, undone = later.filter(pk__in=touches.values("edit")).order_by("-revision"), set()
    for pk, reverts, revision in edits.values_list("pk", "reverts", "reverts__revision"):
        if pk in undone:
            continue
        if reverts and revision > audit.revision:
            undone.add(reverts)
        else:
            yield Edit.objects.get(pk=pk)


def _only_renumbers(audit: Audit, step: steps.Exchange) -> bool:
    """As a swap or a split before the range does."""
    both = audit.sequence.identities.filter(pk__in=steps.people_in(step), number__isnull=False)
    names = list(both.values_list("label", flat=True))
    return step.first <= audit.first and audit.last <= step.last and len(names) == 2 and names[0] == names[1]


def _moved(audit: Audit, edit: Edit, step: steps.Step) -> int | None:
    """Whose cuboids the step may have moved, added or removed. Cutting a segment, as accepting does, moves none."""
    if isinstance(step, steps.Key):
        if step.before and step.after:
            moves = any(step.before[name] != step.after[name] for name in CUBOID_FIELDS)
        else:
            pinned = step.after or (step.before if edit.reverts_id else None)
            moves = not (pinned and pinned["origin"] == Origin.INTERPOLATED)
    elif isinstance(step, steps.Link):
        moves = bool(steps.frames_between(audit.sequence, step.left, step.right))
    elif isinstance(step, steps.Rewrite):
        moves = not set(step.fields).isdisjoint(CUBOID_FIELDS)
    elif isinstance(step, steps.Dot | steps.Keys):
        moves = True
    else:
        return None
    return step.identity if moves else None
