"""What would make a benchmark wrong, listed before it is frozen."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from math import dist

import numpy as np
from django.db.models import Min

from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import Keyframe, State
from annotator.apps.labels.pace import pace_around
from annotator.apps.labels.withheld import Withheld, withheld_in
from annotator.apps.registry.selectors import withheld_by
from annotator.apps.releases.attribute_rules import broken_rules
from annotator.apps.releases.audited import audits_in
from annotator.apps.releases.frozen.audit_wording import summary_of
from annotator.apps.releases.planning import MOST_LISTED, PlannedRange, PlannedRelease, Standing
from annotator.apps.releases.unlabelled import unlabelled_in
from annotator.apps.sequences.selectors import current_calibration, versions_unlike
from annotator.data.spans import Spans
from annotator.data.tables import Instants
from annotator.server.rest import refuse_if_stale, version_of
from annotator.vision.audit.estimation import AuditState
from annotator.wording import frame_span

# Two labels of someone who stands still may be this far apart.
_SLACK_M = 0.5
# A frame, a person's number if it is about one, and what is wrong there.
Found = Iterator[tuple[int, int | None, str]]


@dataclass(frozen=True)
class Finding:
    sequence: int
    frame: int
    person: int | None
    text: str


@dataclass(frozen=True)
class Group:
    kind: str
    title: str
    consequence: str
    count: int
    # The first few.
    findings: list[Finding]
    # What is in order, and worth knowing.
    notes: list[Finding] = field(default_factory=list)


def _segments(standing: Standing, spans: Spans, instants: Instants) -> Found:
    spans = spans[spans.lengths(instants) > 0]
    start, stop = spans.edges(instants)
    rows = zip(instants.frame[start].tolist(), spans.id.tolist(), instants.frame[stop - 1].tolist(), strict=True)
    return ((first, number, f"{standing.name_of(number)}, {frame_span(first, last)}") for first, number, last in rows)


def _proposed(piece: PlannedRange) -> Found:
    return _segments(piece.standing, piece.standing.proposed, piece.meant)


def _accepted(piece: PlannedRange) -> Found:
    return _segments(piece.standing, piece.spans[piece.spans.state == State.ACCEPTED], piece.instants)


def _not_done(piece: PlannedRange) -> Found:
    for first, last in piece.meant.ranges_where(~np.isin(piece.meant.frame, piece.standing.marked_done)):
        yield first, None, frame_span(first, last).capitalize()


def _unlabelled(piece: PlannedRange) -> Found:
    """By our own tracker's runs, where no later calibration has moved the world."""
    sequence, done = piece.standing.sequence, piece.standing.done.between(piece.stretch.first, piece.stretch.last)
    outdated = versions_unlike(current_calibration(sequence))
    runs = sequence.runs.filter(detection_set__isnull=False).exclude(calibration__version__in=outdated)
    for first, last in unlabelled_in(sequence, runs, done):
        yield first, None, f"Somebody in {frame_span(first, last)}"


def _comments(piece: PlannedRange) -> Found:
    comments = labels.open_comments(piece.standing.sequence, piece.stretch.first, piece.stretch.last).order_by("pk")
    for frame, number, text in comments.values_list("frame", "identity__number", "text"):
        about = "Something unlabelled" if number is None else piece.standing.name_of(number)
        yield frame, number, f"{about}, frame {frame}: {text[:200]}"


def _jumps(piece: PlannedRange) -> Found:
    """Across gaps too, since those are where two people get one id."""
    stretch, instants = piece.stretch, piece.standing.instants
    segments = labels.people_segments(piece.standing.sequence, stretch.first, stretch.last)
    if piece.standing.included is not piece.standing.spans:
        segments = segments.exclude(state=State.PROPOSED)
    keyframes = labels.keyframes_of(segments, stretch.first, stretch.last).order_by("segment__identity", "frame")
    fastest_m_s = pace_around(piece.standing.sequence, instants, stretch.first, stretch.last).fastest_m_s
    times = dict(zip(instants.frame.tolist(), instants.time.tolist(), strict=True))
    rows = keyframes.values_list("segment__identity__number", "frame", "x", "y").iterator(5000)
    for (number, before, *here), (other, after, *there) in pairwise(rows):
        apart, seconds = dist(here, there), times[after] - times[before]
        inside = after > stretch.first and before < stretch.last
        if number == other and inside and apart - _SLACK_M > fastest_m_s * seconds:
            name = piece.standing.name_of(number)
            text = f"{name} moves {apart:.1f} m in {seconds:.2g} s, from frame {before} to {after}"
            yield min(after, stretch.last), number, text


