"""Planning, freezing and reading releases."""

from collections.abc import Iterable
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.releases import checks, planning, selectors, serializers, services
from annotator.apps.releases.frozen.contents import PartEntry
from annotator.apps.releases.frozen.scoring import classes_in
from annotator.apps.releases.splits import ReleasePlan
from annotator.apps.sequences.selectors import sequence_for
from annotator.server.bulk import one_moment
from annotator.server.rest import FileView
from annotator.vision.metrics.classes import scorable_classes


def _planned(request: Request, project_id: int) -> planning.PlannedRelease:
    project = project_for(signed_in(request), project_id, Action.EXPORT)
    return planning.PlannedRelease(project, ReleasePlan(**serializers.ReleasePlanSerializer.check(request.data)))


def _with_ids(parts: Iterable[PartEntry], sequences: list[int]) -> list[dict[str, Any]]:
    return [part.model_dump() | {"sequence": sequences[part.sequence]} for part in parts]


class OverviewView(APIView):
    @extend_schema(responses=serializers.WorkOverviewSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """How the work stands along a sequence, in up to 300 steps."""
        return Response(planning.overview(sequence_for(signed_in(request), sequence_id, Action.VIEW)))


class CountsView(APIView):
    @extend_schema(request=serializers.ReleasePlanSerializer, responses=serializers.PlanCountsSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Count what a plan would freeze."""
        planned = _planned(request, project_id)
        shared, ids = planned.shared_people(), [standing.sequence.pk for standing in planned.standings]
        counts: dict[str, object] = {"parts": _with_ids(planned.parts, ids), "problem": planned.problem}
        counts |= {"shared_count": len(shared), "shared": shared[: planning.MOST_LISTED]}
        return Response(serializers.PlanCountsSerializer(counts).data)


class CheckView(APIView):
    @extend_schema(request=serializers.ReleasePlanSerializer, responses=serializers.FindingsSerializer(many=True))
    def post(self, request: Request, project_id: int) -> Response:
        """List what would make a plan's benchmark wrong."""
        with one_moment():
            groups = checks.check(planned := _planned(request, project_id))
            version = {"version": checks.version_checked(planned, groups)}
        return Response(serializers.FindingsSerializer([vars(each) | version for each in groups], many=True).data)


class ReleasesView(APIView):
    @extend_schema(responses=serializers.ReleaseSerializer(many=True), operation_id="releases_list")
    def get(self, request: Request, project_id: int) -> Response:
        """A project's releases, newest first."""
        releases = selectors.releases_of(project_for(signed_in(request), project_id, Action.VIEW))
        return Response(serializers.ReleaseSerializer(releases, many=True).data)

    @extend_schema(request=serializers.FreezeSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Start freezing a release."""
        author = signed_in(request)
        project, form = project_for(author, project_id, Action.EXPORT), serializers.FreezeSerializer.check(request.data)
        job = jobs.start(*services.freeze_job(project, author, form.pop("name"), ReleasePlan(**form)))
        return Response(JobSerializer(job).data, status=202)


class ReleaseView(APIView):
    @extend_schema(responses=serializers.ReleaseDetailSerializer)
    def get(self, request: Request, release_id: int) -> Response:
        """What a release holds."""
        release = selectors.release_for(signed_in(request), release_id, Action.VIEW)
        contents = selectors.snapshot_of(release).contents
        ids = [member.sequence_id for member in selectors.members_of(release)]
        sequences = [dict(sequence) | {"id": each} for sequence, each in zip(contents.sequences, ids, strict=True)]
        detail = dict(contents) | {"release": release, "sequences": sequences, "parts": _with_ids(contents.parts, ids)}
        detail["scorable_classes"] = scorable_classes(classes_in(contents.sequences), contents.is_person)
        return Response(serializers.ReleaseDetailSerializer(detail).data)


class StatisticsView(APIView):
    @extend_schema(responses=serializers.ReleaseStatisticsSerializer)
    def get(self, request: Request, release_id: int) -> Response:
        """A release's statistics, withheld splits included."""
        release = selectors.release_for(signed_in(request), release_id, Action.VIEW)
        return Response(serializers.ReleaseStatisticsSerializer(selectors.statistics(release)).data)


class ChartView(FileView):
    @extend_schema(responses={(200, "image/svg+xml"): OpenApiTypes.BINARY})
    def get(self, request: Request, release_id: int, chart: str) -> HttpResponse:
        """A chart: track-lengths, people-per-frame-N or fields-of-view-N, with the sequences numbered from 1."""
        from annotator.apps.releases.frozen.charts import charts_of

        release = selectors.release_for(signed_in(request), release_id, Action.VIEW)
        charts = charts_of(selectors.statistics(release), [split["name"] for split in release.splits])
        if f"{chart}.svg" not in charts:
            raise Http404("The release has no such chart.")
        return HttpResponse(charts[f"{chart}.svg"](), content_type="image/svg+xml")


class DifferenceView(APIView):
    @extend_schema(responses=serializers.ReleaseDifferenceSerializer)
    def get(self, request: Request, release_id: int, earlier_id: int) -> Response:
        """What has changed since another of the project's releases."""
        release = selectors.release_for(signed_in(request), release_id, Action.VIEW)
        earlier = get_object_or_404(selectors.releases_of(release.project), pk=earlier_id)
        return Response(serializers.ReleaseDifferenceSerializer(selectors.changes(earlier, release)).data)
