from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.jobs import selectors, services
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.sequences.selectors import sequence_for, sequences_of
from annotator.server.downloads import download
from annotator.server.rest import FileView


class JobsView(APIView):
    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, sequence_id: int) -> Response:
        """List a sequence's newest jobs."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        return Response(JobSerializer(selectors.recent_jobs([sequence]), many=True).data)


class AllJobsView(APIView):
    @extend_schema(responses=JobSerializer(many=True), operation_id="jobs_list")
    def get(self, request: Request) -> Response:
        """List the newest jobs of your projects."""
        return Response(JobSerializer(selectors.recent_jobs(sequences_of(signed_in(request))), many=True).data)


class JobView(APIView):
    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, job_id: int) -> Response:
        """Read a job's progress."""
        return Response(JobSerializer(selectors.job_for(signed_in(request), job_id)).data)


class CancelView(APIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        """Cancel a job."""
        job = selectors.job_for(signed_in(request), job_id, as_its_starter=True)
        services.cancel(job)
        return Response(JobSerializer(job).data)


class DownloadView(FileView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, job_id: int) -> HttpResponseBase:
        """Download a finished export."""
        job = selectors.job_for(signed_in(request), job_id, as_its_starter=True)
        if not ((path := selectors.file_of(job)) and path.is_file()):
            raise Http404("This job has no file.")
        return download(request, path)
