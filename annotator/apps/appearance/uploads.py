"""A weights file arrives in parts, since it is larger than the server lets any one request be."""

import time
from pathlib import Path
from uuid import UUID

from django.conf import settings

from annotator.apps.accounts.models import Project
from calibration.errors import InputError

MAX_PART_BYTES = 8 * 2**20
MAX_FILE_BYTES = 2**30
_ABANDONED_S = 3600


def path_of(project: Project, upload: UUID) -> Path:
    return Path(settings.HOME) / "appearance" / "uploads" / f"{project.pk}-{upload}"


def add_part(project: Project, upload: UUID, offset: int, content: bytes) -> None:
    """A part that is sent again replaces itself and all after it."""
    path = path_of(project, upload)
    if not 0 < len(content) <= MAX_PART_BYTES or offset + len(content) > MAX_FILE_BYTES:
        raise InputError(
            f"a part may have up to {MAX_PART_BYTES >> 20} MB, and the whole file {MAX_FILE_BYTES >> 20} MB"
        )
    if offset > (path.stat().st_size if path.is_file() else 0):
        raise InputError("an earlier part of the file is missing; upload it again")
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in path.parent.iterdir() if offset == 0 else ():
        if time.time() - other.stat().st_mtime > _ABANDONED_S:
            other.unlink(missing_ok=True)
    with path.open("ab") as file:
        file.truncate(offset)
        file.write(content)
