import re
import secrets
from typing import Any

import numpy as np
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.response import Response

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.sequences import grounds, pictures, selectors, services
from annotator.apps.sequences import serializers as shapes
from annotator.apps.sequences.ground import ground_bounds, ground_picture
from annotator.apps.sequences.models import DetectionSet, Sequence
from annotator.formats.datasets.layout import plain
from annotator.formats.footage import Playback
from annotator.server.pools import Pool
from annotator.server.views import FileView, View, endpoint, file_of
from annotator.vision.crops import is_wide, rectified_crops, wide_crop
from calibration.camera import AnyCamera
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.readers import cameras_json

_JPEG_OR_NOTHING = file_of("image/jpeg") | {204: None}
_MOST_PICTURES = 512


class SequenceView(View):
    access = staticmethod(selectors.sequence_for)


class SequencesView(View):
    @endpoint(answer=shapes.SequenceSerializer, many=True, operation_id="sequences_list")
    def get(self) -> object:
        """List the sequences of all your projects."""
        return selectors.sequences_of(self.user)


class SequenceDetailView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.SequenceDetailSerializer)
    def get(self, sequence: Sequence) -> Response:
        """Read a sequence, with its cameras and frames."""
        calibration = selectors.current_calibration(sequence)
        footage, region = selectors.footage_of(sequence, calibration), calibration.region
        return Response(
            {
                **shapes.SequenceSerializer(sequence).data,
                "can": require(self.user, sequence.project_id, Action.VIEW).can,
                "region": region and region.bounds,
                "region_polygon": region and region.corners,
                "terrain": grounds.described(sequence, calibration.ground, calibration.ground_name),
                "calibration": shapes.AnyCalibrationSerializer(calibration).data,
                "frames": {"numbers": footage.instants.frame.tolist(), "times": footage.instants.time.tolist()},
                "ground": ground_bounds(sequence).bounds,
                "has_pictures": any(footage.recordings),
            }
        )


class CalibrationsView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.VersionSerializer, many=True)
    def get(self, sequence: Sequence) -> object:
        """List every version of the calibration."""
        return sequence.calibrations.order_by("version")

    @endpoint(
        Action.CALIBRATE, body=shapes.NewCalibrationSerializer, answer=shapes.AnyCalibrationSerializer, status=201
    )
    def post(self, sequence: Sequence, cameras: list[dict[str, Any]], base: int | None = None) -> object:
        """Store cameras as the next calibration."""
        return services.add_calibration(sequence, cameras_json.from_records(cameras), base=base)


def _footage_with(sequence: Sequence, frame: int, *cameras: int) -> Playback[AnyCamera]:
    footage = selectors.playback_of(sequence)
    if max(cameras) >= len(footage.cameras) or frame not in footage.instants:
        raise Http404("The sequence has no such camera or frame.")
    return footage


def _answer(content: bytes | None, content_type: str = "image/jpeg") -> HttpResponse:
    # A new calibration puts another picture at the same address, so none may be kept.
    headers = {"Cache-Control": "private, no-store"}
    return HttpResponse(status=204) if content is None else HttpResponse(content, content_type, headers=headers)


class PictureView(SequenceView, FileView):
    pool = Pool.WEB

    @endpoint(Action.VIEW, query=shapes.PictureQuery, responses=_JPEG_OR_NOTHING)
    def get(self, sequence: Sequence, camera: int, frame: int, width: int | None = None) -> HttpResponse:
        """Read one camera's picture of a frame."""
        return _answer(pictures.jpeg(_footage_with(sequence, frame, camera), camera, frame, width))


class PreviewsView(SequenceView, FileView):
    """One request for all the views of a frame, since at playback speed the requests cost more than the bytes."""

    pool = Pool.WEB

    @endpoint(Action.VIEW, query=shapes.PreviewsQuery, responses=file_of("multipart/form-data"))
    def get(self, sequence: Sequence, frame: int, camera: list[int]) -> HttpResponse:
        """Read small copies of several cameras' pictures."""
        cameras = sorted(set(camera))
        found, unreadable = pictures.previews(sequence, _footage_with(sequence, frame, *cameras), cameras, frame)
        if len(unreadable) == len(cameras):
            raise unreadable[cameras[0]]
        boundary, parts = secrets.token_hex(16), []
        for index, content in found.items():
            head = f'--{boundary}\r\nContent-Disposition: form-data; name="{index}"; filename="{index}.jpg"\r\n'
            parts += [f"{head}Content-Type: image/jpeg\r\n\r\n".encode(), content, b"\r\n"]
        body = b"".join([*parts, f"--{boundary}--\r\n".encode()])
        response = _answer(body, f"multipart/form-data; boundary={boundary}")
        if unreadable:
            response["Unreadable-Cameras"] = ",".join(map(str, unreadable))
        return response


