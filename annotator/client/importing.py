"""Uploading a folder and importing it. Another call goes on where the last one stopped, also in another process."""

import hashlib
import json
import logging
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path
from tqdm import tqdm

from annotator.client.connection import Connection
from annotator.client.errors import Question, Refused
from annotator.data.files import write_whole
from annotator.formats.answers import Answers
from annotator.formats.inventory import walk
from calibration.errors import InputError

logger = logging.getLogger(__name__)
# The other two are only for commands.
ANSWERS = {field.name for field in fields(Answers)} - {"ground", "more_labels"}
_PIECE_BYTES = 8 * 2**20


class _File(NamedTuple):
    path: str
    size: int
    # Milliseconds since 1970.
    modified: int

    @property
    def is_zip(self) -> bool:
        return self.path.lower().endswith(".zip")


def import_folder(connection: Connection, project: int, path: Path, name: str, answers: dict[str, Any]) -> int:
    """Returns the sequence's id."""
    if unknown := sorted(answers.keys() - ANSWERS):
        raise InputError(f"an import has no answer {unknown[0]!r}; there are {', '.join(sorted(ANSWERS))}")
    key = hashlib.sha256(f"{connection.key} {project} {path!r}".encode()).hexdigest()
    note = user_cache_path("multicam-annotator") / "uploads" / f"{key}.json"
    route = _upload(connection, project, path, note)
    while (report := connection.send("POST", f"{route}inspection/", answers, repeatable=True))["reading"]:
        logger.info("%s", report["reading"])
    if report["question"]:
        raise Question.of(report["question"])
    if report["problem"]:
        raise Refused(report["problem"])
    sequence: int = connection.send("POST", f"{route}finish/", {"name": name, "answers": answers})["sequence"]
    with suppress(OSError):
        note.unlink()
    _warn_of(report, answers)
    return sequence


def _files_in(path: Path) -> dict[_File, Path]:
    if path.is_dir():
        root, paths = path, [folder / name for folder, names in walk(path).items() for name in names]
    elif path.is_file() and path.suffix.lower() == ".zip":
        root, paths = path.parent, [path]
    else:
        raise InputError("this is neither a folder nor a zip", path)
    if not paths:
        raise InputError("this folder has no files", path)
    found = ((each, each.stat()) for each in paths)
    return {
        _File(each.relative_to(root).as_posix(), status.st_size, max(status.st_mtime_ns // 10**6, 0)): each
        for each, status in found
    }


def _upload(connection: Connection, project: int, path: Path, note: Path) -> str:
    """Returns the import's route. The `note` remembers the import, its files, and the zips that the server has had."""
    files, imports = _files_in(path), f"projects/{project}/imports/"
    draft, zips = _resumed(connection, imports, set(files), note) or (connection.send("POST", imports, {})["id"], [])
    route = f"imports/{draft}/"

    def remember(zips: list[_File]) -> None:
        with suppress(OSError):
            write_whole(note, json.dumps({"import": draft, "files": list(files), "zips": zips}).encode())

    remember(zips)
    connection.send("PUT", route, {"uploading": True}, repeatable=True)
    arrived = {
        *zips,
        *(_File(each["path"], each["size"], each["modified"]) for each in connection.get(route + "files/")),
    }
    missing = [file for file in files if file not in arrived]
    with tqdm(total=sum(file.size for file in missing), unit="B", unit_scale=True, leave=False, disable=None) as bar:
        for file in missing:
            _send(connection, f"{route}files/", file, files[file], bar)
    connection.send("PUT", route, {"uploading": False}, repeatable=True)
    # The server unpacks them, and then no longer lists them.
    remember([file for file in files if file.is_zip])
    return route


def _resumed(connection: Connection, imports: str, files: set[_File], note: Path) -> tuple[int, list[_File]] | None:
    try:
        earlier = json.loads(note.read_bytes())
    except (OSError, ValueError):
        return None
    if earlier["import"] not in (each["id"] for each in connection.get(imports)):
        return None
    # A changed file replaces the server's. A file that is gone, or was in a zip, cannot be taken back.
    paths, outdated = {file.path for file in files}, {_File(*each) for each in earlier["files"]} - files
    if any(file.is_zip or file.path not in paths for file in outdated):
        connection.request("DELETE", f"imports/{earlier['import']}/", repeatable=False)
        return None
    return earlier["import"], [_File(*each) for each in earlier["zips"]]


def _send(connection: Connection, route: str, file: _File, path: Path, bar: "tqdm[Any]") -> None:
    offset, headers = 0, {"Content-Type": "application/octet-stream"}
    with path.open("rb") as source:
        while True:
            source.seek(offset)
            if len(piece := source.read(_PIECE_BYTES)) != min(_PIECE_BYTES, file.size - offset):
                raise InputError("this file changed while it was being uploaded", path)
            query = file._asdict() | {"offset": offset}
            answer = connection.request("PUT", route, params=query, content=piece, headers=headers)
            received = int(answer.headers["Upload-Offset"])
            bar.update(received - offset)
            if (offset := received) == file.size:
                return


def _warn_of(report: dict[str, Any], answers: dict[str, Any]) -> None:
    """What the import page would have shown."""
    chosen = {Path(each).as_posix() for each in (answers.get("labels") or "", *answers.get("detections", ()))}
    for option in ("labels", "detections"):
        if unused := [each["path"] for each in report[option] if each["path"] not in chosen]:
            logger.warning("Not imported, since `%s` does not name them: %s", option, ", ".join(unused))
    if report["unrecognised"]:
        logger.warning("Passed over: %s", ", ".join(report["unrecognised"]))
    for line in (*report["preview"]["notes"], *(f"Check {doubt}" for doubt in report["preview"]["doubts"])):
        logger.warning("%s", line)
    if report["seems_inverted"]:
        logger.warning("The cameras' poses seem inverted. If they are, import again with `invert_poses=True`.")
