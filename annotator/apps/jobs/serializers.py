from rest_framework import serializers

from annotator.apps.jobs import selectors
from annotator.apps.jobs.kinds import KINDS
from annotator.apps.jobs.models import Job, JobState
from annotator.server.rest import Shape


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
