"""The routes that solve cameras, and refit the labels to them."""

from uuid import UUID

import numpy as np
from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations import references, refitting, reverting, selectors, serializers, services
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.labels.selectors import revision_of
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import detection_sets_of, sequence_for
from annotator.apps.sequences.serializers import AnyCalibrationSerializer
from annotator.apps.sequences.services import require_same_cameras
from annotator.server import uploads
from annotator.server.rest import FileView
from calibration.errors import InputError
from calibration.readers import cameras_json


def _sequence(request: Request, sequence_id: int) -> Sequence:
    return sequence_for(signed_in(request), sequence_id, Action.CALIBRATE)


class MarksView(APIView):
    @extend_schema(responses=serializers.WorksheetSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read the calibration marks."""
        return Response(selectors.worksheet_of(_sequence(request, sequence_id)))

    @extend_schema(request=serializers.WorksheetSerializer, responses=serializers.WorksheetRevisionSerializer)
    def put(self, request: Request, sequence_id: int) -> Response:
        """Save the calibration marks."""
        sequence, sheet = _sequence(request, sequence_id), serializers.WorksheetSerializer.check(request.data)
        marks = selectors.MARKS.validate_python(sheet["marks"])
        return Response({"revision": services.save_marks(sequence, marks, sheet["revision"])})


class SolutionView(APIView):
    @extend_schema(request=serializers.MarksSerializer, responses=serializers.SolvedRigSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Solve the cameras from marks."""
        sequence = _sequence(request, sequence_id)
        marks = selectors.MARKS.validate_python(serializers.MarksSerializer.check(request.data))
        return Response(serializers.SolvedRigSerializer(selectors.solution_for(sequence, marks)).data)


class PieceView(APIView):
    @uploads.takes_pieces(serializers.ReferencePieceQuery, {204: None})
    def put(self, request: Request, sequence_id: int, upload: UUID) -> Response:
        """Upload a piece of a reference file."""
        sequence, query = _sequence(request, sequence_id), serializers.ReferencePieceQuery.check(request.query_params)
        received = uploads.receive(references.upload_path(sequence, upload), uploads.piece_of(request), **query)
        return Response(status=204, headers={uploads.OFFSET: str(received)})


class PlanView(FileView):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, sequence_id: int) -> FileResponse:
        """Read the floor plan."""
        if not (path := references.plan_path(_sequence(request, sequence_id))).exists():
            raise Http404("This sequence has no floor plan.")
        return FileResponse(path.open("rb"), headers={"Cache-Control": "private, no-store"})

    @extend_schema(request=serializers.NewReferenceSerializer, responses={204: None})
    def put(self, request: Request, sequence_id: int) -> Response:
        """Use an upload as the floor plan."""
        sequence, form = _sequence(request, sequence_id), serializers.NewReferenceSerializer.check(request.data)
        references.replace(sequence, "plan", **form)
        return Response(status=204)


class CloudView(APIView):
    @extend_schema(responses=serializers.PointCloudSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read the point cloud."""
        if not (path := references.cloud_path(_sequence(request, sequence_id))).exists():
            raise Http404("This sequence has no point cloud.")
        return Response({"points": np.load(path).round(5).tolist()})

    @extend_schema(request=serializers.NewReferenceSerializer, responses={204: None})
    def put(self, request: Request, sequence_id: int) -> Response:
        """Use an upload as the point cloud."""
        sequence, form = _sequence(request, sequence_id), serializers.NewReferenceSerializer.check(request.data)
        references.replace(sequence, "cloud", **form)
        return Response(status=204)


class BoardView(APIView):
    @extend_schema(request=serializers.BoardVideoSerializer, responses=serializers.BoardResultSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Measure a lens from a checkerboard video."""
        sequence, form = _sequence(request, sequence_id), serializers.BoardVideoSerializer.check(request.data)
        with uploads.taken(references.upload_path(sequence, form["upload"]), form["name"]) as path:
            camera = next((each for each in selectors.cameras_of(sequence) if each.name == form["camera"]), None)
            if camera is None:
                raise InputError(f"there is no camera {form['camera'][:100]}")
            return Response(references.measure_lens(camera, path, form["squares"], form["model"]))


class SlideView(APIView):
    @extend_schema(request=AnyCalibrationSerializer, responses=serializers.SlideSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Measure how far the labels would slide under other cameras."""
        sequence = _sequence(request, sequence_id)
        cameras = cameras_json.from_records(AnyCalibrationSerializer.check(request.data)["cameras"])
        require_same_cameras(sequence, cameras)
        return Response(serializers.SlideSerializer(refitting.slide(sequence, cameras)).data)


class RefitView(APIView):
    @extend_schema(responses=serializers.RefitStateSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Ask which labels need a refit."""
        sequence = _sequence(request, sequence_id)
        last = reverting.last_refit(sequence)
        state = {
            "slide": refitting.slide(sequence),
            "last": last,
            "undoable": reverting.undoable_operations(sequence, signed_in(request), last),
            "revision": revision_of(sequence),
        }
        return Response(serializers.RefitStateSerializer(state).data)

    @extend_schema(request=serializers.RefitSerializer, responses={204: None})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Refit the labels to a calibration."""
        sequence, form = _sequence(request, sequence_id), serializers.RefitSerializer.check(request.data)
        refitting.refit(sequence, signed_in(request), form["id"], form["calibration"])
        return Response(status=204)


class UndoRefitView(APIView):
    @extend_schema(request=serializers.UndoRefitSerializer, responses={204: None})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Take a refit back: the labels, the region and the ground, but for what has been edited since."""
        sequence, form = _sequence(request, sequence_id), serializers.UndoRefitSerializer.check(request.data)
        reverting.undo_refit(sequence, signed_in(request), form["refit"], form.get("base"))
        return Response(status=204)


class GoingBackView(APIView):
    @extend_schema(parameters=[serializers.EarlierVersionSerializer], responses=serializers.SlideSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Ask what going back to a version would do to the labels."""
        sequence = _sequence(request, sequence_id)
        version = serializers.EarlierVersionSerializer.check(request.query_params)["version"]
        return Response(serializers.SlideSerializer(reverting.slide_back(sequence, version)).data)

    @extend_schema(request=serializers.GoingBackSerializer, responses={204: None})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Go back to a version: its cameras, clocks, ground, region and ignored areas, and the labels as they were."""
        sequence, form = _sequence(request, sequence_id), serializers.GoingBackSerializer.check(request.data)
        author, base = signed_in(request), form.get("base")
        reverting.go_back(sequence, author, form["id"], form["version"], base=base, labels=form["labels"])
        return Response(status=204)


class RefinementView(APIView):
    @extend_schema(responses=serializers.RefinementStateSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read the newest refinement."""
        sequence = _sequence(request, sequence_id)
        boxes = detection_sets_of(sequence).first()
        state = {"boxes": boxes and boxes.name, "refinement": selectors.refinement_of(sequence)}
        return Response(serializers.RefinementStateSerializer(state).data)

    @extend_schema(request=serializers.RefiningSerializer, responses={202: JobSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Start refining the cameras from the people."""
        sequence, form = _sequence(request, sequence_id), serializers.RefiningSerializer.check(request.data)
        job = services.start_refining(sequence, signed_in(request), **form)
        return Response(JobSerializer(job).data, status=202)
