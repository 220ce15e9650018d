"""The clips that the editor's sweep plays."""

from typing import Any

from annotator.apps.review.contexts import ReviewRange
from annotator.apps.review.selectors import queues_of
from annotator.apps.sequences.models import Sequence
from annotator.vision.review.doubts import Question

_QUESTIONS = {
    Question.JOIN: "Does another track take this {} over?",
    Question.DOUBLE: "Does this {} have two cuboids?",
    Question.CUT: "Does the track stay on one {}?",
    Question.SWAP: "Does the track stay on one {}?",
    Question.REAL: "Is a real {} here?",
    Question.TRIM: "Does the track begin or end with its {}?",
    Question.GOES_ON: "Does the track begin or end with its {}?",
    Question.FIT: "Does the cuboid sit on its {}?",
}


def sweep_in(sequence: Sequence, stretch: ReviewRange) -> dict[str, Any]:
    queue = queues_of(sequence, stretch)
    clips = [clip for clip in queue.sweep if clip.first <= stretch.own_last]
    identities = dict(
        sequence.identities.filter(number__in={clip.person for clip in clips}).values_list("number", "uuid")
    )
    shown = [
        {
            "identity": identities[clip.person],
            "first": clip.first,
            "last": clip.last,
            "question": _QUESTIONS[clip.doubt.question].format(queue.of(clip.doubt).context.group.words.person),
            "reason": clip.doubt.reason,
        }
        for clip in clips
        if clip.person in identities
    ]
    return {"revision": queue.revision, "next": stretch.next, "clips": shown}
