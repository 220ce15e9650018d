from annotator.apps.accounts.models import Project
from annotator.apps.backups import services
from annotator.apps.backups.selectors import NEEDS, deletion_for, restorable_by
from annotator.apps.backups.serializers import DeletionSerializer, RestoredSerializer
from annotator.apps.releases.api import ReleaseView
from annotator.apps.releases.models import Release
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.server.views import ProjectView, View, endpoint


class ProjectDeletionView(ProjectView):
    @endpoint(NEEDS["project"], answer=DeletionSerializer, status=201)
    def post(self, project: Project) -> object:
        """Put a project in the trash, with all that it holds."""
        return services.delete(self.user, project)


class SequenceDeletionView(SequenceView):
    @endpoint(NEEDS["sequence"], answer=DeletionSerializer, status=201)
    def post(self, sequence: Sequence) -> object:
        """Put a sequence in the trash.

        It is refused while a named release has the sequence.
        """
        return services.delete(self.user, sequence)


class ReleaseDeletionView(ReleaseView):
    @endpoint(NEEDS["release"], answer=DeletionSerializer, status=201)
    def post(self, release: Release) -> object:
        """Put a release in the trash."""
        return services.delete(self.user, release)


class TrashView(View):
    @endpoint(answer=DeletionSerializer, many=True)
    def get(self) -> object:
        """List what you can restore, newest first."""
        return restorable_by(self.user)


class RestorationView(View):
    @endpoint(answer=RestoredSerializer)
    def post(self, deletion_id: int) -> object:
        """Take something out of the trash."""
        return {"name": services.restore(self.user, deletion_for(self.user, deletion_id))}
