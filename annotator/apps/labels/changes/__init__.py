"""What each kind of operation does. docs/reference/api.md describes them, and the front end mirrors them."""

from collections.abc import Callable
from typing import Any

from annotator.apps.labels import deleted, history
from annotator.apps.labels.changes import attributes, candidates, cuboids, identities, notes, restoring, stretches
from annotator.apps.labels.draft import Draft


def apply_change(draft: Draft, change: dict[str, Any]) -> None:
    """`change` has a `kind`, and the arguments of the function of that name."""
    arguments = dict(change)
    _BY_KIND[arguments.pop("kind")](draft, **arguments)


def batch(draft: Draft, changes: list[dict[str, Any]]) -> None:
    for change in changes:
        apply_change(draft, change)


_BY_KIND: dict[str, Callable[..., None]] = {
    function.__name__: function
    for function in (
        cuboids.create,
        cuboids.set_keyframe,
        stretches.set_stretches,
        cuboids.delete_keyframe,
        cuboids.extend,
        candidates.accept_candidate,
        cuboids.resize,
        cuboids.follow_walk,
        cuboids.reverse_heading,
        cuboids.occlude,
        identities.accept,
        identities.split,
        identities.swap,
        identities.merge,
        identities.delete,
        identities.renumber,
        identities.describe,
        attributes.set_attribute,
        notes.comment,
        notes.resolve_comment,
        notes.mark_done,
        history.undo,
        restoring.restore,
        deleted.undelete,
        batch,
    )
}
