"""Tsai's model as XML, a file a camera, in millimetres: PETS 2009 and EPFL's Terrace."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from calibration.lens import OpenCVLens
from calibration.readers.files import Mark, open_xml
from calibration.readers.stated import StatedRig, stated
from calibration.readers.values import Fields, Number, Positive, Side, intrinsic

recognises = Mark((".xml",), r"(?s)<Camera\b.*<(Geometry\s|Intrinsic\s[^>]*kappa1|Extrinsic\s[^>]*\brx)")
_TOLERANCE_PX = 0.25
_SHARE_OF_FOLD = 0.98
_REWEIGHTINGS = 5


class _Geometry(Fields):
    width: Side
    height: Side
    dpx: Positive
    dpy: Positive


class _Intrinsic(Fields):
    focal: Positive
    kappa1: Number
    cx: Number
    cy: Number
    sx: Positive


class _Extrinsic(Fields):
    tx: Number
    ty: Number
    tz: Number
    rx: Number
    ry: Number
    rz: Number


class _File(Fields):
    name: str = ""
    Geometry: _Geometry
    Intrinsic: _Intrinsic
    Extrinsic: _Extrinsic


def read(path: Path) -> StatedRig:
    document = open_xml(path)
    file = document.read(_File)
    sensor, lens, pose = file.Geometry, file.Intrinsic, file.Extrinsic
    fx, fy = lens.focal * lens.sx / sensor.dpx, lens.focal / sensor.dpy
    corner = np.hypot(max(lens.cx, sensor.width - lens.cx) / fx, max(lens.cy, sensor.height - lens.cy) / fy)
    kappa, name, notes = lens.kappa1 * lens.focal**2, file.name or path.stem, []
    # With a negative kappa1, Tsai's own model ends at the radius where its polynomial turns back.
    reach = min(float(corner), _SHARE_OF_FOLD * (-3 * kappa) ** -0.5 if kappa < 0 else np.inf)
    coefficients, error = _as_opencv(kappa, reach)
    if reach < corner / 2 or not error * max(fx, fy) <= _TOLERANCE_PX:
        raise document.error("this kappa1 bends the picture more than any lens; is it in 1/mm²?", "kappa1")
    if reach < corner:
        cause = f"The lens model of {name} turns back before the picture's corners"
        notes.append(f"{cause}, so it holds only within {reach * min(fx, fy):.0f} pixels of the principal point.")
    camera = stated(
        path,
        name,
        width=sensor.width,
        height=sensor.height,
        K=intrinsic(fx, fy, lens.cx, lens.cy),
        dist=coefficients,
        R=Rotation.from_euler("xyz", [pose.rx, pose.ry, pose.rz]).as_matrix(),
        t=[pose.tx, pose.ty, pose.tz],
    )
    return StatedRig([camera], "mm", notes=notes)


def _as_opencv(kappa: float, reach: float) -> tuple[list[float], float]:
    """OpenCV's coefficients for the same lens, and their largest error out to the distorted radius `reach`.

    Tsai's polynomial runs from distorted to ideal, and OpenCV's the other way, so it has to be fitted: by three radial
    terms where they do, since every tool takes five coefficients, and otherwise by the rational model.
    """
    distorted = np.linspace(0, reach, 200)[1:]
    ideal = distorted * (1 + kappa * distorted**2)
    powers, fits = ideal[:, None] ** [2, 4, 6], []
    for count in range(4):
        terms = np.hstack([powers * ideal[:, None], -powers[:, :count] * distorted[:, None]])
        denominator = np.ones(len(ideal))
        # Multiplying out the denominator makes the fit linear, and dividing by the last one weighs it right again.
        for _ in range(_REWEIGHTINGS):
            k1, k2, k3, *below = np.linalg.lstsq(terms / denominator[:, None], (distorted - ideal) / denominator)[0]
            denominator = np.maximum(np.abs(1 + powers[:, :count] @ below), 1e-9)
        lens = OpenCVLens([k1, k2, 0, 0, k3, *(below and [*below, 0, 0][:3])])
        landed, unfolded = lens.distort(np.column_stack([ideal, 0 * ideal]))
        error = float(np.abs(landed[:, 0] - distorted).max()) if unfolded.all() else np.inf
        fits.append((list(lens.coefficients), error))
    return next((fit for fit in fits if fit[1] < 1e-4 * reach), min(fits, key=lambda fit: fit[1]))
