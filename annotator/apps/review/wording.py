"""Each question in words."""

from dataclasses import dataclass
from functools import lru_cache

from annotator.data.class_groups import Words
from annotator.vision.review.doubts import Question


@dataclass(frozen=True)
class Wording:
    # One of the seven that a reviewer tells apart.
    kind: str
    question: str
    yes: str
    no: str
    # For a comment, when the labels are wrong but may not be changed.
    finding: str
    # For each subject, and then for the context if there is one.
    titles: tuple[str, ...]


def wording_of(question: Question, words: Words) -> Wording:
    return wordings_in(words)[question]


@lru_cache(64)
def wordings_in(words: Words) -> dict[Question, Wording]:
    person, somebody, nobody, are_people = words.person, words.somebody, words.nobody, words == Words()
    same, keep, sides = f"Are these two the same {person}?", "Leave as it is", ("Before", "After")
    return {
        Question.JOIN: Wording("same", same, "Merge them", "Keep them apart", f"Two tracks are one {person}.", sides),
        Question.DOUBLE: Wording(
            "same", same, "Merge them", "Keep both", f"One {person} has two cuboids.", ("One", "The other")
        ),
        Question.CUT: Wording("same", same, keep, "Split the track", f"The track changes {person}.", sides),
        Question.SWAP: Wording(
            "swap",
            "Did these two swap here?",
            "Swap them back",
            "Leave as they are",
            f"Two {words.people} swap identities.",
            ("Before", "Before", "After", "After"),
        ),
        Question.REAL: Wording(
            "real",
            f"Is this a real {person}?",
            "Keep it",
            "Delete these frames",
            f"{opening(nobody)} is here.",
            ("The track",),
        ),
        Question.TRIM: Wording(
            "real",
            f"Is a real {person} at this end of the track?",
            "Keep it",
            "Trim it",
            f"{opening(nobody)} is at this end of the track.",
            ("This end", "The track beside it"),
        ),
        Question.MISSING: Wording(
            "missing",
            f"Is {somebody} missing here?",
            "Add them" if are_people else "Add it",
            "Add nobody" if are_people else "Add nothing",
            f"{opening(somebody)} is missing.",
            ("Not labelled",),
        ),
        Question.GOES_ON: Wording(
            "goes_on",
            "Does this track go on like this?",
            "Lengthen it",
            "It ends here",
            "The track stops too soon.",
            ("Not labelled", "The track"),
        ),
        Question.WHO: Wording(
            "who",
            "Who is this?" if are_people else f"Which {person} is this?",
            "The first choice",
            opening(words.somebody_else),
            f"The track shows {words.somebody_else} here.",
            (f"This {person}",),
        ),
        Question.FIT: Wording(
            "fit",
            f"Does this cuboid sit on its {person}?",
            keep,
            "Move it to the suggestion",
            f"The cuboid is off its {person}.",
            ("As labelled", "Suggested"),
        ),
    }


def opening(words: str) -> str:
    """As they begin a sentence."""
    return words[:1].upper() + words[1:]
