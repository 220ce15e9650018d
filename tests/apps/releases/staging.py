"""A curator at the releases' API."""

import io
import zipfile

from annotator.apps.jobs.models import Job
from annotator.apps.jobs.runner import run_job
from annotator.apps.releases.models import Release
from tests.editing import Editor


def halves(sequence, *, withheld=False):
    ranges = [[{"sequence": sequence.pk, "first": first, "last": first + 7}] for first in (0, 8)]
    return [{"name": "train", "ranges": ranges[0]}, {"name": "test", "ranges": ranges[1], "withheld": withheld}]


def files_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def finished(response):
    assert response.status_code == 202, response.content
    run_job(response.json()["id"])
    job = Job.objects.get(pk=response.json()["id"])
    assert job.state == "done", job.message
    return job


class Curator(Editor):
    def __init__(self, sequence):
        super().__init__(sequence, "curator")
        self.sequence = sequence

    def plan(self, route, **plan):
        url = f"/api/projects/{self.sequence.project_id}/{route}"
        return self.http.post(url, {"sequences": [self.sequence.pk]} | plan, format="json")

    def freeze(self, name="v1", **plan):
        finished(self.plan("releases/", name=name, **plan))
        return Release.objects.get(project=self.sequence.project, name=name)

    def read(self, release, route=""):
        response = self.http.get(f"/api/releases/{release.pk}/{route}")
        assert response.status_code == 200, response.content
        return response.json()

    def start(self, release, route="exports/", **options):
        return self.http.post(f"/api/releases/{release.pk}/{route}", options, format="json")

    def export(self, release, route="exports/", **options):
        """The bytes of each of its files."""
        finished(self.start(release, route, **options))
        newest = self.read(release, "exports/")[0]
        url = f"/api/releases/{release.pk}/exports/{newest['id']}/files/"
        return [b"".join(self.http.get(f"{url}{index}/").streaming_content) for index in range(len(newest["files"]))]
