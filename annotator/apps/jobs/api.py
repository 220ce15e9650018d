from django.http import Http404

from annotator.apps.accounts.roles import Action
from annotator.apps.jobs import selectors, services
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import sequences_of
from annotator.server.downloads import download
from annotator.server.pools import Pool
from annotator.server.views import FileView, View, endpoint, file_of


class JobsView(SequenceView):
    pool = Pool.WEB

    @endpoint(Action.VIEW, answer=JobSerializer, many=True)
    def get(self, sequence: Sequence) -> object:
        """List a sequence's newest jobs."""
        return selectors.recent_jobs([sequence])


class AllJobsView(View):
    pool = Pool.WEB

    @endpoint(answer=JobSerializer, many=True, operation_id="jobs_list")
    def get(self) -> object:
        """List the newest jobs of your projects."""
        return selectors.recent_jobs(sequences_of(self.user))


class JobView(View):
    pool = Pool.WEB

    @endpoint(answer=JobSerializer)
    def get(self, job_id: int) -> object:
        """Read a job's progress."""
        return selectors.job_for(self.user, job_id)


class CancelView(View):
    pool = Pool.WEB

    @endpoint(answer=JobSerializer)
    def post(self, job_id: int) -> object:
        """Cancel a job."""
        job = selectors.job_for(self.user, job_id, as_its_starter=True)
        services.cancel(job)
        return job


class DownloadView(FileView):
    pool = Pool.WEB

    @endpoint(responses=file_of("application/zip"))
    def get(self, job_id: int) -> object:
        """Download a finished export."""
        job = selectors.job_for(self.user, job_id, as_its_starter=True)
        if not ((path := selectors.file_of(job)) and path.is_file()):
            raise Http404("This job has no file.")
        return download(self.request, path)
