"""The routes that answer with pictures."""

import re
import secrets

import numpy as np
from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.sequences import grounds, pictures
from annotator.apps.sequences.ground import ground_picture
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import footage_of, playback_of, sequence_for
from annotator.apps.sequences.serializers import CropQuery, PictureQuery, PreviewsQuery
from annotator.formats.footage import Playback
from annotator.server.rest import FileView
from annotator.vision.crops import rectified_crops
from calibration.camera import AnyCamera

JPEG_OR_NOTHING = {(200, "image/jpeg"): OpenApiTypes.BINARY, 204: None}


def _footage_with(sequence: Sequence, frame: int, *cameras: int) -> Playback[AnyCamera]:
    footage = playback_of(sequence)
    if max(cameras) >= len(footage.cameras) or frame not in footage.instants:
        raise Http404("The sequence has no such camera or frame.")
    return footage


def _answer(content: bytes | None, content_type: str = "image/jpeg") -> HttpResponse:
    # A new calibration puts another picture at the same address, so none may be kept.
    headers = {"Cache-Control": "private, no-store"}
    return HttpResponse(status=204) if content is None else HttpResponse(content, content_type, headers=headers)


class PictureView(FileView):
    @extend_schema(parameters=[PictureQuery], responses=JPEG_OR_NOTHING)
    def get(self, request: Request, sequence_id: int, camera: int, frame: int) -> HttpResponse:
        """Read one camera's picture of a frame."""
        footage = _footage_with(sequence_for(signed_in(request), sequence_id, Action.VIEW), frame, camera)
        return _answer(pictures.jpeg(footage, camera, frame, PictureQuery.check(request.query_params).get("width")))


class PreviewsView(FileView):
    """One request for all the views of a frame, since at playback speed the requests cost more than the bytes."""

    @extend_schema(parameters=[PreviewsQuery], responses={(200, "multipart/form-data"): OpenApiTypes.BINARY})
    def get(self, request: Request, sequence_id: int, frame: int) -> HttpResponse:
        """Read small copies of several cameras' pictures."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        cameras = sorted(set(PreviewsQuery.check(request.query_params)["camera"]))
        found, unreadable = pictures.previews(sequence, _footage_with(sequence, frame, *cameras), cameras, frame)
        if len(unreadable) == len(cameras):
            raise unreadable[cameras[0]]
        boundary, parts = secrets.token_hex(16), []
        for camera, content in found.items():
            head = f'--{boundary}\r\nContent-Disposition: form-data; name="{camera}"; filename="{camera}.jpg"\r\n'
            parts += [f"{head}Content-Type: image/jpeg\r\n\r\n".encode(), content, b"\r\n"]
        body = b"".join([*parts, f"--{boundary}--\r\n".encode()])
        response = _answer(body, f"multipart/form-data; boundary={boundary}")
        if unreadable:
            response["Unreadable-Cameras"] = ",".join(map(str, unreadable))
        return response


class CropView(FileView):
    @extend_schema(parameters=[CropQuery], responses=JPEG_OR_NOTHING)
    def get(self, request: Request, sequence_id: int, camera: int, frame: int) -> HttpResponse:
        """Read a crop of whoever stands at a place."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        footage, place = _footage_with(sequence, frame, camera), CropQuery.check(request.query_params)
        picture = pictures.cheap_picture(sequence, footage, camera, frame)
        if picture is None:
            return _answer(None)
        feet = np.array([[place["x"], place["y"], place["z"]]])
        crops, usable = rectified_crops(
            footage_of(sequence).cameras[camera], picture, feet, np.array([place["height"]])
        )
        return _answer(pictures.encode(crops[0]) if usable[0] else None)


class GroundView(FileView):
    @extend_schema(responses={(200, "image/webp"): OpenApiTypes.BINARY})
    def get(self, request: Request, sequence_id: int) -> HttpResponse:
        """Read a picture of the ground from above."""
        return _answer(ground_picture(sequence_for(signed_in(request), sequence_id, Action.VIEW)), "image/webp")


class ReliefView(FileView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, sequence_id: int, key: str) -> HttpResponse:
        """Read the heights of a ground's cells."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        if not (re.fullmatch(grounds.KEY, key) and grounds.exists(sequence, key)):
            raise Http404("The sequence has no such ground.")
        headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=86400, immutable"}
        return HttpResponse(grounds.packed_heights(sequence, key), "application/octet-stream", headers=headers)
