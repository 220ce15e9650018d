from django.http import Http404
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.jobs import selectors, services
from annotator.apps.jobs.kinds import KINDS
from annotator.apps.jobs.models import Job, JobState
from annotator.apps.sequences.selectors import sequence_for, sequences_of
from annotator.server.downloads import download
from annotator.server.rest import FileView, Shape


class JobSerializer(Shape):
    id = serializers.IntegerField()
    sequence = serializers.IntegerField(source="sequence_id")
    kind = serializers.ChoiceField(list(KINDS))
    subject = serializers.SerializerMethodField(help_text="What it works on, in words, where its kind does not say.")
    release = serializers.SerializerMethodField(help_text="The release that it was asked to export.")
    state = serializers.ChoiceField(JobState.values)
    progress = serializers.FloatField()
    stage = serializers.CharField()
    message = serializers.CharField()
    author = serializers.CharField(source="author.username")
    created = serializers.DateTimeField()
    download = serializers.SerializerMethodField()

    def get_subject(self, job: Job) -> str:
        return selectors.subject_of(job).title

    def get_release(self, job: Job) -> int | None:
        release: int | None = job.arguments.get("release")
        return release

    def get_download(self, job: Job) -> str | None:
        return f"/api/jobs/{job.pk}/download/" if selectors.file_of(job) else None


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
