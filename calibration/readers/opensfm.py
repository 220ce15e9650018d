"""OpenSfM's `reconstruction.json`."""

from pathlib import Path

from natsort import natsorted
from pydantic import AliasChoices, Field

from calibration.readers.files import MAX_LARGE_JSON_BYTES, Mark, open_json
from calibration.readers.stated import StatedRig, names_of_pictures, stated
from calibration.readers.values import Fields, Number, Positive, Rotation, Side, Vector, intrinsic, unknown_model

_MARK = Mark((".json",), r'(?s)\A\s*\[.*"(projection_type|shots)"')
# Our model, and its coefficients in OpenCV's order.
_MODELS = {
    "perspective": ("opencv", "k1 k2 p1 p2"),
    "simple_radial": ("opencv", "k1 k2 p1 p2"),
    "radial": ("opencv", "k1 k2 p1 p2"),
    "brown": ("opencv", "k1 k2 p1 p2 k3"),
    "fisheye": ("fisheye", "k1 k2 k3 k4"),
    "fisheye_opencv": ("fisheye", "k1 k2 k3 k4"),
}


class _Model(Fields):
    projection_type: str = "perspective"


class _Lens(_Model):
    width: Side
    height: Side
    focal_x: Positive = Field(validation_alias=AliasChoices("focal_x", "focal"))
    focal_y: Positive = Field(validation_alias=AliasChoices("focal_y", "focal"))
    c_x: Number = 0
    c_y: Number = 0
    k1: Number = 0
    k2: Number = 0
    k3: Number = 0
    k4: Number = 0
    p1: Number = 0
    p2: Number = 0


class _Shot(Fields):
    camera: str
    rotation: Rotation
    translation: Vector
    gps_position: Vector = (0, 0, 0)


class _Reconstruction(Fields):
    shots: dict[str, _Shot]


def recognises(path: Path) -> bool:
    return path.name == "reconstruction.json" or _MARK(path)


def read(path: Path) -> StatedRig:
    document = open_json(path, MAX_LARGE_JSON_BYTES)
    document.read(_Reconstruction, 0)
    parts = [part.shots for part in document.read(list[_Reconstruction])]
    # Each part has a world of its own, so they cannot be merged.
    largest = max(range(len(parts)), key=lambda index: len(parts[index]))
    shots, pictures, lenses = parts[largest], natsorted(parts[largest]), {}
    for key in {shot.camera for shot in shots.values()}:
        keys = (largest, "cameras", key)
        if (kind := document.read(_Model, *keys).projection_type) not in _MODELS:
            raise document.error(unknown_model(kind, _MODELS), *keys, "projection_type")
        lens, (model, coefficients) = document.read(_Lens, *keys), _MODELS[kind]
        side = max(lens.width, lens.height)
        centre = (lens.c_x * side + (lens.width - 1) / 2, lens.c_y * side + (lens.height - 1) / 2)
        lenses[key] = {
            "width": lens.width,
            "height": lens.height,
            "model": model,
            "K": intrinsic(lens.focal_x * side, lens.focal_y * side, *centre),
            "dist": [getattr(lens, name) for name in coefficients.split()],
        }
    cameras = [
        stated(path, name, None, R=shot.rotation, t=shot.translation, **lenses[shot.camera])
        for name, shot in zip(names_of_pictures(pictures), map(shots.__getitem__, pictures), strict=True)
    ]
    notes = [f"The file holds {len(parts)} separate reconstructions; only the largest is read."] * (len(parts) > 1)
    has_gps = len({shot.gps_position for shot in shots.values()}) > 1
    return StatedRig(cameras, "m" if has_gps else None, reconstruction=True, notes=notes)
