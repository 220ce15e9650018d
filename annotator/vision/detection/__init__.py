"""Finding people in pictures."""

from typing import Protocol, runtime_checkable

from annotator.vision.plugins import load_plugin, plugin_names
from calibration.arrays import Floats, Picture


@runtime_checkable
class Detector(Protocol):
    def detect(self, picture: Picture) -> tuple[Floats, Floats]:
        """Boxes (n, 4) as left, top, width and height in the picture's pixels, and their scores (n,)."""


def load_detector(name: str) -> Detector:
    """An installed plugin, or a transformers object detector by hub name or folder."""
    if name in plugin_names("detectors"):
        plugin: Detector = load_plugin("detectors", name, Detector)
        return plugin
    # Importing transformers takes seconds, which a plugin should not pay.
    from annotator.vision.detection.general import TransformersDetector

    return TransformersDetector(name)
