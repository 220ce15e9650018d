import pytest

from calibration.readers import cameras_json
from tests.editing import command


@pytest.fixture
def convert(tmp_path):
    """Runs convert_calibration, and gives the cameras that it wrote, by name."""

    def run(path, *options):
        run.said = command("convert_calibration", path, "--out", run.out, *options)
        return {each.name: each.camera() for each in cameras_json.read_rig(run.out).cameras}

    run.out = tmp_path / "out" / "converted.json"
    return run
