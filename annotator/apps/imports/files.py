"""An import's uploaded files: where each goes, how much they may add up to, and unpacking the zips among them."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.conf import settings

from annotator.apps.imports.models import Import
from annotator.formats import archives
from annotator.formats.inventory import MAX_FILES
from annotator.server import uploads
from calibration.errors import InputError


@dataclass(frozen=True)
class Upload:
    """A file, as the browser describes it. One that has changed since its upload began starts again."""

    path: str
    size: int
    # Milliseconds since 1970.
    modified: int


def zips_of(draft: Import) -> Path:
    return draft.scratch / "zips"


def _place(draft: Import, path: PurePosixPath) -> Path:
    return (zips_of(draft) if path.suffix.lower() == ".zip" else draft.root) / path


def _describe(path: Path, folder: Path) -> Upload:
    status = path.stat()
    return Upload(path.relative_to(folder).as_posix(), status.st_size, status.st_mtime_ns // 10**6)


def received_files(draft: Import) -> list[Upload]:
    """Those that have arrived whole, and need not be sent again."""
    folders = () if draft.server_folder else (draft.root, zips_of(draft))
    return [_describe(path, folder) for folder in folders for path in folder.rglob("*") if path.is_file()]


def receive(draft: Import, upload: Upload, offset: int, piece: bytes) -> int:
    """Returns how many of the file's bytes are here. A piece that does not start there is ignored. Hold the lock."""
    if draft.server_folder:
        raise InputError("this import reads a folder on the server, and takes no uploads")
    target = _place(draft, archives.inner_path(upload.path))
    if target.is_dir() or any(parent.is_file() for parent in target.parents):
        raise InputError(f"{upload.path} would be both a file and a folder")
    uploads.check_piece(upload.path, upload.size, offset, piece)
    status = target.stat() if target.exists() else None
    if status and (status.st_size, status.st_mtime_ns // 10**6) == (upload.size, upload.modified):
        return upload.size
    partial = draft.scratch / "partial" / hashlib.sha256(repr(upload).encode()).hexdigest()
    if not partial.exists():
        _reserve(draft, upload, replaced=status)
    if (received := uploads.append(partial, offset, piece)) == upload.size:
        os.utime(partial, ns=(upload.modified * 10**6,) * 2)
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.replace(target)
    return received


def _reserve(draft: Import, upload: Upload, replaced: os.stat_result | None) -> None:
    """A file counts with its whole size from its first piece on, so one that is too large is refused at once."""
    size, count = (draft.size - replaced.st_size, draft.file_count) if replaced else (draft.size, draft.file_count + 1)
    if count > MAX_FILES:
        raise InputError(f"an import may have at most {MAX_FILES:,} files")
    try:
        archives.check_room(settings.HOME, upload.size, uploads.most_bytes() - size)
    except InputError as error:
        raise InputError(f"{upload.path} is too large: {error}") from error
    draft.size, draft.file_count = max(size, 0) + upload.size, count


def unpack_zips(draft: Import) -> None:
    """Each becomes a folder of its name. It is deleted either way, so a refused one leaves nothing. Hold the lock."""
    for archive in sorted(path for path in zips_of(draft).rglob("*") if path.is_file()):
        folder = draft.root / archive.relative_to(zips_of(draft)).with_suffix("")
        draft.size, draft.file_count = max(draft.size - archive.stat().st_size, 0), max(draft.file_count - 1, 0)
        try:
            if folder.name in (".", "..") or any(each.is_file() for each in (folder, *folder.parents)):
                raise InputError("no folder can have this zip's name; rename it", archive)
            sizes = archives.unpack(archive, folder, uploads.most_bytes() - draft.size)
            draft.size, draft.file_count = draft.size + sum(sizes), draft.file_count + len(sizes)
        finally:
            archive.unlink()
