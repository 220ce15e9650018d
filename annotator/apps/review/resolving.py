"""Linking the tracks around an answer again. It uses the run's stored scores, so it needs no worker."""

from contextlib import suppress

import numpy as np

from annotator.apps.labels.draft import Draft
from annotator.apps.review import contexts
from annotator.apps.review.contexts import Basis
from annotator.apps.review.effects import Effects, Untouchable
from annotator.data.tables import Tracks
from annotator.vision.review.doubts import Doubt
from annotator.vision.review.identity import joins
from annotator.vision.review.ranking import Asked, rank

_REACH_S = 12
# A link that is less sure than this stays a question.
_SURE_ENOUGH = 0.7
_MOST_LINKS = 4


def relink(draft: Draft, basis: Basis, doubt: Doubt, asked: list[Asked]) -> list[str]:
    """Joins the ends that the answer has opened to whoever is now likeliest to continue them.

    One of any two must be a proposal from end to end. Both sides of every answer about identity are accepted, so no
    link made here can contradict one.
    """
    frames = np.concatenate([subject.frame for subject in doubt.subjects])
    start_s, end_s = basis.instants.times_of(np.array([frames.min(), frames.max()])).tolist()
    near = basis.instants[(basis.instants.time >= start_s - _REACH_S) & (basis.instants.time <= end_s + _REACH_S)]
    basis, done = basis.between(near.frame[0], near.frame[-1]), list[str]()
    for _ in range(_MOST_LINKS):
        context = contexts.context_of(draft.sequence, basis, Tracks.empty())
        touched = draft.sequence.identities.filter(pk__in={span.identity for span in draft.spans if span.identity})
        changed = [person.number for person in touched if person.number is not None]
        options = rank(context, list(joins(context, changed)), asked)
        for option in sorted((each for each in options if each.chance > _SURE_ENOUGH), key=lambda each: -each.chance):
            with suppress(Untouchable):
                done.append(Effects(draft, context, option.doubt).corrected(seen=False))
                break
        else:
            break
    return done