def _old_calibration(piece: PlannedRange) -> Found:
    sequence, stretch = piece.standing.sequence, piece.stretch
    if (version := current_calibration(sequence).version) == 1:
        return
    older = Keyframe.objects.filter(
        segment__in=labels.segments_of(sequence, stretch.first, stretch.last).exclude(state=State.PROPOSED),
        frame__range=(stretch.first, stretch.last),
        calibration_version__in=versions_unlike(current_calibration(sequence)),
    )
    for number, frame in older.values_list("segment__identity__number").annotate(start=Min("frame")):
        name = piece.standing.name_of(number)
        yield frame, number, f"{name}, from frame {frame}, was placed before calibration {version}"


def _given_away(piece: PlannedRange) -> Found:
    sequence, stretch = piece.standing.sequence, piece.stretch
    for each in [] if piece.withheld else withheld_in(sequence.project).of(sequence, stretch.first, stretch.last):
        if len(shared := piece.instants.between(each.first, each.last)):
            first, last = shared.frame[[0, -1]].tolist()
            yield first, None, f"{frame_span(first, last).capitalize()} of {stretch.split}, withheld by {each.release}"


def _learned(piece: PlannedRange) -> Found:
    if not piece.withheld:
        return
    project, withheld = piece.standing.sequence.project, Withheld([piece.withheld])
    for model in project.trained_models.order_by("kind", "-number"):
        if withheld_by(model, withheld):
            yield piece.stretch.first, None, f"{model.get_kind_display()} {model.title}, on {piece.stretch.split}"


KINDS: dict[str, tuple[str, Callable[[PlannedRange], Found]]] = {
    "proposed": ("Proposals that nobody has reviewed", _proposed),
    "not_done": ("Ranges that are not marked done", _not_done),
    "unlabelled": ("Unlabelled people whom a run found in done frames", _unlabelled),
    "comment": ("Open comments", _comments),
    "jump": ("Impossible jumps", _jumps),
    "attribute": ("Attributes that break the project's rules", broken_rules),
    "accepted": ("Accepted, but not verified", _accepted),
    "old_calibration": ("Placed under an older calibration", _old_calibration),
    "given_away": ("Labels that another release withholds", _given_away),
    "learned": ("Models trained on labels to be withheld", _learned),
}
AUDIT = "audit"


def check(planned: PlannedRelease) -> list[Group]:
    """Every kind, those with no findings too."""
    plan = planned.plan
    consequences = {
        "proposed": "They go in, marked as proposed."
        if plan.include_proposed
        else "They are left out, and their frames do not count as done.",
        "not_done": "They go in, though objects may be missing from them."
        if plan.include_undone
        else "They are left out, since objects may be missing from them.",
        "unlabelled": "If they are real, mark those frames as not done and propose again.",
        "comment": "Somebody has a doubt about these labels.",
        "jump": "Much faster than anybody moves there: most often two people with one id.",
        "attribute": "They go in as they are: missing, shared or outside their limits.",
        "accepted": "They go in, marked as accepted. A person may not have seen all of them.",
        "old_calibration": "Their boxes may have moved off the objects. The calibration page can refit them.",
        "given_away": "This release would make them public.",
        "learned": "Their scores on that split would be too high. Train new ones after freezing.",
    }
    groups = []
    for kind, (title, find) in KINDS.items():
        findings = [
            Finding(standing.sequence.pk, *found)
            for standing in planned.standings
            for piece in planned.pieces_of(standing)
            for found in sorted(find(piece), key=lambda found: (found[0], found[1] or 0))
        ]
        groups.append(Group(kind, title, consequences[kind], len(findings), findings[:MOST_LISTED]))
    return [*groups, _audits(planned)]


def _audits(planned: PlannedRelease) -> Group:
    passed, others = list[Finding](), list[Finding]()
    for audit in audits_in(planned):
        finding = Finding(planned.standings[audit.sequence].sequence.pk, audit.first, None, summary_of(audit))
        (passed if audit.state == AuditState.PASSED else others).append(finding)
    title, consequence = "Audits that failed, are unfinished or are stale", "The dataset card says so."
    return Group(AUDIT, title, consequence, len(others), others[:MOST_LISTED], passed[:MOST_LISTED])


def version_checked(planned: PlannedRelease, groups: list[Group]) -> int:
    """A digest of what the curator is shown of the release. Work on frames that it leaves out does not change it."""
    left_out = {"proposed": not planned.plan.include_proposed, "not_done": not planned.plan.include_undone}
    shown = (
        [part.model_dump(exclude={"proposed_cuboids", "frames_left_out"}) for part in planned.parts],
        [current_calibration(standing.sequence).version for standing in planned.standings],
        [asdict(group) for group in groups if not left_out.get(group.kind)],
    )
    return version_of(shown)


def require_as_checked(planned: PlannedRelease) -> None:
    """Call it in the same moment of the database as whatever is then read of the labels."""
    if planned.plan.base is not None:
        refuse_if_stale(planned.plan.base, version_checked(planned, check(planned)), "the labels of this release")
