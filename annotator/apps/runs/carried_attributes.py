"""Values that were set on frames of a proposal go to whichever of a run's tracks stands there."""

from collections.abc import Callable

import numpy as np

from annotator.apps.labels import attribute_spans
from annotator.apps.labels.models import END, StoredAttributeSpan
from annotator.apps.runs.fitting import Reconciled
from annotator.apps.runs.identities import Owner
from annotator.apps.sequences.models import Sequence
from annotator.data.attributes import AttributeSpan, replaced
from annotator.vision.pairing import NOBODY


def carry_attributes(sequence: Sequence, outcome: Reconciled, identity_of: Callable[[Owner], int]) -> None:
    old = attribute_spans.grouped(StoredAttributeSpan.objects.filter(identity__sequence=sequence))
    new: dict[int, list[AttributeSpan]] = {}
    for piece, owner in outcome.owners.items() if old else ():
        frames, numbers = piece.formerly[piece.formerly[:, 1] != NOBODY].T
        starts = np.flatnonzero(np.diff(numbers, prepend=NOBODY))
        edges = [piece.key[1], *frames[starts[1:]].tolist(), piece.key[2] + 1]
        for number, first, stop in zip(numbers[starts].tolist(), edges, edges[1:], strict=False):
            source, target = outcome.people[number].pk, identity_of(owner)
            if source != target and (old[source] or old[target]):
                new[target] = replaced(new.get(target, old[target]), first, stop - 1, old[source])
    for identity, spans in new.items():
        attribute_spans.write(identity, 0, END, spans)
