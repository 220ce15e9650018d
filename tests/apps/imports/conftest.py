import os
from urllib.parse import urlencode

import pytest


class Importer:
    """The import page's requests, as a curator."""

    def __init__(self, editor, project, **beginning):
        self.http = editor.http
        self.begun = self.http.post(f"/api/projects/{project}/imports/", beginning, format="json")
        self.url = f"/api/imports/{self.begun.json().get('id')}/"

    def send(self, path, piece, size=None, offset=0, modified=5):
        query = urlencode(
            {"path": path, "size": len(piece) if size is None else size, "offset": offset, "modified": modified}
        )
        return self.http.put(f"{self.url}files/?{query}", piece, content_type="application/octet-stream")

    def send_all(self, folder, pattern="**/*"):
        for path in folder.glob(pattern):
            if path.is_file():
                assert self.send(os.path.relpath(path, folder), path.read_bytes()).status_code == 200
        return self

    def post(self, route, **body):
        return self.http.post(self.url + route, body, format="json")

    def inspect(self, **answers):
        return self.post("inspection/", **answers).json()

    def finish(self, name="new", **answers):
        return self.post("finish/", name=name, answers=answers)


@pytest.fixture
def begin(sequence, member, settings, tmp_path):
    """In a data folder of its own, so that a test sees all that it leaves there."""
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    curator = member("curator")
    return lambda **beginning: Importer(curator, sequence.project_id, **beginning)
