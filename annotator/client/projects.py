"""A project on the server, where every script starts."""

import logging
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from annotator.client.connection import Connection, named
from annotator.client.jobs import Job
from annotator.client.releases import Release
from annotator.client.sequences import Sequence
from calibration.errors import InputError

logger = logging.getLogger(__name__)
# A share of each sequence, a first and a last frame of each, or whole sequences.
Split = float | tuple[int, int] | list[Sequence]


@dataclass(frozen=True)
class Project:
    _connection: Connection = field(repr=False)
    id: int
    name: str

    def sequences(self) -> list[Sequence]:
        own = (each for each in self._connection.get("sequences/") if each["project"] == self.id)
        return [Sequence(self._connection, each["id"], each["name"]) for each in own]

    def sequence(self, name: str) -> Sequence:
        return named(name, {each.name: each for each in self.sequences()}, "sequence")

    def releases(self) -> list[Release]:
        """The named ones, newest first."""
        made = (each for each in self._connection.get(f"projects/{self.id}/releases/") if not each["automatic"])
        return [Release(self._connection, each["id"], each["name"]) for each in made]

    def release(self, name: str) -> Release:
        return named(name, {each.name: each for each in self.releases()}, "release")

    def import_folder(self, path: str | os.PathLike[str], name: str | None = None, **answers: Any) -> Sequence:
        """Uploads a folder or a zip. After a Question, call it again with the answer: no file is sent twice."""
        # It loads every file format, which a script that only reads labels should not wait for.
        from annotator.client.importing import import_folder

        source = Path(path).expanduser().resolve()
        name = (name or (source.name if source.is_dir() else source.stem)).strip()
        if name in (each.name for each in self.sequences()):
            raise InputError(f"the project {self.name} already has a sequence named {name}")
        return Sequence(self._connection, import_folder(self._connection, self.id, source, name, answers), name)

    def make_release(
        self,
        name: str,
        sequences: Sequence | Collection[Sequence],
        splits: Mapping[str, Split] = {},
        *,
        withheld: Collection[str] = (),
        gap_s: float = 0,
        include_proposed: bool = False,
        include_undone: bool = False,
    ) -> Release:
        """Freezes the labels, and waits for that. `withheld` names splits."""
        withheld = [withheld] if isinstance(withheld, str) else withheld
        ids = [each.id for each in ([sequences] if isinstance(sequences, Sequence) else sequences)]
        for each in withheld:
            named(each, splits, "split")
        planned = [{"name": each, "withheld": each in withheld, **_frames_of(splits[each], ids)} for each in splits]
        plan = {"sequences": ids, "splits": planned, "gap_s": gap_s}
        plan |= {"include_proposed": include_proposed, "include_undone": include_undone}
        for group in self._connection.send("POST", f"projects/{self.id}/release-checks/", plan, repeatable=True):
            if group["count"]:
                logger.warning("%s (%s). %s", group["title"], group["count"], group["consequence"])
        job = self._connection.send("POST", f"projects/{self.id}/releases/", {"name": name, **plan})
        Job(self._connection, job["id"]).wait()
        return self.release(name.strip())

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(url: str, project: str | None = None, *, token: str | None = None, patience_s: float = 60) -> Project:
    """By default your only project, or `Default`, with the token in ANNOTATOR_TOKEN.

    If the server goes away later, requests are sent again for `patience_s`.
    """
    # A token that was given here by mistake must not be quoted in an error.
    if project and project.startswith("mca_"):
        raise InputError("give the token as token=")
    connection = Connection(url, os.environ.get("ANNOTATOR_TOKEN", "") if token is None else token)
    try:
        projects = {each["name"]: each for each in connection.get("projects/")}
        found = named(project or (next(iter(projects)) if len(projects) == 1 else "Default"), projects, "project")
    except BaseException:
        connection.close()
        raise
    # Only now, so that a wrong address fails at once.
    connection.patience_s = patience_s
    return Project(connection, found["id"], found["name"])


def _frames_of(split: Split, sequences: list[int]) -> dict[str, Any]:
    match split:
        case int() | float():
            return {"share": split}
        case [Sequence(), *_]:
            return {"ranges": [{"sequence": each.id} for each in split if isinstance(each, Sequence)]}
        case [first, last]:
            return {"ranges": [{"sequence": each, "first": first, "last": last} for each in sequences]}
    raise InputError("a split is a share, a first and a last frame, or a list of sequences")
