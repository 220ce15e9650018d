"""How long a run takes, roughly, on two CPU cores. The web process shows this, so it imports no torch."""

# The detector sees a picture scaled by at most this much, and no larger than this many pixels.
_MOST_ENLARGEMENT = 4 / 3
_MOST_PIXELS = 960 * 540

REID_STEPS, MOST_REID_STEPS = 200, 1_000_000
MOST_CROPS = 6000

_LOADING_S = 8.0
_DETECTION_S_PER_MEGAPIXEL = 2.6
_TRACKING_S_PER_BOX = 0.0003
_REID_S_PER_STEP = 0.4
_S_PER_CROP = 0.008


def detector_input_size(picture_size: tuple[int, int]) -> tuple[int, int]:
    """Small pictures are enlarged a little, which finds more distant people; large ones shrink to stay affordable."""
    width, height = picture_size
    scale = min(_MOST_ENLARGEMENT, (_MOST_PIXELS / (width * height)) ** 0.5)
    return max(round(width * scale), 32), max(round(height * scale), 32)


def detecting_seconds(pictures: int, picture_size: tuple[int, int]) -> float:
    """`picture_size` is width and height."""
    width, height = detector_input_size(picture_size)
    return pictures * width * height / 1e6 * _DETECTION_S_PER_MEGAPIXEL


def tracking_seconds(boxes: int, crops: int, training: bool) -> float:
    """With the default backbone. `crops` is how many of the boxes will be embedded."""
    steps = min(REID_STEPS, crops) if training else 0
    return _LOADING_S + boxes * _TRACKING_S_PER_BOX + steps * _REID_S_PER_STEP + crops * _S_PER_CROP
