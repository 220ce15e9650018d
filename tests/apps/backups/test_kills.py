import pytest

from tests.apps.backups.crashes import crash_test
from tests.installation import Installation
from tests.variants import first_of


@pytest.mark.parametrize("backing", first_of(["postgresql", "sqlite"]), indirect=True)
def test_killing_the_server_and_the_worker_loses_no_edit_and_no_job(tmp_path, backing):
    """`make bench-kills` does the same 50 times."""
    with Installation(tmp_path / "home", **backing) as installation:
        counts = crash_test(installation, tmp_path / "scene", kills=3, longest_pause_s=2)
    assert (counts.pop("kills"), counts.pop("edits") > 0, counts.pop("jobs") >= 2) == (3, True, True)
    assert counts == dict.fromkeys(counts, 0)
