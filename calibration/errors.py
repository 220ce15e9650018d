"""The errors that are the user's to fix."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any


class InputError(Exception):
    """Bad input. Commands and the API show its message as it is, without a traceback."""

    def __init__(self, cause: str, path: Path | None = None, line: int | None = None) -> None:
        place = f"{path}, line {line}" if line else path
        super().__init__(f"{place}: {cause}" if path else cause)


class OpenQuestion(InputError):
    """What the files leave open. A command names the option that answers it, and the page shows that option's field."""

    def __init__(
        self, cause: str, option: str, choices: Sequence[str], path: Path | None = None, line: int | None = None
    ) -> None:
        self.cause, self.option, self.choices = cause, option, list(choices)
        listed = " or ".join(filter(None, [", ".join(choices[:-1]), *choices[-1:]]))
        super().__init__(f"{cause}; give --{option.replace('_', '-')} {listed}".rstrip(), path, line)

    def to_json(self) -> dict[str, Any]:
        return {"option": self.option, "text": self.cause, "choices": self.choices}
