"""Walking figures: a jointed body of rounded limbs, painted from back to front."""

from typing import NamedTuple

import cv2
import numpy as np

from annotator.data.tables import Tracks
from calibration.arrays import Floats, Picture
from calibration.camera import Camera

_STATURE_M = 1.75
_STRIDE_M = 1.45
_SUBPIXEL_BITS = 4
_SKINS = ((240, 200, 170), (214, 164, 124), (168, 116, 80), (110, 72, 50))
_HAIRS = ((28, 24, 22), (70, 46, 28), (150, 110, 54), (170, 170, 168), (124, 56, 30))
_TROUSERS = ((36, 48, 82), (30, 30, 34), (88, 104, 140), (150, 130, 96), (84, 84, 88), (72, 52, 40), (200, 196, 184))


class Limb(NamedTuple):
    # (n, 3), in the body's frame: x ahead, y to the left, z up.
    start: Floats
    end: Floats
    radius_m: float
    material: str


def _limbs(phase: Floats, swing: Floats) -> list[Limb]:
    def fixed(x: float, y: float, z: float) -> Floats:
        return np.tile([x, y, z], (len(phase), 1))

    def hanging(joint: Floats, angle: Floats, length: float) -> Floats:
        return np.asarray(joint + length * np.column_stack([np.sin(angle), 0 * angle, -np.cos(angle)]))

    limbs = [
        Limb(fixed(0, 0, 1.44), fixed(0.01, 0, 1.56), 0.05, "skin"),
        Limb(fixed(0.02, 0, 1.60), fixed(0.02, 0, 1.645), 0.086, "skin"),
        Limb(fixed(-0.035, 0, 1.63), fixed(-0.005, 0, 1.665), 0.088, "hair"),
        Limb(fixed(-0.17, 0, 1.13), fixed(-0.16, 0, 1.31), 0.125, "bag"),
    ]
    for side in (1, -1):
        thigh = swing * side * np.sin(phase)
        knee = hanging(hip := fixed(0, 0.085 * side, 0.90), thigh, 0.42)
        ankle = hanging(knee, thigh - 1.7 * swing * np.maximum(side * np.cos(phase + 0.5), 0), 0.42)
        elbow = hanging(shoulder := fixed(0, 0.195 * side, 1.40), -0.8 * thigh, 0.29)
        hand = hanging(elbow, 0.3 - thigh, 0.27)
        limbs += [
            Limb(hip, knee, 0.082, "trousers"),
            Limb(knee, ankle, 0.06, "trousers"),
            Limb(ankle, ankle + np.array([0.14, 0, -0.02]), 0.046, "shoes"),
            Limb(fixed(0, 0.055 * side, 1.0), fixed(0, 0.075 * side, 1.37), 0.118, "top"),
            Limb(shoulder, elbow, 0.054, "top"),
            Limb(elbow, hand, 0.043, "sleeve"),
            Limb(hand, hand - np.array([0, 0, 0.05]), 0.038, "skin"),
        ]
    return limbs


def _outfit(number: int) -> dict[str, Floats]:
    rng = np.random.default_rng(number)
    # Steps of the golden angle keep every hue apart from those before it.
    hsv = np.array([[[number * 68.75 % 180, rng.uniform(60, 210), rng.uniform(90, 225)]]], np.uint8)
    top, skin = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0], rng.choice(_SKINS)
    outfit = {"top": top, "skin": skin, "sleeve": skin if rng.random() < 0.3 else top, "hair": rng.choice(_HAIRS)}
    outfit |= {"trousers": rng.choice(_TROUSERS), "shoes": np.full(3, rng.choice([30, 60, 230]))}
    if rng.random() < 0.35:
        outfit["bag"] = rng.uniform(20, 170, 3)
    return {material: colour.astype(float) for material, colour in outfit.items()}


