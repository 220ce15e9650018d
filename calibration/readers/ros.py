"""ROS's camera_info, as a calibration file or as a printed message. It gives the lens of the raw pictures."""

from pathlib import Path

from pydantic import AliasChoices, Field

from calibration.readers.files import Mark, open_yaml
from calibration.readers.stated import StatedRig, name_of_file, stated
from calibration.readers.values import Fields, Intrinsic, Numbers, Side, unknown_model

recognises = Mark((".yaml", ".yml"), r"(?m)^(camera_name|distortion_model|rectification_matrix|projection_matrix)\s*:")
_MODELS = {"plumb_bob": "opencv", "rational_polynomial": "opencv", "equidistant": "fisheye"}


class _Window(Fields):
    width: int = 0
    height: int = 0


class _File(Fields):
    camera_name: str = ""
    image_width: Side = Field(validation_alias=AliasChoices("image_width", "width"))
    image_height: Side = Field(validation_alias=AliasChoices("image_height", "height"))
    camera_matrix: Intrinsic = Field(validation_alias=AliasChoices("camera_matrix", "K", "k"))
    distortion_model: str = "plumb_bob"
    distortion_coefficients: Numbers = Field(validation_alias=AliasChoices("distortion_coefficients", "D", "d"))
    roi: _Window = _Window()


def read(path: Path) -> StatedRig:
    document = open_yaml(path)
    file = document.read(_File)
    if not (model := _MODELS.get(file.distortion_model.lower())):
        raise document.error(unknown_model(file.distortion_model, _MODELS), "distortion_model")
    matrix, size = [list(row) for row in file.camera_matrix], (file.image_width, file.image_height)
    # The calibration is of the whole sensor. Binning needs nothing here, since it only scales.
    if file.roi.width and file.roi.height:
        size = (file.roi.width, file.roi.height)
        matrix[0][2] -= document.read(int, "roi", "x_offset")
        matrix[1][2] -= document.read(int, "roi", "y_offset")
    # ROS's calibrator gives every camera one of these names.
    name = name_of_file(path) if file.camera_name in ("", "camera", "narrow_stereo") else file.camera_name
    fields = {"width": size[0], "height": size[1], "model": model, "K": matrix, "dist": file.distortion_coefficients}
    return StatedRig([stated(path, name.strip("/").replace("/", "_"), None, **fields)])
