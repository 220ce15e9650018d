"""A sequence's grounds, each a file that is named by its content and never changed."""

import hashlib
import threading
import uuid
from pathlib import Path

from cachetools import LRUCache, cached

from annotator.scenes.models import Sequence
from calibration.ground import FLAT, Ground


def path_of(sequence: Sequence, key: str) -> Path:
    return sequence.folder / "grounds" / f"{key}.npz"


def store(sequence: Sequence, ground: Ground) -> str:
    """Returns its key, which is blank for the plane z = 0."""
    if not (ground.relief or ground.level):
        return ""
    content = ground.to_bytes()
    path = path_of(sequence, key := hashlib.sha256(content).hexdigest())
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4()}.draft")
    draft.write_bytes(content)
    draft.replace(path)
    return key


@cached(LRUCache(maxsize=8), key=lambda _, key: key, lock=threading.Lock())
def load(sequence: Sequence, key: str) -> Ground:
    return Ground.from_bytes(path_of(sequence, key).read_bytes()) if key else FLAT
