import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.parsers import MultiPartParser

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.serializers import JobSerializer
from annotator.apps.releases import checks, planning, selectors, services
from annotator.apps.releases import serializers as shapes
from annotator.apps.releases.frozen.audit_wording import outcome_of
from annotator.apps.releases.frozen.contents import PartEntry
from annotator.apps.releases.frozen.exporting import Options
from annotator.apps.releases.frozen.scoring import classes_in
from annotator.apps.releases.models import Release
from annotator.apps.releases.splits import ReleasePlan
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.formats.registry import FORMATS
from annotator.server.bulk import one_moment
from annotator.server.downloads import download
from annotator.server.pools import Pool
from annotator.server.views import FileView, ProjectView, View, endpoint, file_of
from annotator.vision.metrics.classes import scorable_classes
from calibration.errors import InputError


class ReleaseView(View):
    access = staticmethod(selectors.release_for)


def _with_ids(parts: Iterable[PartEntry], sequences: list[int]) -> list[dict[str, Any]]:
    return [part.model_dump() | {"sequence": sequences[part.sequence]} for part in parts]


class OverviewView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.WorkOverviewSerializer)
    def get(self, sequence: Sequence) -> object:
        """How the work stands along a sequence, in up to 300 steps."""
        return planning.overview(sequence)


class CountsView(ProjectView):
    @endpoint(Action.EXPORT, body=shapes.ReleasePlanSerializer, answer=shapes.PlanCountsSerializer)
    def post(self, project: Project, **plan: Any) -> object:
        """Count what a plan would freeze."""
        planned = planning.PlannedRelease(project, ReleasePlan(**plan))
        shared, ids = planned.shared_people(), [standing.sequence.pk for standing in planned.standings]
        counts = {"parts": _with_ids(planned.parts, ids), "problem": planned.problem}
        return counts | {"shared_count": len(shared), "shared": shared[: planning.MOST_LISTED]}


class CheckView(ProjectView):
    @endpoint(Action.EXPORT, body=shapes.ReleasePlanSerializer, answer=shapes.FindingsSerializer, many=True)
    def post(self, project: Project, **plan: Any) -> object:
        """List what would make a plan's benchmark wrong."""
        with one_moment():
            groups = checks.check(planned := planning.PlannedRelease(project, ReleasePlan(**plan)))
            version = checks.version_checked(planned, groups)
        return [vars(each) | {"version": version} for each in groups]


class ReleasesView(ProjectView):
    @endpoint(Action.VIEW, answer=shapes.ReleaseSerializer, many=True, operation_id="releases_list")
    def get(self, project: Project) -> object:
        """A project's releases, newest first."""
        return selectors.releases_of(project)

    @endpoint(Action.EXPORT, body=shapes.FreezeSerializer, answer=JobSerializer, status=202)
    def post(self, project: Project, name: str, **plan: Any) -> object:
        """Start freezing a release."""
        return jobs.start(*services.freeze_job(project, self.user, name, ReleasePlan(**plan)))


class ReleaseDetailView(ReleaseView):
    @endpoint(Action.VIEW, answer=shapes.ReleaseDetailSerializer)
    def get(self, release: Release) -> object:
        """What a release holds."""
        contents = selectors.snapshot_of(release).contents
        ids = [member.sequence_id for member in selectors.members_of(release)]
        sequences = [dict(sequence) | {"id": each} for sequence, each in zip(contents.sequences, ids, strict=True)]
        detail = dict(contents) | {"release": release, "sequences": sequences, "parts": _with_ids(contents.parts, ids)}
        detail["audits"] = [
            {"sequence": ids[each.sequence], "outcome": outcome_of(each), "rates": each.rates}
            for each in contents.audits
        ]
        return detail | {"scorable_classes": scorable_classes(classes_in(contents.sequences), contents.is_person)}


class StatisticsView(ReleaseView):
    @endpoint(Action.VIEW, answer=shapes.ReleaseStatisticsSerializer)
    def get(self, release: Release) -> object:
        """A release's statistics, withheld splits included."""
        return selectors.statistics(release)


class ChartView(ReleaseView, FileView):
    @endpoint(Action.VIEW, responses=file_of("image/svg+xml"))
    def get(self, release: Release, chart: str) -> HttpResponse:
        """A chart: track-lengths, people-per-frame-N or fields-of-view-N, with the sequences numbered from 1."""
        from annotator.apps.releases.frozen.charts import charts_of

        charts = charts_of(selectors.statistics(release), [split["name"] for split in release.splits])
        if f"{chart}.svg" not in charts:
            raise Http404("The release has no such chart.")
        return HttpResponse(charts[f"{chart}.svg"](), content_type="image/svg+xml")


