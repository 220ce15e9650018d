"""Real workers, on PostgreSQL and Redis."""

import subprocess
import sys
from collections import Counter

import pytest

from tests.browser.server import wait_until
from tests.installation import Installation


@pytest.mark.thorough
def test_two_workers_share_a_search_and_one_without_the_shared_folder_is_refused(tmp_path, scene_folder, team_backing):
    with Installation(tmp_path / "home", **team_backing) as installation:
        searched = installation.detect_by_knowing(scene_folder, pause_s=0.1)
        importing = (
            f"from tests.editing import command; command('import_sequence', {str(scene_folder)!r}, '--name', 'a')"
        )
        (client,) = installation.clients(1, importing)
        installation.add_worker()
        installation.add_worker()
        installation.start("--queues")
        job = client.ask("sequences/1/runs/", {"appearance": False})
        elsewhere = installation.environment | {"ANNOTATOR_HOME": str(tmp_path / "unshared")}
        refused = subprocess.run(
            [sys.executable, "-m", "annotator", "worker"], env=elsewhere, capture_output=True, timeout=120
        )
        assert b"is not the data folder of this database's server" in refused.stderr
        wait_until(lambda: client.ask(f"jobs/{job['id']}/")["state"] not in ("queued", "running"), "the run", 0.3)
        assert client.ask(f"jobs/{job['id']}/")["message"] == "Proposed 3 people in frames 0-15."
        pictures = Counter(map(int, searched.read_text().split()))
        assert (set(pictures), pictures.total()) == ({worker.pid for worker in installation.workers}, 64)
