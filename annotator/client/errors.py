"""What can go wrong between a script and the server."""

from collections.abc import Mapping
from typing import Any


class ClientError(Exception):
    """The base of the others here. A wrong argument raises `InputError` instead, before anything is sent."""


class Unreachable(ClientError):
    """No answer came, or not from an annotator's server."""


class JobFailed(ClientError):
    """A job failed or was cancelled."""


class Refused(ClientError):
    """The server's own sentence, and its HTTP status."""

    def __init__(self, sentence: str, status: int = 400) -> None:
        super().__init__(sentence)
        self.status = status


class Conflict(Refused):
    """Somebody has changed the same thing since it was read."""


class Question(Refused):
    """What the files leave open. The keyword argument `option` answers it."""

    option: str
    choices: list[str]
    # All that the server said, such as the unknown `classes`.
    details: Mapping[str, Any]

    @classmethod
    def of(cls, details: Mapping[str, Any]) -> "Question":
        option, choices = details["option"], details["choices"]
        listed = f" The choices are {', '.join(map(repr, choices))}." if choices else ""
        question = cls(f"{details['text']}. Answer with the argument `{option}`.{listed}")
        question.option, question.choices, question.details = option, choices, details
        return question
