"""OpenCV's FileStorage. It fixes no key names, so these are those of OpenCV's samples and of common habit."""

import re
from pathlib import Path
from typing import Any

from calibration.readers.files import Document, Mark, open_storage
from calibration.readers.stated import StatedCamera, StatedRig, name_of_file, stated
from calibration.readers.values import Intrinsic, Numbers, Rotation, Side, Vector, unknown_model

# Without case or underscores. In a stereo pair's file a lens's keys end in 1 or 2.
_MATRIX = "cameramatrix|intrinsicmatrix|intrinsics?|mtx|k|m"
_COEFFICIENTS = "distortioncoefficients|distortioncoeffs|distcoeffs?|distortion|dist|d"
_MODELS = {
    "opencv": "opencv",
    "pinhole": "opencv",
    "plumb_bob": "opencv",
    "fisheye": "fisheye",
    "equidistant": "fisheye",
}
recognises = Mark(
    (".xml", ".yml", ".yaml", ".json"),
    r"""(?i)\b(camera_?matrix|intrinsic_?matrix|intrinsics?|mtx|k|m)_?\d?["':\s{]+(type_id["':=\s]+|!!)opencv-matrix""",
)


def _find(document: Document, names: str, shape: Any) -> Any:
    for key in document.data:
        if re.fullmatch(names, key.lower().replace("_", "")):
            return document.read(shape, key)
    return None


def read(path: Path) -> StatedRig:
    document = open_storage(path)
    keys = [key.lower().replace("_", "") for key in document.read(dict[str, Any])]
    endings = sorted({match[1] for key in keys if (match := re.fullmatch(rf"(?:{_MATRIX})(\d?)", key))})
    return StatedRig([_camera(document, ending, alone=len(endings) == 1) for ending in endings])


def _camera(document: Document, ending: str, alone: bool) -> StatedCamera:
    matrix = _find(document, f"({_MATRIX}){ending}", Intrinsic)
    dist = _find(document, f"({_COEFFICIENTS}){ending}", Numbers)
    if dist is None:
        raise document.error("there is a camera matrix but no distortion_coefficients; is the file cut off?")
    # The last two tilt the sensor, and OpenCV writes them as zeros unless asked to fit them.
    if len(dist) == 14 and not any(dist[12:]):
        dist = dist[:12]
    size = _find(document, "imagesize|resolution|cameraresolution", Numbers) or [None]
    # In a stereo pair's file R and T lead from one camera to the other, and there is no world.
    rotation = _find(document, "rvec|r|rotation(matrix|vector)?", Rotation) if alone else None
    return stated(
        document.path,
        name_of_file(document.path) + ("" if alone else f"_{ending}"),
        width=_find(document, "(image)?width", Side) or size[0],
        height=_find(document, "(image)?height", Side) or size[-1],
        model=_model(document, dist),
        K=matrix,
        dist=dist,
        R=rotation,
        t=_find(document, "tvec|t|translation(vector)?", Vector) if alone else None,
    )


def _model(document: Document, dist: list[float]) -> str | None:
    if (fisheye := _find(document, "fisheye(model)?", bool)) is not None:
        return "fisheye" if fisheye else "opencv"
    if name := _find(document, "(distortion|camera)?model", str | int):
        if str(name).lower() not in _MODELS:
            raise document.error(unknown_model(name, _MODELS))
        return _MODELS[str(name).lower()]
    return None if len(dist) == 4 and any(dist) else "opencv"
