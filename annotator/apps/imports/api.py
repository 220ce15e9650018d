"""The routes of an import, and of a stored sequence's setup. Unlike the editor's, they need no calibration."""

from typing import Any

import numpy as np
from django.http import Http404, HttpResponse
from rest_framework.response import Response

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.imports import files, roots, services
from annotator.apps.imports import serializers as shapes
from annotator.apps.imports.indexes import reel_of
from annotator.apps.imports.inspection import inspect, preview
from annotator.apps.imports.models import Import
from annotator.apps.imports.selectors import import_for, imports_of
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.pictures import encode
from annotator.apps.sequences.selectors import newest_calibration, playback_of, reference_camera
from annotator.apps.sequences.serializers import AnyCalibrationSerializer
from annotator.apps.sequences.services import set_offsets
from annotator.formats.footage import Reel
from annotator.formats.scene import Scene, nearest
from annotator.formats.sound import offsets_by_sound
from annotator.server import uploads
from annotator.server.views import FileView, ProjectView, View, endpoint, file_of


class ImportView(View):
    access = staticmethod(import_for)


class ImportsView(ProjectView):
    @endpoint(Action.IMPORT, answer=shapes.ImportSerializer, many=True)
    def get(self, project: Project) -> object:
        """List the unfinished imports."""
        return imports_of(project)

    @endpoint(Action.IMPORT, body=shapes.BeginningSerializer, answer=shapes.ImportSerializer, status=201)
    def post(self, project: Project, server_folder: str | None = None, sequence: int | None = None) -> object:
        """Begin an import."""
        return services.begin(project, self.user, server_folder, sequence)


class FoldersView(ProjectView):
    @endpoint(Action.IMPORT, query=shapes.FolderQuery, answer=shapes.FoldersSerializer)
    def get(self, project: Project, path: str = "") -> object:
        """List the server's folders that may be imported."""
        folder = roots.allowed_folder(path) if path else None
        above = folder.parent if folder and roots.may_read(folder.parent) else None
        return {"above": above, "folders": roots.folders_in(folder)}


class ImportDetailView(ImportView):
    @endpoint(Action.IMPORT, answer=shapes.ImportSerializer)
    def get(self, draft: Import) -> object:
        """Read an import."""
        return draft

    @endpoint(Action.IMPORT, body=shapes.UploadingSerializer, answer=shapes.ImportSerializer)
    def put(self, draft: Import, uploading: bool) -> object:
        """Say whether an import's files are still being uploaded."""
        services.set_uploading(draft, uploading)
        return draft

    @endpoint(Action.IMPORT)
    def delete(self, draft: Import) -> None:
        """Discard an import."""
        services.discard(draft)


class FilesView(ImportView):
    @endpoint(Action.IMPORT, answer=shapes.UploadSerializer, many=True)
    def get(self, draft: Import) -> object:
        """List the files received so far."""
        with services.working_on(draft):
            return files.received_files(draft)

    @uploads.takes_pieces
    @endpoint(Action.IMPORT, query=shapes.PieceQuery, answer=shapes.ReceivedSerializer)
    def put(self, draft: Import, offset: int, **upload: Any) -> Response:
        """Upload a piece of a file."""
        piece = uploads.piece_of(self.request)
        with services.working_on(draft):
            received = files.receive(draft, files.Upload(**upload), offset, piece)
        return Response({"received": received}, headers={uploads.OFFSET: str(received)})


class InspectionView(ImportView):
    @endpoint(Action.IMPORT, body=shapes.AnswersSerializer, answer=shapes.InspectionSerializer)
    def post(self, draft: Import, **answers: Any) -> object:
        """Inspect an import's files."""
        return inspect(draft, answers)


def _moment(
    reel: Reel | None, time: float, step: int, width: int | None = None, fps: float | None = None
) -> HttpResponse:
    """The picture nearest to `time` on its recording's own clock, or `step` pictures on. The headers say which."""
    if reel is None:
        raise Http404("There is no such recording.")
    recording = reel.recording.at_rate(fps) if fps else reel.recording
    row = int(np.clip(nearest(recording.times, np.array([time]), np.inf)[0] + step, 0, len(recording.times) - 1))
    headers = {
        "Picture-Number": str(recording.numbers[row]),
        "Picture-Time": str(recording.times[row]),
        "Cache-Control": "private, no-store",
    }
    return HttpResponse(encode(reel.read(row, width)), "image/jpeg", headers=headers)


class MomentView(ImportView, FileView):
    @endpoint(Action.IMPORT, query=shapes.MomentQuery, responses=file_of("image/jpeg"))
    def get(self, draft: Import, recording: str, **query: Any) -> HttpResponse:
        """Read an uploaded recording's picture nearest to a time."""
        return _moment(reel_of(draft, recording), **query)


class SoundView(ImportView):
    @endpoint(Action.IMPORT, body=shapes.AnswersSerializer, answer=shapes.OffsetsSerializer)
    def post(self, draft: Import, **answers: Any) -> object:
        """Estimate an import's clock offsets from the sound."""
        with services.working_on(draft):
            views = services.assemble(draft, services.look_at(draft), answers).views
            return {"offsets": offsets_by_sound(views.recorded)}


class FinishView(ImportView):
    @endpoint(Action.IMPORT, body=shapes.FinishingSerializer, answer=shapes.FinishedSerializer, status=201)
    def post(self, draft: Import, name: str, answers: dict[str, Any], base: int | None = None) -> object:
        """Finish an import."""
        return {"sequence": services.finish(draft, self.user, name, answers, base).pk}


def _views(sequence: Sequence) -> Scene:
    playback = playback_of(sequence)
    return Scene([*playback.cameras], [*playback.recordings], sequence.fps, sequence.region)


class SetupView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.SetupSerializer)
    def get(self, sequence: Sequence) -> object:
        """Read a sequence's views and clocks."""
        # The version is read first: one that is older than the clocks can only make a needless conflict.
        version, views = newest_calibration(sequence).version, preview(_views(sequence))
        return {"version": version, "sequence": sequence, "preview": views, "reference": reference_camera(sequence)}


class SequenceMomentView(SequenceView, FileView):
    @endpoint(Action.VIEW, query=shapes.MomentQuery, responses=file_of("image/jpeg"))
    def get(self, sequence: Sequence, recording: str, **query: Any) -> HttpResponse:
        """Read a recording's picture nearest to a time."""
        playback = playback_of(sequence)
        reels = {camera.name: reel for camera, reel in zip(playback.cameras, playback.reels, strict=True)}
        return _moment(reels.get(recording), **query)


class SequenceSoundView(SequenceView):
    @endpoint(Action.CALIBRATE, answer=shapes.OffsetsSerializer)
    def post(self, sequence: Sequence) -> object:
        """Estimate the clocks' offsets from the sound."""
        return {"offsets": offsets_by_sound(_views(sequence).recorded)}


class OffsetsView(SequenceView):
    @endpoint(Action.CALIBRATE, body=shapes.NewOffsetsSerializer, answer=AnyCalibrationSerializer, status=201)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Store the clocks' offsets as the next calibration."""
        return set_offsets(sequence, **form)
