"""What a curator brings beside the pictures: a floor plan, a point cloud, a video of a checkerboard."""

import io
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

import numpy as np
from django.db import transaction
from django.db.models import F
from PIL import Image, ImageOps

from annotator.apps.calibrations.models import Worksheet
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.pictures import encode
from annotator.data.files import write_whole
from annotator.formats.footage import Reel
from annotator.formats.recordings import read_picture
from annotator.formats.video import index_video
from annotator.server import uploads
from annotator.server.rest import refuse_if_stale
from calibration.camera import AnyCamera, scaling
from calibration.errors import InputError
from calibration.readers import point_cloud
from calibration.reframing import same_shape
from calibration.solving.checkerboard import lens_from_board

_LONGEST_PLAN_PX = 16_000
_BOARD_PICTURES = 40
_BOARD_WIDTH_PX = 1920


def plan_path(sequence: Sequence) -> Path:
    return sequence.folder / "calibrating" / "plan.jpg"


def cloud_path(sequence: Sequence) -> Path:
    return sequence.folder / "calibrating" / "cloud.npy"


def upload_path(sequence: Sequence, upload: UUID) -> Path:
    return sequence.folder / "calibrating" / "uploads" / str(upload)


def replace(
    sequence: Sequence, kind: Literal["plan", "cloud"], upload: UUID, name: str, base: int | None = None
) -> None:
    counter, what = f"{kind}_version", "the reference files"
    path, convert = (plan_path(sequence), _plan) if kind == "plan" else (cloud_path(sequence), _cloud)
    # First without the lock, so that the upload is still there to be sent again.
    refuse_if_stale(base, getattr(Worksheet.objects.filter(sequence=sequence).first(), counter, 0), what)
    with uploads.taken(upload_path(sequence, upload), name) as given:
        content = convert(given)
    with transaction.atomic():
        sheet = Worksheet.objects.select_for_update().get_or_create(sequence=sequence)[0]
        refuse_if_stale(base, getattr(sheet, counter), what)
        Worksheet.objects.filter(pk=sheet.pk).update(**{counter: F(counter) + 1})
        write_whole(path, content)


def _plan(path: Path) -> bytes:
    picture = read_picture(path)
    if max(picture.shape) > _LONGEST_PLAN_PX:
        raise InputError(f"a plan may be at most {_LONGEST_PLAN_PX:,} pixels a side", path)
    with Image.open(path) as image:
        # A drawing is often black lines on nothing, which would be black on black.
        opacity = np.array(ImageOps.exif_transpose(image).convert("RGBA"))[..., 3:]
    on_white = 255 - (255 - picture).astype(np.uint16) * opacity // 255
    return encode(on_white.astype(np.uint8))


def _cloud(path: Path) -> bytes:
    np.save(content := io.BytesIO(), point_cloud.read(path))
    return content.getvalue()


def measure_lens(
    camera: AnyCamera, path: Path, squares: tuple[int, int], model: Literal["opencv", "fisheye"]
) -> dict[str, Any]:
    """From pictures spread over the video, for the size of the camera's own."""
    recording = index_video(path.parent, [path.name])
    if not same_shape(recording.size, (camera.width, camera.height)):
        sizes = f"it is {recording.size[0]}x{recording.size[1]}, and {camera.name} is {camera.width}x{camera.height}"
        raise InputError(f"{sizes}. Film the board in the same mode, with the camera the same way up", path)
    reel, rows = Reel(recording), np.unique(np.linspace(0, len(recording.times) - 1, _BOARD_PICTURES).astype(int))
    height, width, _ = reel.read(0, _BOARD_WIDTH_PX).shape
    lens, pictures, rms_px = lens_from_board((reel.read(row, width) for row in rows.tolist()), squares, model)
    matrix = scaling(camera.width / width, camera.height / height) @ lens.K
    return {"lens": vars(lens) | {"K": matrix.tolist()}, "pictures": pictures, "rms_px": rms_px}
