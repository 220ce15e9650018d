from typing import Any
from uuid import UUID

import numpy as np
from django.http import FileResponse, Http404
from rest_framework.response import Response

from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations import references, refitting, reverting, selectors, services, sites
from annotator.apps.calibrations import serializers as shapes
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.labels.selectors import revision_of
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import detection_sets_of
from annotator.apps.sequences.serializers import AnyCalibrationSerializer
from annotator.apps.sequences.services import require_same_cameras
from annotator.server import uploads
from annotator.server.views import FileView, endpoint, file_of
from calibration.errors import InputError
from calibration.readers import cameras_json
from calibration.readers.ground import GroundAnswers


class MarksView(SequenceView):
    @endpoint(Action.CALIBRATE, answer=shapes.WorksheetSerializer)
    def get(self, sequence: Sequence) -> Response:
        """Read the calibration marks."""
        return Response(selectors.worksheet_of(sequence))

    @endpoint(Action.CALIBRATE, body=shapes.WorksheetSerializer, answer=shapes.WorksheetRevisionSerializer)
    def put(self, sequence: Sequence, marks: dict[str, Any], revision: int) -> object:
        """Save the calibration marks."""
        return {"revision": services.save_marks(sequence, selectors.MARKS.validate_python(marks), revision)}


class SolutionView(SequenceView):
    @endpoint(Action.CALIBRATE, body=shapes.MarksSerializer, answer=shapes.SolvedRigSerializer)
    def post(self, sequence: Sequence, **marks: Any) -> object:
        """Solve the cameras from marks."""
        return selectors.solution_for(sequence, selectors.MARKS.validate_python(marks))


class PieceView(SequenceView):
    @uploads.takes_pieces
    @endpoint(Action.CALIBRATE, query=shapes.ReferencePieceQuery)
    def put(self, sequence: Sequence, upload: UUID, offset: int, size: int) -> Response:
        """Upload a piece of a reference file."""
        path = references.upload_path(sequence, upload)
        return uploads.acknowledged(uploads.receive(path, uploads.piece_of(self.request), offset, size))


class PlanView(SequenceView, FileView):
    @endpoint(Action.CALIBRATE, responses=file_of("image/jpeg"))
    def get(self, sequence: Sequence) -> FileResponse:
        """Read the floor plan."""
        if not (path := references.plan_path(sequence)).exists():
            raise Http404("This sequence has no floor plan.")
        return FileResponse(path.open("rb"), headers={"Cache-Control": "private, no-store"})

    @endpoint(Action.CALIBRATE, body=shapes.NewReferenceSerializer)
    def put(self, sequence: Sequence, **form: Any) -> None:
        """Use an upload as the floor plan."""
        references.replace(sequence, "plan", **form)


class CloudView(SequenceView):
    @endpoint(Action.CALIBRATE, answer=shapes.PointCloudSerializer)
    def get(self, sequence: Sequence) -> Response:
        """Read the point cloud."""
        if not (path := references.cloud_path(sequence)).exists():
            raise Http404("This sequence has no point cloud.")
        return Response({"points": np.load(path).round(5).tolist()})

    @endpoint(Action.CALIBRATE, body=shapes.NewReferenceSerializer)
    def put(self, sequence: Sequence, **form: Any) -> None:
        """Use an upload as the point cloud."""
        references.replace(sequence, "cloud", **form)


class BoardView(SequenceView):
    @endpoint(Action.CALIBRATE, body=shapes.BoardVideoSerializer, answer=shapes.BoardResultSerializer)
    def post(self, sequence: Sequence, upload: UUID, name: str, camera: str, **board: Any) -> object:
        """Measure a lens from a checkerboard video."""
        with uploads.taken(references.upload_path(sequence, upload), name) as path:
            for each in selectors.cameras_of(sequence):
                if each.name == camera:
                    return references.measure_lens(each, path, **board)
            raise InputError(f"there is no camera {camera[:100]}")


