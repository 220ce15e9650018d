"""A run's tracks replace the proposals of their classes in its range, and nothing else."""

from collections.abc import Callable, Collection
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotator.apps.labels import staging
from annotator.apps.labels.draft import Draft
from annotator.apps.labels.models import Comment, Identity, Origin, Segment, State
from annotator.apps.labels.steps import Span
from annotator.apps.runs.carried_attributes import carry_attributes
from annotator.apps.runs.decisions import carried_tracks
from annotator.apps.runs.fitting import Reconciled, fittings_of
from annotator.apps.runs.identities import Newcomer, Owner
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import current_calibration
from annotator.data.classes import PERSON, PRESETS, ObjectClass
from annotator.data.tables import Instants, Tracks
from annotator.server.bulk import giving_way, insert_rows, set_column

_ROUNDS = 20

# The segment of each piece, by its key.
_Staged = dict[tuple[int, int, int], Segment]


def publish(
    sequence: Sequence,
    author: User,
    tracks: Tracks,
    tracked: Instants,
    calibration_version: int,
    on_published: Callable[[int], None],
    searched: Collection[ObjectClass] | None = (PRESETS[PERSON],),
) -> None:
    """`on_published` gets the number of people proposed, inside the transaction that shows them.

    Our tracker has `searched` for some classes, and its people get the project's first such class. With None, the
    tracks are an outside tracker's, which names every class itself.
    """
    first, last = int(tracked.frame[0]), int(tracked.frame[-1])
    # A curator may have saved other cameras, and refitted the labels, while the run was tracking.
    calibration = current_calibration(sequence)
    tracks = carried_tracks(tracks, sequence.calibrations.get(version=calibration_version), calibration)
    with staging.staging_area(sequence, State.PROPOSED, Origin.MODEL, calibration.version) as area:
        fittings, staged = fittings_of(sequence, tracks, tracked, searched), _Staged()

        def catch_up() -> list[Reconciled]:
            outcomes = [fitting.outcome() for fitting in fittings]
            pieces = [piece for outcome in outcomes for piece in outcome.owners if piece.key not in staged]
            staged.update({piece.key: area.add(piece.keyframes) for piece in pieces})
            return outcomes

        # Fitting is done without the lock, and again if somebody was quicker. Only the last round makes them wait.
        for rounds_left in reversed(range(_ROUNDS)):
            catch_up()
            with giving_way(), transaction.atomic():
                draft = Draft(sequence, author)
                if rounds_left and any(fitting.unseen_edits().exists() for fitting in fittings):
                    continue
                outcomes = catch_up()
                for fitting in fittings:
                    _withdraw(draft, fitting.replaced(), first, last, area.identity)
                people = sum(_show(draft, outcome, staged) for outcome in outcomes)
                # It cannot be undone, so the steps that cut the old proposals need not be kept.
                draft.steps.clear()
                draft.commit({"kind": "publish", "first": first, "last": last})
                on_published(people)
                return


def _withdraw(draft: Draft, proposals: QuerySet[Segment], first: int, last: int, area: Identity) -> None:
    for boundary in (first, last + 1):
        for segment in proposals.filter(first__lt=boundary, last__gte=boundary).select_related("identity"):
            draft.cut_before(segment.identity, boundary)
    draft.spans += [Span(*row) for row in proposals.values_list("identity_id", "first", "last")]
    proposals.update(identity=area)


def _show(draft: Draft, outcome: Reconciled, staged: _Staged) -> int:
    pieces = sorted(outcome.owners, key=lambda piece: piece.key[1])
    owners = dict.fromkeys(outcome.owners[piece] for piece in pieces)
    first_new = draft.log.next_number
    numbers = {owner: draft.take_number() for owner in owners if isinstance(owner, Newcomer)}
    if rows := [
        (draft.sequence.pk, *outcome.newcomers[each], False, False, uuid4(), numbers[each]) for each in numbers
    ]:
        insert_rows(Identity, ("sequence", "label", "attributes", "locked", "rejected", "uuid", "number"), rows)
    made = dict(draft.sequence.identities.filter(number__gte=first_new).values_list("number", "pk"))

    def identity_of(owner: Owner) -> int:
        return made[numbers[owner]] if isinstance(owner, Newcomer) else outcome.people[owner].pk

    set_column(Segment, "identity", {staged[piece.key].pk: identity_of(outcome.owners[piece]) for piece in pieces})
    set_column(Comment, "identity", {comment: identity_of(owner) for comment, owner in outcome.comments.items()})
    carry_attributes(draft.sequence, outcome, identity_of)
    draft.spans += [Span(identity_of(outcome.owners[piece]), *piece.key[1:]) for piece in pieces]
    return len(owners)
