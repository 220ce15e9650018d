"""A sequence's grounds, each a file that is named by its content and never changed."""

import gzip
import hashlib
import threading
import time
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from annotator.apps.sequences.models import Sequence
from annotator.data.files import write_whole
from calibration.ground import FLAT, Ground
from calibration.readers.ground import in_words

KEY = "[0-9a-f]{64}"
_ABANDONED_S = 24 * 3600


def path_of(sequence: Sequence, key: str) -> Path:
    return sequence.folder / "grounds" / f"{key}.npz"


def exists(sequence: Sequence, key: str) -> bool:
    return not key or path_of(sequence, key).is_file()


def store(sequence: Sequence, ground: Ground) -> str:
    """Returns its key, which is blank for the plane z = 0."""
    if not (ground.relief or ground.level):
        return ""
    content = ground.to_bytes()
    key = hashlib.sha256(content).hexdigest()
    write_whole(path_of(sequence, key), content)
    return key


def clear_abandoned(sequence: Sequence) -> None:
    """Those that were looked at and never saved."""
    used = set(sequence.calibrations.values_list("ground", flat=True))
    for path in path_of(sequence, "").parent.glob("*.npz"):
        if path.stem not in used and path.stat().st_mtime < time.time() - _ABANDONED_S:
            path.unlink(missing_ok=True)


@cached(LRUCache(maxsize=8), key=lambda _, key: key, lock=threading.Lock())
def load(sequence: Sequence, key: str) -> Ground:
    return Ground.from_bytes(path_of(sequence, key).read_bytes()) if key else FLAT


def described(sequence: Sequence, key: str, name: str) -> dict[str, Any]:
    ground, grid = load(sequence, key), None
    if relief := ground.relief:
        rows, columns = relief.heights_mm.shape
        grid = {"x0": relief.x0, "y0": relief.y0, "cell_m": relief.cell_m, "columns": columns, "rows": rows}
    return {"key": key, "name": name, "summary": in_words(ground), "level": ground.level, "relief": grid}


def packed_heights(sequence: Sequence, key: str) -> bytes:
    """Gzip of the cells, row by row, as little-endian 32-bit millimetres."""
    relief = load(sequence, key).relief
    return gzip.compress(relief.heights_mm.astype("<i4").tobytes() if relief else b"", 1)
