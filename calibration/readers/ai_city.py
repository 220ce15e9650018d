"""AI City's `calibration.json`: a scene's `sensors` (2025), or one camera's projection matrix (2024). In metres."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.linalg import rq

from calibration.readers.files import Document, Mark, open_json
from calibration.readers.stated import StatedRig, name_of_file, stated
from calibration.readers.values import Fields, Intrinsic, Numbers

recognises_2025 = Mark((".json",), r'"sensors"\s*:\s*\[')
recognises_2024 = Mark((".json",), r'"camera[ _]projection[ _]matrix"')


class _Attribute(Fields):
    name: str
    value: Any = None


class _Camera(Fields):
    id: str
    intrinsicMatrix: Intrinsic | None = None
    extrinsicMatrix: Annotated[Numbers, Field(min_length=12, max_length=16)] | None = None
    attributes: list[_Attribute] = []


def read_2025(path: Path) -> StatedRig:
    document, cameras = open_json(path), []
    for index, sensor in enumerate(document.read(list[dict[str, Any]], "sensors")):
        if sensor.get("type") == "camera" or {"intrinsicMatrix", "cameraMatrix"} & sensor.keys():
            camera = document.read(_Camera, "sensors", index)
            if camera.intrinsicMatrix and camera.extrinsicMatrix:
                pose = np.reshape(camera.extrinsicMatrix[:12], (3, 4))
                fields = {"K": camera.intrinsicMatrix, "R": pose[:, :3], "t": pose[:, 3]}
            else:
                fields = _decomposed(document, "sensors", index, "cameraMatrix")
            size = {each.name: each.value or None for each in camera.attributes}
            fields |= {"width": size.get("frameWidth"), "height": size.get("frameHeight")}
            cameras.append(stated(path, camera.id, None, **fields))
    return StatedRig(cameras, "m")


def read_2024(path: Path) -> StatedRig:
    document, key = open_json(path), "camera projection matrix"
    fields = _decomposed(document, key if f'"{key}"' in document.text else key.replace(" ", "_"))
    return StatedRig([stated(path, name_of_file(path), None, **fields)], "m")


def _decomposed(document: Document, *keys: int | str) -> dict[str, Any]:
    """K, R and t of a projection that is known only up to its scale and sign."""
    numbers = document.read(Numbers, *keys)
    if len(numbers) != 12 or np.linalg.matrix_rank(np.reshape(numbers, (3, 4))[:, :3]) < 3:
        raise document.error("this is not a camera's 3 x 4 projection matrix", *keys)
    projection = np.reshape(numbers, (3, 4))
    projection = projection * np.sign(np.linalg.det(projection[:, :3]))
    matrix, rotation = rq(projection[:, :3])
    signs = np.sign(np.diag(matrix))
    matrix, rotation = np.triu(matrix * signs), signs[:, None] * rotation
    return {"K": matrix / matrix[2, 2], "R": rotation, "t": np.linalg.solve(matrix, projection[:, 3])}