class Figures:
    def __init__(self, tracks: Tracks, fps: float) -> None:
        self._tracks = tracks
        phase, swing = np.zeros(len(tracks)), np.zeros(len(tracks))
        for number in np.unique(tracks.id):
            rows = np.flatnonzero(tracks.id == number)
            positions = tracks.cuboids.position[rows]
            steps = np.linalg.norm(np.diff(positions, axis=0, prepend=positions[:1]), axis=1)
            phase[rows] = number + 2 * np.pi * np.cumsum(steps) / _STRIDE_M
            swing[rows] = 0.4 * np.minimum(steps * fps / 1.2, 1)
        self._limbs = _limbs(phase, swing)
        self._scale = tracks.cuboids.size[:, 2] / _STATURE_M
        in_body = np.array([[limb.start, limb.end] for limb in self._limbs]).transpose(2, 0, 1, 3)
        turned = np.einsum("nij,nlej->nlei", tracks.cuboids.world_from_cuboid[:, :3, :3], in_body)
        self._ends_in_world = turned * self._scale[:, None, None, None] + tracks.cuboids.position[:, None, None]
        self._outfits = {number: _outfit(number) for number in np.unique(tracks.id).tolist()}

    def paint(self, camera: Camera, frame: int, hall: Picture, hall_depth: Floats) -> Picture:
        rows = np.flatnonzero(self._tracks.frame == frame)
        ends, feet = self._ends_in_world[rows], self._tracks.cuboids.position[rows]
        pixels, exists = camera.project(ends)
        px_per_m = np.linalg.norm(camera.project(ends + 0.01 * camera.R[0])[0] - pixels, axis=-1).mean(axis=2) / 0.01
        turn = np.linspace(0, 2 * np.pi, 12, endpoint=False)
        shadows, _ = camera.project(feet[:, None] + 0.33 * np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]))
        # Horizontal distance orders the limbs: seen from above, true distance would put the legs behind the bag.
        limb_depth = np.linalg.norm(ends.mean(axis=2)[..., :2] - camera.centre[:2], axis=-1) - 0.1 * ends[..., 0, 2]
        depth = np.linalg.norm(feet + np.array([0, 0, 1.7]) - camera.centre, axis=1) - 0.3
        picture = hall.copy()
        for index in np.argsort(-depth):
            outline = np.vstack([pixels[index].reshape(-1, 2), shadows[index]])
            margin = 0.2 * px_per_m[index].max()
            left, top = np.maximum(outline.min(axis=0) - margin, 0).astype(int)
            right, bottom = np.minimum(outline.max(axis=0) + margin, [camera.width, camera.height]).astype(int)
            # Beside the camera, a body is stretched without bound.
            if not exists[index].all() or margin > camera.height or right <= left or bottom <= top:
                continue
            window, corner = np.s_[top:bottom, left:right], np.array([left, top])
            patch = _with_shadow(picture[window], shadows[index] - corner, 0.05 * px_per_m[index].mean())
            outfit = self._outfits[self._tracks.id[rows[index]]]
            for part in np.argsort(-limb_depth[index]):
                if (colour := outfit.get(self._limbs[part].material)) is not None:
                    radius = self._limbs[part].radius_m * self._scale[rows[index]] * px_per_m[index, part]
                    _paint_limb(patch, pixels[index, part] - corner, radius, colour)
            np.copyto(picture[window], patch, where=(hall_depth[window] > depth[index])[..., None])
        return picture


def _with_shadow(patch: Picture, outline: Floats, blur_px: float) -> Picture:
    light = np.full(patch.shape, 255, np.uint8)
    cv2.fillConvexPoly(light, outline.round().astype(np.int32), (185, 185, 190))
    size = 2 * round(blur_px) + 3
    return cv2.multiply(patch, cv2.blur(light, (size, size)), scale=1 / 255).astype(np.uint8)


def _paint_limb(patch: Picture, ends: Floats, radius_px: float, colour: Floats) -> None:
    """A dark stroke under a narrower lit one reads as round."""
    for width, shift, light in ((2.0, 0.0, 0.78), (1.3, -0.22, 1.0)):
        start, end = ((ends + shift * radius_px) * 2**_SUBPIXEL_BITS).astype(int).tolist()
        thickness = max(1, round(width * radius_px - 1))
        cv2.line(patch, start, end, (colour * light).tolist(), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
