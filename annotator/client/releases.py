"""A release on the server."""

import hashlib
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from annotator.client.connection import Connection
from annotator.client.errors import ClientError
from annotator.client.jobs import Job
from annotator.data.files import whole_file
from calibration.errors import InputError


@dataclass(frozen=True)
class Release:
    _connection: Connection = field(repr=False)
    id: int
    name: str

    def download(
        self,
        path: str | PathLike[str],
        format: str = "native",
        *,
        withheld: str | PathLike[str] | None = None,
        pictures: bool = False,
        blur_heads: bool = False,
        detections: bool = False,
        embeddings: bool = False,
        tight_boxes: bool = False,
        include_undone: bool = False,
    ) -> Path:
        """Exports it, and saves the zip as `path`. The zip of the withheld labels is saved only as `withheld`."""
        route, target = f"releases/{self.id}/", Path(path).expanduser()
        second = None if withheld is None else Path(withheld).expanduser()
        if target.is_dir() or (second and (second.is_dir() or second.resolve() == target.resolve())):
            raise InputError("give each zip a file name of its own, such as release.zip")
        if second and not any(each["withheld"] for each in self._connection.get(route)["release"]["splits"]):
            raise InputError(f"the release {self.name} withholds no labels")
        form = {"format": format, "pictures": pictures, "blur_heads": blur_heads, "detections": detections}
        form |= {"embeddings": embeddings, "tight_boxes": tight_boxes, "include_undone": include_undone}
        job = Job(self._connection, self._connection.send("POST", f"{route}exports/", form)["id"])
        job.wait()
        # A job does not name its export, but the checksum of its file does.
        exports = self._connection.get(f"{route}exports/")
        export = self._save(f"jobs/{job.id}/download/", target, {each["files"][0]["sha256"]: each for each in exports})
        if second:
            expected = {each["sha256"]: each for each in export["files"] if each["withheld"]}
            self._save(f"{route}exports/{export['id']}/files/{len(export['files']) - 1}/", second, expected)
        return target

    def _save(self, route: str, path: Path, by_checksum: dict[str, Any]) -> Any:
        with whole_file(path) as draft:
            self._connection.download(route, draft)
            with draft.open("rb") as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
            if checksum not in by_checksum:
                raise ClientError(f"{path.name} arrived with a wrong checksum, and was not kept. Download it again.")
        return by_checksum[checksum]
