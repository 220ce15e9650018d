"""A camera that cannot be solved does not keep the others from being used."""

import numpy as np
import pytest

from annotator.apps.releases.models import Release
from annotator.apps.releases.selectors import snapshot_of
from annotator.apps.sequences.selectors import sequence_named
from annotator.formats.assembly import read_scene
from annotator.formats.footage import Reel
from calibration.readers import cameras_json
from tests.editing import Editor, command, xs
from tests.scenes import corner_cameras

RECORDS = cameras_json.to_records(corner_cameras())


@pytest.fixture
def curator(sequence, scene_folder):
    """Of the sequence `raw`, whose first camera has no pose."""
    command("import_sequence", scene_folder, "--name", "raw", "--project", "Lab", "--uncalibrated")
    raw = sequence_named("raw")
    curator, unsolved = Editor(sequence, "curator"), {key: RECORDS[0][key] for key in ("name", "width", "height")}
    curator.url = f"/api/sequences/{raw.pk}/"
    assert curator.post("calibrations/", {"cameras": [unsolved, *RECORDS[1:]]}).status_code == 201
    return curator


@pytest.mark.networks
def test_the_others_are_tracked_labelled_and_exported_without_it(curator, scene_folder, tmp_path):
    assert curator.http.get(curator.url.removeprefix("/api")).status_code == 200
    assert ["R" in camera for camera in curator.get("")["calibration"]["cameras"]] == [False, True, True, True]
    command("import_detections", "raw", scene_folder / "detections.csv")
    command("propose", "raw", "--wait", "--no-appearance")
    people = curator.refresh()
    assert len(people) == 3
    curator.do("accept", identities=[*people.values()], state="verified")
    curator.do("occlude", identity=people[1], frame=0, camera=3, occluded=True)
    curator.do("mark_done", first=0, last=15, done=True)

    command("export", "raw", "--format", "csv", "--pictures", "--out", tmp_path)
    exported, source = read_scene(tmp_path / "all"), read_scene(scene_folder)
    assert [camera.name for camera in exported.cameras] == ["C2", "C3", "C4"]
    assert np.array_equal(exported.cameras[0].t, RECORDS[1]["t"])
    (frozen,) = snapshot_of(Release.objects.get()).sequences
    assert frozen.rows(frozen.instants).occluded.any(axis=0).tolist() == [False, False, True]
    first, wanted = (Reel(scene.recorded["C2"]).read(0).astype(int) for scene in (exported, source))
    assert np.abs(first - wanted).mean() < 2


def test_solving_it_later_moves_no_label(curator):
    assert curator.http.get(curator.url).status_code == 200
    assert not any(curator.get("calibrating/site/")["ignored"].values())
    curator.draw({0: 1})
    slide = curator.post("calibrating/slide/", {"cameras": RECORDS}).json()
    assert (slide["keyframes"], slide["region_moves"]) == (0, False)
    assert curator.post("calibrations/", {"cameras": RECORDS}).status_code == 201
    assert xs(sequence_named("raw")) == {1: {0: 1}}
