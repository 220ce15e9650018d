"""The `calibrations` folder of Wildtrack and MultiviewX: an XML file each for a camera's lens and its pose."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from natsort import natsorted
from pydantic import Field
from scipy.spatial import transform

from calibration.arrays import Bools, Floats
from calibration.camera import Camera
from calibration.errors import InputError
from calibration.readers.files import open_storage
from calibration.readers.stated import StatedRig, stated
from calibration.readers.values import Fields, Intrinsic, LensModel, Numbers, Rotation, Side, Vector

# In this order they are C1 to C7.
NAMES = ("CVLab1", "CVLab2", "CVLab3", "CVLab4", "IDIAP1", "IDIAP2", "IDIAP3")
# Wildtrack's pictures, MultiviewX's pictures, and Wildtrack's raw videos.
UNDISTORTED, MULTIVIEWX, RAW = "intrinsic_zero", "intrinsic", "intrinsic_original"
MIRROR = np.array([1.0, -1, 1])


class _Lens(Fields):
    K: Intrinsic = Field(alias="camera_matrix")
    dist: Numbers = Field(alias="distortion_coefficients")
    # The data sets' own files state none of these; our exports do.
    width: Side = Field(1920, alias="image_width")
    height: Side = Field(1080, alias="image_height")
    model: LensModel = "opencv"


class _Pose(Fields):
    rvec: Rotation
    tvec: Vector


def recognises(path: Path) -> bool:
    return any((path / "extrinsic").glob("extr_*.xml"))


def recognises_raw(path: Path) -> bool:
    return path.name == RAW and recognises(path.parent)


def is_multiviewx(folder: Path) -> bool:
    return (folder / MULTIVIEWX).is_dir() and not (folder / UNDISTORTED).is_dir()


def read(folder: Path) -> StatedRig:
    """The cameras C1, C2, ... of the pictures in `Image_subsets`."""
    return _read(folder / MULTIVIEWX, "m") if is_multiviewx(folder) else _read(folder / UNDISTORTED, "cm")


def read_raw(folder: Path) -> StatedRig:
    return _read(folder, "cm")


def _read(lenses: Path, units: str) -> StatedRig:
    poses = lenses.parent / "extrinsic"
    # Cameras are numbered by their order, so one that lacks a file must be refused rather than skipped.
    names = natsorted({path.stem[5:] for path in (*poses.glob("extr_*.xml"), *lenses.glob("intr_*.xml"))})
    files = [(lenses / f"intr_{name}.xml", poses / f"extr_{name}.xml") for name in names]
    found = [(open_storage(lens).read(_Lens), open_storage(pose).read(_Pose)) for lens, pose in files]
    rotations, translations = (np.array([getattr(pose, key) for _, pose in found]) for key in ("rvec", "tvec"))
    backwards = _sees_backwards(rotations, translations)
    mirrored = bool(backwards.all())
    if backwards.any() and lenses.name == MULTIVIEWX and not mirrored:
        raise InputError("some of these cameras are in a mirrored world and some are not", poses)
    if mirrored:
        rotations, translations = -rotations * MIRROR, -translations
    cameras = [
        stated(path, f"C{index + 1}", R=rotations[index], t=translations[index], **dict(lens))
        for index, ((path, _), (lens, _)) in enumerate(zip(files, found, strict=True))
    ]
    note = "The files' world is left-handed, so y is mirrored here. An export as wildtrack mirrors it back."
    return StatedRig(cameras, units, mirrored=mirrored, notes=[note] if mirrored else [])


def _sees_backwards(rotations: Floats, translations: Floats) -> Bools:
    """In a left-handed world a camera above the ground seems to hang upside down and look at the sky."""
    above = np.einsum("ni,ni->n", rotations[:, :, 2], translations) < 0
    return np.asarray(above & (rotations[:, 1:, 2] > -1e-3).all(axis=1))


def write(folder: Path, cameras: Sequence[Camera], mirrored: bool) -> None:
    """Cameras from a mirrored world go back into it, in MultiviewX's folders and unit."""

    def storage(path: Path, *nodes: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(['<?xml version="1.0"?>', "<opencv_storage>", *nodes, "</opencv_storage>\n"]))

    def words(values: Sequence[float]) -> str:
        return " ".join(map(repr, values))

    def matrix(tag: str, columns: int, values: Sequence[float]) -> str:
        shape = f"<rows>{len(values) // columns}</rows><cols>{columns}</cols><dt>d</dt>"
        return f'<{tag} type_id="opencv-matrix">{shape}\n  <data>{words(values)}</data></{tag}>'

    def vector(tag: str, values: Floats) -> str:
        # Each data set's readers take only its own spelling.
        return matrix(tag, 1, values.tolist()) if mirrored else f"<{tag}>{words(values.tolist())}</{tag}>"

    # Readers of the real data set look for its seven names.
    own_names = len(cameras) == len(NAMES) and not mirrored
    names = NAMES if own_names else [f"Camera{index + 1}" for index in range(len(cameras))]
    for name, camera in zip(names, cameras, strict=True):
        rotation, translation = (-camera.R * MIRROR, 0 - camera.t) if mirrored else (camera.R, camera.t * 100)
        storage(
            folder / "extrinsic" / f"extr_{name}.xml",
            vector("rvec", transform.Rotation.from_matrix(rotation).as_rotvec()),
            vector("tvec", translation),
        )
        storage(
            folder / (MULTIVIEWX if mirrored else UNDISTORTED) / f"intr_{name}.xml",
            matrix("camera_matrix", 3, camera.K.ravel().tolist()),
            matrix("distortion_coefficients", 1, camera.lens.coefficients or (0.0,) * 4),
            f"<image_width>{camera.width}</image_width><image_height>{camera.height}</image_height>",
            f"<model>{camera.lens.model}</model>",
        )