class ChunksView(SequenceView, FileView):
    pool = Pool.WEB

    @endpoint(Action.VIEW, query=shapes.ChunksQuery, responses=file_of("application/octet-stream"))
    def get(self, sequence: Sequence, frame: int, camera: list[int], also: list[int]) -> HttpResponse:
        """Read the small copies of several cameras and frames, as VP9 packets."""
        if len(camera) * (1 + len(also)) > _MOST_PICTURES:
            raise InputError(f"ask for at most {_MOST_PICTURES} pictures at a time")
        footage = _footage_with(sequence, frame, *camera)
        if not all(each in footage.instants for each in also):
            raise Http404("The sequence has no such frame.")
        return _answer(pictures.packets(sequence, footage, camera, [frame, *also]), "application/octet-stream")


class CropView(SequenceView, FileView):
    pool = Pool.WEB

    @endpoint(Action.VIEW, query=shapes.CropQuery, responses=_JPEG_OR_NOTHING)
    def get(self, sequence: Sequence, camera: int, frame: int, height: float, **place: float) -> HttpResponse:
        """Read a crop of what stands at a place. With a length or a width that no person has, it is a wide one."""
        picture = pictures.cheap_picture(sequence, _footage_with(sequence, frame, camera), camera, frame)
        if picture is None:
            return _answer(None)
        cameras, feet = selectors.footage_of(sequence).cameras, np.array([[place["x"], place["y"], place["z"]]])
        if is_wide(size := np.array([place["length"], place["width"], height])):
            crop = wide_crop(cameras[camera], picture, Cuboids(feet, size[None], np.array([place["yaw"]])))
            return _answer(None if crop is None else pictures.encode(crop))
        crops, usable = rectified_crops(cameras[camera], picture, feet, np.array([height]))
        return _answer(pictures.encode(crops[0]) if usable[0] else None)


class GroundView(SequenceView, FileView):
    @endpoint(Action.VIEW, responses=file_of("image/webp"))
    def get(self, sequence: Sequence) -> HttpResponse:
        """Read a picture of the ground from above."""
        return _answer(ground_picture(sequence), "image/webp")


class ReliefView(SequenceView, FileView):
    @endpoint(Action.VIEW, responses=file_of("application/octet-stream"))
    def get(self, sequence: Sequence, key: str) -> HttpResponse:
        """Read the heights of a ground's cells."""
        if not (re.fullmatch(grounds.KEY, key) and grounds.exists(sequence, key)):
            raise Http404("The sequence has no such ground.")
        headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=86400, immutable"}
        return HttpResponse(grounds.packed_heights(sequence, key), "application/octet-stream", headers=headers)


def _set_of(sequence: Sequence, key: int) -> DetectionSet:
    return get_object_or_404(selectors.detection_sets_of(sequence), pk=key)


class DetectionsView(SequenceView):
    pool = Pool.WEB

    @endpoint(Action.VIEW, query=shapes.DetectionsQuery, answer=shapes.DetectionsSerializer)
    def get(self, sequence: Sequence, first: int, last: int, detection_set: int | None = None) -> Response:
        """Read the 2D boxes of a range of frames."""
        sets = list(selectors.detection_sets_of(sequence))
        sources = sets if detection_set is None else [_set_of(sequence, detection_set)]
        # Not through the serializer, which would visit each number of a crowd's thousands of boxes.
        frames = [
            {
                "frame": each.frame,
                "detection_set": each.source.pk,
                "boxes": np.column_stack([each.boxes.camera, each.boxes.box.round(2), each.boxes.score]).tolist(),
                "labels": each.boxes.class_name.tolist(),
            }
            for each in selectors.boxes_by_frame(sequence, sources, first, last)
        ]
        return Response({"sets": shapes.StoredSetSerializer(sets, many=True).data, "frames": frames})


class DetectionSetsView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.StoredSetSerializer, many=True)
    def get(self, sequence: Sequence) -> object:
        """List the sets of 2D boxes."""
        return selectors.detection_sets_of(sequence)


class DetectionsCsvView(SequenceView, FileView):
    @endpoint(Action.EXPORT, responses=file_of("text/csv"))
    def get(self, sequence: Sequence, detection_set: int) -> StreamingHttpResponse:
        """Download a set of 2D boxes as CSV."""
        source = _set_of(sequence, detection_set)
        name = "-".join(filter(None, [plain(sequence.name), plain(source.name), "boxes.csv"]))
        headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "private, no-store"}
        return StreamingHttpResponse(selectors.boxes_as_csv(source), "text/csv; charset=utf-8", headers=headers)
