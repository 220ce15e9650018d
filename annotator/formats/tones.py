"""Pictures with more range than a screen has, as 8-bit sRGB. No mapping depends on the one picture that it maps."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from PIL import Image, ImageFilter

from calibration.arrays import Floats, Picture

# The values that become black and white.
Levels = tuple[float, float]
# FFmpeg's numbers for transfer functions and primaries, which are those of ITU-T H.273.
PQ, HLG = 16, 18
_BT709, _DISPLAY_P3 = 1, 12
_SRGB_FROM_BT2020 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
_SRGB_FROM = {
    _BT709: np.eye(3).tolist(),
    _DISPLAY_P3: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}
# Of a sheet of paper in an HDR picture (ITU-R BT.2408), and the share of it above which highlights are compressed.
_WHITE_NITS, _KNEE = 203, 0.6
# Every fifth of the 256 values.
_TABLE_SIDE = 52
# Dead and hot pixels.
_OUTLIERS = 1e-4


def _nits(signal: Floats, transfer: int) -> Floats:
    """By ITU-R BT.2100, with HLG on a screen of 1,000 nits."""
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        return np.asarray(1e4 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610))
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return np.asarray(1000 * scene * (scene @ [0.2627, 0.678, 0.0593])[:, None] ** 0.2)


@cache
def _table(transfer: int, primaries: int) -> ImageFilter.Color3DLUT:
    # PyAV's FFmpeg lacks zscale, and its scaler takes seconds to make such a table and turns white grey.
    signal = np.indices((_TABLE_SIDE,) * 3).reshape(3, -1)[::-1].T / (_TABLE_SIDE - 1)
    light = _nits(signal, transfer) / _WHITE_NITS @ np.transpose(_SRGB_FROM.get(primaries, _SRGB_FROM_BT2020))
    # All three channels alike, which keeps the hue.
    over = np.maximum(light.max(axis=1, keepdims=True) - _KNEE, 0)
    light = light.clip(0) * (_KNEE + (1 - _KNEE) * over / (over + 1 - _KNEE)) / (_KNEE + over)
    srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ImageFilter.Color3DLUT(_TABLE_SIDE, srgb.astype(np.float32).ravel())


def tone_mapped(picture: Picture, transfer: int, primaries: int) -> Picture:
    if transfer not in (PQ, HLG):
        return picture
    return np.array(Image.fromarray(picture).filter(_table(transfer, primaries)))


def levels_of(pictures: Iterable[Floats]) -> Levels:
    """The range of the bits in use, as 12 of a file's 16. A narrow band in it, as a thermal camera's, is stretched."""
    finite = (each[np.isfinite(each)] for each in pictures)
    ends = [np.quantile(each, [_OUTLIERS, 1 - _OUTLIERS]) for each in finite if len(each)] or [np.zeros(2)]
    low, high = float(np.min(ends)), float(np.max(ends))
    full = float(2 ** np.ceil(np.log2(high))) if high > 0 else 1.0
    if low == high or (low >= 0 and high - low >= full / 4):
        return 0.0, full
    margin = (high - low) / 8
    return low - margin, high + margin


def levelled(values: Floats, levels: Levels) -> Picture:
    """From grey or RGB."""
    black, white = levels
    picture = np.nan_to_num((values - black) * (256 / (white - black))).clip(0, 255).astype(np.uint8)
    return picture if picture.ndim == 3 else np.repeat(picture[..., None], 3, axis=2)
