"""Which reading of a folder's names is meant: the user's pattern or the calibration says, or else the user is asked."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from pathlib import Path

from natsort import natsorted

from annotator.formats.answers import Answers
from annotator.formats.name_patterns import Pattern, Reading, reading_of, typed_patterns
from annotator.formats.name_readings import is_renumbered, may_ignore_the_day, may_repeat_an_hour, overlap
from annotator.formats.pairing import pair
from annotator.wording import count_of
from calibration.errors import InputError, OpenQuestion

_SHOWN = 3


class PatternQuestion(OpenQuestion):
    """Each choice comes with the first files of its cameras, in their order."""

    def __init__(self, cause: str, choices: Sequence[str], examples: Sequence[str], folder: Path) -> None:
        super().__init__(cause, "pattern", choices, folder)
        self._examples = list(examples)
        lines = [
            f"  --pattern '{choice}'\n    " + shown.replace("\n", "\n    ")
            for choice, shown in zip(choices, examples, strict=True)
        ]
        self.args = (
            "\n".join(
                [
                    f"{folder}: {cause}; give a --pattern such as '{{camera}}_{{frame}}'"
                    + ", or one of these:" * bool(lines),
                    *lines,
                ]
            ),
        )

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {"examples": self._examples}


class Choice:
    def __init__(self, answers: Answers, cameras: Sequence[str], has_rate: bool) -> None:
        """`cameras` are the calibration's."""
        self._patterns, self._cameras, self._has_rate = typed_patterns(answers.pattern), cameras, has_rate
        self._mentioned: Collection[str] = {*answers.pair, *answers.leave_out, *answers.offset}

    def typed(self, names: Sequence[str], readings: Sequence[Reading]) -> Pattern | None:
        """The first that fits most of these names. One answer serves all folders whose names are built alike."""
        if fitting := next((each for each in self._patterns if _fits(each, names)), None):
            return fitting
        alike = [
            each.pattern for each in readings if any(_layout(each.pattern) == _layout(one) for one in self._patterns)
        ]
        return alike[0] if len(alike) == 1 else None

    def require_fit(self, folders: Sequence[Sequence[str]]) -> None:
        if unused := [each.text for each in self._patterns if not any(_fits(each, names) for names in folders)]:
            raise InputError(f"the pattern {unused[0]} does not fit the names in any folder of pictures or videos")

    def among(
        self,
        readings: list[Reading],
        names: Sequence[str],
        folder: Path,
        names_under: Callable[[Reading], list[str]],
        is_own: bool,
    ) -> Reading:
        """`is_own` says that the folder seems to be one camera's."""
        if pattern := self.typed(names, readings):
            readings = [reading_of(pattern, names)]
        if readings and (fault := readings[0].fault):
            raise InputError(fault[0], folder / fault[1])
        if pattern:
            return readings[0]
        if self._has_rate and [each.pattern.fields for each in readings] == [["seconds"]]:
            # With a rate, whole seconds are frame numbers like any others.
            counted = reading_of(Pattern(readings[0].pattern.text.replace("{seconds}", "{frame}")), names)
            readings = readings if counted.fault else [counted]
        left = readings
        is_own = is_own and not any(overlap(each) and each.pattern.is_timed for each in readings)
        for is_meant in (
            lambda each: any(name in self._mentioned for name in each.cameras),
            lambda each: is_own and len(each.cameras) == 1 and _runs_through(each),
            lambda each: not is_own and self._is_paired(names_under(each)),
        ):
            left = list(filter(is_meant, left)) or left
        if self._has_rate and all(each.order == left[0].order for each in left):
            left = [each for each in left if each.pattern.fields[-1:] == ["frame"]] or left
        repeats = any(map(may_repeat_an_hour, left))
        is_sure = len(left) == 1 and not (repeats or may_ignore_the_day(left[0]))
        if is_sure and not (is_renumbered(left[0]) and left[0].pattern.fields != ["camera"]):
            return left[0]
        cause = "can be read in several ways" if readings[1:] else "do not show the frame or the time for certain"
        if repeats:
            cause += ". If summer time ended that night, one hour was on the clock twice"
        elif any("rolling_hour" in each.pattern.fields for each in readings):
            cause += ". The clock may have jumped, as it does at midnight, at 1 PM and for summer time"
        choices = ["|".join(each.text for each in [*self._patterns, one.pattern]) for one in readings]
        examples = [_example(each, names_under(each)) for each in readings]
        raise PatternQuestion(f"names such as {Path(names[0]).name} {cause}", choices, examples, folder)

    def _is_paired(self, names: list[str]) -> bool:
        pairs, by_number = pair(names, self._cameras, subset_by_number=False)
        return len(pairs) == len(names) and (len(names) == len(self._cameras) or not by_number)


def _fits(pattern: Pattern, names: Sequence[str]) -> bool:
    sample = names[:: len(names) // 50 + 1]
    return sum(pattern.read(name) is not None for name in sample) >= len(sample) / 2


def _runs_through(reading: Reading) -> bool:
    """Whatever else changes in its names does not speak against its order."""
    (series,) = reading.cameras.values()
    if series.times or "*" not in reading.pattern.text:
        return not is_renumbered(reading)
    is_even = len({later - earlier for earlier, later in pairwise(series.numbers or ())}) == 1
    return is_even or natsorted(series.names) == [*series.names]


def _layout(pattern: Pattern) -> list[str]:
    return [part.partition("}")[0] for part in pattern.text.split("{")[1:]]


def _example(reading: Reading, names: list[str]) -> str:
    lines = []
    for name, series in natsorted(zip(names, reading.cameras.values(), strict=True), key=lambda each: each[0])[:_SHOWN]:
        files = [Path(each).name for each in series.names[:_SHOWN]]
        if series.times:
            files = [
                f"{each} at {(time - series.times[0]) / 1e9:g} s"
                for each, time in zip(files, series.times, strict=False)
            ]
        lines.append(f"Camera {name}: {', '.join(files)}" + ", ..." * (len(series.names) > _SHOWN))
    return "\n".join(lines + [f"and {count_of(len(names) - _SHOWN, 'more camera')}"] * (len(names) > _SHOWN))
