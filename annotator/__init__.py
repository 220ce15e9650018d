"""Labelling people across calibrated cameras."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annotator.formats.datasets.loading import LoadedRelease


def load_release(path: str | PathLike[str]) -> "LoadedRelease":
    """A release in our own format, from its folder or zip. Files are read when needed, and checked as they are."""
    # Here, so that importing any other part of the package does not load all this.
    from annotator.formats.datasets.loading import LoadedRelease

    return LoadedRelease(Path(path).expanduser())
