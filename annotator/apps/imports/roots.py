"""The server's folders that may be imported from the page: those under ANNOTATOR_IMPORT_ROOTS."""

import os
from pathlib import Path

from django.conf import settings
from natsort import natsorted

from annotator.formats.inventory import is_litter
from calibration.errors import InputError

MAX_LISTED = 2000


def may_read(path: Path) -> bool:
    """Never the data folder, which holds every project's uploads."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(root) for root in settings.IMPORT_ROOTS) and not real.is_relative_to(settings.HOME)


def allowed_folder(text: str) -> Path:
    """One answer for all that is refused, so that it does not tell what exists elsewhere."""
    if not (text.isprintable() and may_read(Path(text)) and os.path.isdir(text) and os.access(text, os.R_OK)):  # noqa: PTH112
        raise InputError("this is not one of the server's folders that may be imported")
    return Path(text).resolve()


def folders_in(folder: Path | None) -> list[Path]:
    """With None, the roots."""
    inner = settings.IMPORT_ROOTS if folder is None else [each for each in folder.iterdir() if not is_litter(each.name)]
    return natsorted(each for each in inner if os.path.isdir(each) and may_read(each))[:MAX_LISTED]  # noqa: PTH112
