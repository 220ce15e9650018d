"""How well a model finds the people of a sequence again."""

from dataclasses import asdict
from typing import TypedDict

import numpy as np

from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.model_card import ModelCard, Source
from annotator.vision.reid.retrieval import DEFAULT_AGGREGATOR, Sets, earlier, retrieve
from calibration.arrays import Bools, Ints

# The same person a moment ago, in the same place and pose, is too easy to find.
LEAST_GAP_S = 2.0
_MOST_QUERIES = 300


class Score(TypedDict):
    sequence: str
    key: str
    # Whose word is taken for who is who.
    against: Source
    # The queries are from frames that it, or a model that it started from, was trained on.
    on_training_frames: bool
    ranking: dict[str, float]


def trained_on(card: ModelCard, sequence: Sequence, frames: Ints) -> Bools:
    """By name too: a file that is uploaded elsewhere meets the same recording under another key."""
    seen = np.zeros(len(frames), bool)
    for trained in card.lessons:
        if str(sequence.key) == trained.key or sequence.name == trained.sequence:
            seen |= (frames >= trained.first) & (frames <= trained.last)
    return seen


def scores_of(card: ModelCard, sequence: Sequence, embedded: Embedded, against: Source) -> list[Score]:
    """A person's views at one frame look for them among everyone's at earlier frames.

    Frames that were trained on are scored apart. The others look among those that were, where there are any, so that a
    right answer is not just the same person a few seconds before.
    """
    if not len(embedded):
        return []
    samples, instants = embedded.samples, instants_of(sequence)
    sets = Sets.of(embedded.vectors, samples.person, instants.times_of(samples.frame), samples.frame)
    seen = trained_on(card, sequence, samples.frame[[rows[0] for rows in sets.members]])
    scores: list[Score] = []
    for on_training_frames in (False, True):
        asking = np.flatnonzero(seen == on_training_frames)
        queries = sets[asking[:: len(asking) // _MOST_QUERIES + 1]]
        for gallery in (sets[np.flatnonzero(seen)], sets):
            if ranking := retrieve(queries, gallery, DEFAULT_AGGREGATOR, earlier(queries, gallery, LEAST_GAP_S)):
                scores.append(
                    Score(
                        sequence=sequence.name,
                        key=str(sequence.key),
                        against=against,
                        on_training_frames=on_training_frames,
                        ranking=asdict(ranking),
                    )
                )
                break
    return scores


def in_words(score: Score) -> str:
    frames = "frames that it was trained on" if score["on_training_frames"] else "frames that it has not seen"
    tracks = "verified tracks" if score["against"] == "verified" else "the tracker's own tracks"
    return f"Rank-1 {score['ranking']['rank1']:.2f} on {frames} of {score['sequence']}, against {tracks}."