class DifferenceView(ReleaseView):
    @endpoint(Action.VIEW, answer=shapes.ReleaseDifferenceSerializer)
    def get(self, release: Release, earlier_id: int) -> object:
        """What has changed since another of the project's releases."""
        return selectors.changes(get_object_or_404(selectors.releases_of(release.project), pk=earlier_id), release)


class FormatsView(View):
    @endpoint(answer=shapes.ExportFormatSerializer, many=True)
    def get(self) -> object:
        """The formats that can be exported, and what each cannot hold."""
        return FORMATS.values()


class SequenceExportsView(SequenceView):
    @endpoint(Action.EXPORT, body=shapes.ExportSerializer, answer=JobSerializer, status=202)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Start exporting a sequence as it is now."""
        return services.start_export(sequence, self.user, services.ExportRequest(**form))


class ExportsView(ReleaseView):
    @endpoint(Action.VIEW, answer=shapes.FinishedExportSerializer, many=True, operation_id="release_exports_list")
    def get(self, release: Release) -> object:
        """A release's finished archives and videos, newest first."""
        return release.exports.order_by("-created")

    @endpoint(Action.EXPORT, body=shapes.ExportOptionsSerializer, answer=JobSerializer, status=202)
    def post(self, release: Release, **options: Any) -> object:
        """Start exporting a release."""
        return services.start_release_export(release, self.user, Options(**options))


class VideosView(ReleaseView):
    @endpoint(Action.EXPORT, body=shapes.PreviewVideoSerializer, answer=JobSerializer, status=202)
    def post(self, release: Release, part: int, blur_heads: bool) -> object:
        """Start making the preview video of one of a release's parts."""
        return services.start_video(release, self.user, part, blur_heads)


class ReleaseJobsView(ReleaseView):
    @endpoint(Action.VIEW, answer=JobSerializer, many=True)
    def get(self, release: Release) -> object:
        """The newest jobs that export a release."""
        return selectors.jobs_of(release)


class ExportView(ReleaseView):
    @endpoint(Action.EXPORT)
    def delete(self, release: Release, export_id: int) -> None:
        """Delete an export's files. The release gives the same again."""
        services.remove_export(get_object_or_404(release.exports, pk=export_id))


class ExportFileView(ReleaseView, FileView):
    pool = Pool.WEB

    @endpoint(Action.EXPORT, responses=file_of("application/zip", "video/mp4"))
    def get(self, release: Release, export_id: int, index: int) -> object:
        """One of an export's files, counting from 0."""
        export = get_object_or_404(release.exports, pk=export_id)
        if index >= len(export.files) or not (path := export.folder / export.files[index]["name"]).is_file():
            raise Http404("There is no such file. Export the release again.")
        return download(self.request, path)


class EntriesView(ReleaseView):
    parser_classes = [MultiPartParser]

    @endpoint(Action.VIEW, answer=shapes.LeaderboardEntrySerializer, many=True, operation_id="release_entries_list")
    def get(self, release: Release) -> object:
        """A release's leaderboard, best first."""
        return selectors.leaderboard(release)

    @endpoint(Action.SCORE, body=shapes.ResultFilesSerializer, answer=shapes.LeaderboardEntrySerializer, status=201)
    def post(self, release: Release, files: list[Any], name: str = "", **form: Any) -> object:
        """Score a tracker's result on a split, and put it on the leaderboard."""
        with tempfile.TemporaryDirectory() as folder:
            paths = {upload.name: Path(folder, f"{index}.csv") for index, upload in enumerate(files)}
            if len(paths) < len(files):
                raise InputError("two of the files have one name; name each after its sequence")
            for upload in files:
                paths[upload.name].write_bytes(upload.read())
            name = name or Path(files[0].name).stem[:100]
            return services.add_entry(release, self.user, name=name, files=paths, **form)


class EntryView(ReleaseView):
    @endpoint(Action.SCORE)
    def delete(self, release: Release, entry_id: int) -> None:
        """Take a result off the leaderboard: your own or, as a curator, any."""
        services.remove_entry(get_object_or_404(release.entries, pk=entry_id), self.user)
