"""Each question in words."""

from dataclasses import dataclass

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


_SAME, _KEEP = "Are these two the same person?", "Leave as it is"

WORDING = {
    Question.JOIN: Wording(
        "same", _SAME, "Merge them", "Keep them apart", "Two tracks are one person.", ("Before", "After")
    ),
    Question.DOUBLE: Wording(
        "same", _SAME, "Merge them", "Keep both", "One person has two cuboids.", ("One", "The other")
    ),
    Question.CUT: Wording("same", _SAME, _KEEP, "Split the track", "The track changes person.", ("Before", "After")),
    Question.SWAP: Wording(
        "swap",
        "Did these two swap here?",
        "Swap them back",
        "Leave as they are",
        "Two people swap identities.",
        ("Before", "Before", "After", "After"),
    ),
    Question.REAL: Wording(
        "real", "Is this a real person?", "Keep it", "Delete these frames", "Nobody is here.", ("The track",)
    ),
    Question.TRIM: Wording(
        "real",
        "Is a real person at this end of the track?",
        "Keep it",
        "Trim it",
        "Nobody is at this end of the track.",
        ("This end", "The track beside it"),
    ),
    Question.MISSING: Wording(
        "missing", "Is somebody missing here?", "Add them", "Add nobody", "Somebody is missing.", ("Not labelled",)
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
        "Who is this?",
        "The first choice",
        "Somebody else",
        "The track shows somebody else here.",
        ("This person",),
    ),
    Question.FIT: Wording(
        "fit",
        "Does this cuboid sit on its person?",
        _KEEP,
        "Move it to the suggestion",
        "The cuboid is off its person.",
        ("As labelled", "Suggested"),
    ),
}
