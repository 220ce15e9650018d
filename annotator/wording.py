"""Errors as sentences for a page, and counts in words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from annotator.data.classes import PERSON

# A file, or a word that is the subject of a verb without being a pronoun. Another case would make it another name.
_BEGINS_WITH_A_NAME = re.compile(
    r"[^\s]*[\d_./\\][^\s]|[^\s]*\d|[^\s]+:|[^:]*\.\w+(, line \d+)?: "
    r"|(?!(it|this|that|there|what|none|one|\w+body|\w+thing) )[^\s]+ (already|has|holds|is|must|was|would) "
)
_PREDICATES = {
    r"Ensure this value is less than or equal to (.*)": r"must be at most \1",
    r"Ensure this value is greater than or equal to (.*)": r"must be at least \1",
    r"Ensure this field has no more than (.*)": r"can have at most \1",
    r"Ensure this field has at least (.*)": r"must have at least \1",
    r"This field is required\.": "is missing.",
    r"This \w+ may not be (blank|empty|null)\.": "must not be empty.",
    r"A valid integer is required\.": "must be a whole number.",
    r"A valid number is required\.": "must be a number.",
    r"Must be a valid boolean\.": "must be true or false.",
    r"Must be a valid UUID\.": "must be a UUID.",
    r"Not a valid string\.": "must be text.",
    r'(".*") is not a valid choice\.': r"cannot be \1.",
}


def count_of(amount: float, noun: str, plural: str | None = None) -> str:
    return f"{amount:,.15g} {noun if amount == 1 else plural or noun + 's'}"


def count_by_class(classes: Iterable[str]) -> str:
    """From each track's class. A project names its own classes, so their plurals are not known."""
    counts = Counter(classes)
    if set(counts) <= {PERSON}:
        return count_of(counts[PERSON], "person", "people")
    listed = ", ".join(f"{name}: {count:,}" for name, count in counts.most_common())
    return f"{count_of(counts.total(), 'track')} ({listed})"


def capitalised(text: str) -> str:
    return text if _BEGINS_WITH_A_NAME.match(text) else text[:1].upper() + text[1:]


def sentences_of(errors: object, place: tuple[str, ...] = ()) -> Iterator[str]:
    """Of a serializer's nested errors. `place` is the way to them, from the innermost field outwards."""
    if isinstance(errors, dict):
        for key, inner in errors.items():
            field = f"item {key + 1}" if isinstance(key, int) else key
            yield from sentences_of(inner, place if key == "non_field_errors" else (field, *place))
    elif isinstance(errors, list):
        for index, inner in enumerate(errors):
            yield from sentences_of({index: inner} if isinstance(inner, dict) else inner, place)
    elif not place:
        yield str(errors)
    else:
        found = ((re.fullmatch(pattern, str(errors)), words) for pattern, words in _PREDICATES.items())
        predicate = next((match.expand(words) for match, words in found if match), f"is not valid: {errors}")
        yield f"The value for {' in '.join(place)} {predicate}"


def frame_span(first: int, last: int) -> str:
    return f"frame {first}" if first == last else f"frames {first}-{last}"
