from typing import Any

from django.http import Http404

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.registry.models import TrainedModel
from annotator.apps.registry.services import remove_model
from annotator.apps.runs import serializers as shapes
from annotator.apps.runs import services
from annotator.apps.runs.planning import RunRequest, plan_run, plan_search
from annotator.apps.runs.selectors import estimate_of, run_options, site_detector_for, site_detectors_of
from annotator.apps.runs.snap import snap_to_detections
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.server.downloads import download
from annotator.server.pools import Pool
from annotator.server.views import FileView, ProjectView, View, endpoint, file_of


class SnapView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.EDIT, body=shapes.SnapSerializer, answer=shapes.SnappedSerializer)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Fit a cuboid to the detected boxes around it."""
        cuboid, views = snap_to_detections(sequence, **form)
        return {"cuboid": cuboid, "views": views}


class RunOptionsView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.RunOptionsSerializer)
    def get(self, sequence: Sequence) -> object:
        """List what a run can use."""
        return run_options(sequence)


class RunEstimatesView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.RunSerializer, answer=shapes.EstimateSerializer)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Estimate how long a run would take."""
        plan = plan_run(sequence, RunRequest(**form))
        return estimate_of(plan, plan.seconds)


class RunsView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.RunSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Start proposing tracks."""
        return services.start_run(sequence, self.user, RunRequest(**form))


class SearchEstimatesView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.SearchSerializer, answer=shapes.EstimateSerializer)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Estimate how long finding people would take."""
        plan = plan_search(sequence, form)
        return estimate_of(plan, plan.detection.seconds)


class SearchesView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.SearchSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Start finding people, without tracking them."""
        return services.start_search(sequence, self.user, form)


class DetectorTrainingsView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.RunFramesSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Start training a site detector."""
        return services.start_detector_training(sequence, self.user, form)


class SiteDetectorsView(ProjectView):
    @endpoint(Action.VIEW, answer=shapes.SiteDetectorSerializer, many=True)
    def get(self, project: Project) -> object:
        """List a project's site detectors."""
        return site_detectors_of(project)


class SiteDetectorView(View):
    access = staticmethod(site_detector_for)

    @endpoint(Action.PROPOSE)
    def delete(self, model: TrainedModel) -> None:
        """Delete a site detector. The boxes that it found stay."""
        remove_model(model)


class SiteDetectorWeightsView(FileView):
    access = staticmethod(site_detector_for)

    @endpoint(Action.PROPOSE, responses=file_of("application/octet-stream"))
    def get(self, model: TrainedModel) -> object:
        """Download a site detector's weights."""
        if not model.weights.is_file():
            raise Http404("This model's file is gone.")
        return download(self.request, model.weights, f"site-detector-{model.number}.safetensors")


class FineTuningsView(SequenceView):
    @endpoint(Action.PROPOSE, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence) -> object:
        """Start fine-tuning the tracker on the project."""
        return services.start_fine_tuning(sequence, self.user, {})
