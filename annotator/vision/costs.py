"""How long a run takes, roughly, on two CPU cores. The web process shows this, so it imports no torch."""

import math
from dataclasses import dataclass

import numpy as np

from annotator.vision.detection.boxes import sizes
from annotator.vision.detection.tiles import Tiles, Tiling, further_tiles, tiles_over
from calibration.arrays import Floats

GENERAL_TILING = Tiling(person_px=160, overhead_px=4000, longest_side_px=768, most_enlargement=3, most_px=1e6)
SITE_TILING = Tiling(person_px=64, overhead_px=2000, longest_side_px=1024, most_enlargement=2, most_px=4e5)

# A whole picture is scaled by at most this much, and no larger than this many pixels.
_MOST_ENLARGEMENT = 4 / 3
_MOST_PIXELS = 960 * 540

REID_STEPS, MOST_REID_STEPS = 200, 1_000_000
MOST_CROPS = 6000

# A site detector learns from about this many pictures, and is checked on one in so many of each camera's.
SITE_PICTURES, SITE_STEPS, SPOT_CHECK_EVERY = 360, 700, 128

# The times below are those of a processor with AVX2. One with recent AVX-512 needs these shares of them.
_IS_FAST = "AVX512_ICL" in np.show_config("dicts")["SIMD Extensions"].get("found", [])
_LOW_PRECISION, _FULL_PRECISION = (0.35, 0.65) if _IS_FAST else (1, 1)

_LOADING_S = 8.0
SITE_TRAINING_S = 0.5 * SITE_STEPS * _LOW_PRECISION
# Of the tiles that cover all places, on a busy site.
_CHANGED_SHARE = 0.4
_GENERAL_S_PER_MEGAPIXEL, _SITE_S_PER_MEGAPIXEL = 1.2 * _LOW_PRECISION, 0.12 * _LOW_PRECISION
_WHOLE_S_PER_MEGAPIXEL = 2.6 * _FULL_PRECISION
_DECODING_S_PER_MEGAPIXEL, _COMPARING_S_PER_MEGAPIXEL = 0.0014 * _FULL_PRECISION, 0.0025 * _FULL_PRECISION
_TRACKING_S_PER_BOX = 0.0003
_REID_S_PER_STEP, _S_PER_CROP = 0.35 * _FULL_PRECISION, 0.006 * _FULL_PRECISION
# Reading one picture out of a video decodes about this many.
FRAMES_A_SEEK = 30


def detector_input_size(picture_size: tuple[int, int]) -> tuple[int, int]:
    """Small pictures are enlarged a little, which finds more distant people; large ones shrink to stay affordable."""
    width, height = picture_size
    scale = min(_MOST_ENLARGEMENT, (_MOST_PIXELS / (width * height)) ** 0.5)
    return max(round(width * scale), 32), max(round(height * scale), 32)


@dataclass(frozen=True)
class PictureCosts:
    """Seconds for one picture of a camera, with each way to search it."""

    general: float
    site: float
    whole: float


def picture_costs(size: tuple[int, int], places: Floats, other_places: Floats, decoded: float) -> PictureCosts:
    """`decoded` is how many pictures' worth of video or JPEG must be decoded for each one that is searched."""
    bounds, megapixels = np.array(size * 2, float), size[0] * size[1] / 1e6

    def tiles(tiling: Tiling) -> Tiles:
        own = tiles_over(np.clip(places, 0, bounds), sizes(places).max(axis=1), tiling)
        wanted, object_px = np.clip(other_places, 0, bounds), sizes(other_places).max(axis=1)
        return Tiles.concatenate([own, further_tiles(own, wanted, object_px, bounds, tiling)])

    general_px, site_px = (_CHANGED_SHARE * tiles(each).pixels.sum() for each in (GENERAL_TILING, SITE_TILING))
    reading = megapixels * (_DECODING_S_PER_MEGAPIXEL * decoded + _COMPARING_S_PER_MEGAPIXEL)
    general = reading + general_px / 1e6 * _GENERAL_S_PER_MEGAPIXEL
    site = reading + site_px / 1e6 * _SITE_S_PER_MEGAPIXEL + general / SPOT_CHECK_EVERY
    return PictureCosts(general, site, reading + math.prod(detector_input_size(size)) / 1e6 * _WHOLE_S_PER_MEGAPIXEL)


def tracking_seconds(boxes: int, crops: int, training: bool) -> float:
    """With the default backbone. `crops` is how many of the boxes will be embedded."""
    steps = min(REID_STEPS, crops) if training else 0
    return _LOADING_S + boxes * _TRACKING_S_PER_BOX + steps * _REID_S_PER_STEP + crops * _S_PER_CROP


def cropping_seconds(crops: int, size: tuple[int, int], video_frames: float) -> float:
    """Decoding one camera's video for its crops: once to train on them, and once more to embed others."""
    return 2 * min(video_frames, crops * FRAMES_A_SEEK) * math.prod(size) / 1e6 * _DECODING_S_PER_MEGAPIXEL