class SlideView(SequenceView):
    @endpoint(Action.CALIBRATE, body=AnyCalibrationSerializer, answer=shapes.SlideSerializer)
    def post(self, sequence: Sequence, cameras: list[dict[str, Any]]) -> object:
        """Measure how far the labels would slide under other cameras."""
        rig = cameras_json.from_records(cameras)
        require_same_cameras(sequence, rig)
        return refitting.slide(sequence, rig)


class RefitView(SequenceView):
    @endpoint(Action.CALIBRATE, answer=shapes.RefitStateSerializer)
    def get(self, sequence: Sequence) -> object:
        """Ask which labels need a refit."""
        last = reverting.last_refit(sequence)
        return {
            "slide": refitting.slide(sequence),
            "last": last,
            "undoable": reverting.undoable_operations(sequence, self.user, last),
            "revision": revision_of(sequence),
        }

    @endpoint(Action.CALIBRATE, body=shapes.RefitSerializer)
    def post(self, sequence: Sequence, id: UUID, calibration: int) -> None:
        """Refit the labels to a calibration."""
        refitting.refit(sequence, self.user, id, calibration)


class UndoRefitView(SequenceView):
    @endpoint(Action.CALIBRATE, body=shapes.UndoRefitSerializer)
    def post(self, sequence: Sequence, refit: UUID, base: int | None = None) -> None:
        """Take a refit back: the labels, the region and the ground, but for what has been edited since."""
        reverting.undo_refit(sequence, self.user, refit, base)


class GoingBackView(SequenceView):
    @endpoint(Action.CALIBRATE, query=shapes.EarlierVersionSerializer, answer=shapes.SlideSerializer)
    def get(self, sequence: Sequence, version: int) -> object:
        """Ask what going back to a version would do to the labels."""
        return reverting.slide_back(sequence, version)

    @endpoint(Action.CALIBRATE, body=shapes.GoingBackSerializer)
    def post(self, sequence: Sequence, id: UUID, **form: Any) -> None:
        """Go back to a version: its cameras, clocks, ground, region and ignored areas, and the labels as they were."""
        reverting.go_back(sequence, self.user, id, **form)


class RefinementView(SequenceView):
    @endpoint(Action.CALIBRATE, answer=shapes.RefinementStateSerializer)
    def get(self, sequence: Sequence) -> object:
        """Read the newest refinement."""
        boxes = detection_sets_of(sequence).first()
        return {"boxes": boxes and boxes.name, "refinement": selectors.refinement_of(sequence)}

    @endpoint(Action.CALIBRATE, body=shapes.RefiningSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, keep_clock: str | None = None) -> object:
        """Start refining the cameras from the people."""
        return services.start_refining(sequence, self.user, keep_clock)


class SiteView(SequenceView):
    @endpoint(Action.CALIBRATE, answer=shapes.SiteSerializer)
    def get(self, sequence: Sequence) -> Response:
        """Read the ground, the labelled region and the ignored areas."""
        return Response(sites.site_of(sequence))

    @endpoint(Action.CALIBRATE, body=shapes.NewSiteSerializer)
    def put(self, sequence: Sequence, **form: Any) -> None:
        """Save the ground, the region and the ignored areas, as the next calibration."""
        sites.save_site(sequence, **form)


class GroundTrialView(SequenceView):
    @endpoint(Action.CALIBRATE, body=shapes.GroundFileSerializer, answer=shapes.TriedGroundSerializer)
    def post(self, sequence: Sequence, upload: UUID | None = None, name: str = "", **answers: Any) -> object:
        """Make a ground from a mesh or a level, without applying it."""
        if not upload:
            return sites.try_ground(sequence, None, GroundAnswers(**answers))
        with uploads.taken(references.upload_path(sequence, upload), name, keep=True) as path:
            return sites.try_ground(sequence, path, GroundAnswers(**answers))


class GroundSlideView(SequenceView):
    @endpoint(Action.CALIBRATE, body=shapes.GroundKeySerializer, answer=shapes.SlideSerializer)
    def post(self, sequence: Sequence, ground: str) -> object:
        """Measure how far a refit would move the labels onto another ground."""
        return refitting.slide(sequence, ground=sites.known_ground(sequence, ground))
