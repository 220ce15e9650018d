from typing import Any

from annotator.apps.accounts.roles import Action
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.runs import serializers as shapes
from annotator.apps.runs import services
from annotator.apps.runs.planning import RunRequest, plan_run
from annotator.apps.runs.selectors import run_options
from annotator.apps.runs.snap import snap_to_detections
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.server.views import endpoint


class SnapView(SequenceView):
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
        return {
            "instants": len(plan.instants),
            "pictures_to_detect": len(plan.detection.pictures),
            "seconds": plan.seconds,
        }


class RunsView(SequenceView):
    @endpoint(Action.PROPOSE, body=shapes.RunSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Start proposing tracks."""
        return services.start_run(sequence, self.user, RunRequest(**form))


class FineTuningsView(SequenceView):
    @endpoint(Action.PROPOSE, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence) -> object:
        """Start fine-tuning the tracker on the project."""
        return services.start_fine_tuning(sequence, self.user, {})
