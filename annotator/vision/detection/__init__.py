"""Finding people and other objects in pictures."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from annotator.data.classes import PERSON
from annotator.vision.plugins import is_plugin, load_plugin
from calibration.arrays import Floats, Picture


@runtime_checkable
class Detector(Protocol):
    def detect(self, picture: Picture) -> tuple[Floats, Floats]:
        """Boxes (n, 4) as left, top, width and height in the picture's pixels, and their scores (n,)."""


@runtime_checkable
class LabelDetector(Detector, Protocol):
    """A detector that finds more than people."""

    @property
    def labels(self) -> Sequence[str]:
        """All that it can give. That of people is "person"."""

    def detect_all(self, picture: Picture) -> tuple[Floats, Floats, Sequence[str]]:
        """As `detect`, but of every label, and with each box's label."""


def labels_of(detector: Detector) -> list[str]:
    return sorted({each.casefold() for each in detector.labels}) if isinstance(detector, LabelDetector) else [PERSON]


def load_detector(name: str) -> Detector:
    """A plugin, or a transformers object detector by hub name or folder."""
    if is_plugin("detectors", name):
        plugin: Detector = load_plugin("detectors", name, Detector)
        return plugin
    # Importing transformers takes seconds, which a plugin should not pay.
    from annotator.vision.detection.general import TransformersDetector

    return TransformersDetector(name)
