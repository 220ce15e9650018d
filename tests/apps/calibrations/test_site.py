import numpy as np
import pytest

from annotator.apps.sequences.selectors import footage_of
from annotator.data.tables import Instants
from annotator.formats import detections_csv, tracks_csv
from annotator.formats.assembly import read_scene
from annotator.vision.simulation.detector import observe
from calibration.camera import ground_of
from calibration.readers import cameras_json
from tests import stairs
from tests.apps.calibrations.staging import save_site, tried_stairs
from tests.editing import command
from tests.scenes import corner_cameras

FPS, FRAMES = 5, 30


@pytest.fixture
def track(tmp_path):
    """From a simulated detector's boxes of two people on the stairs. Returns the tracks, and the true ones."""
    cameras, truth = corner_cameras((1280, 960)), stairs.climbers(FRAMES, FPS)
    boxes = observe(np.random.default_rng(0), cameras, Instants(np.arange(FRAMES), np.arange(FRAMES) / FPS), truth)
    cameras_json.write(tmp_path / "cameras.json", cameras)
    detections_csv.write(tmp_path / "boxes.csv", boxes, [camera.name for camera in cameras])
    (tmp_path / "stairs.obj").write_bytes(stairs.as_obj(*stairs.quads()))

    def tracking(*options):
        files = {"cameras": "cameras.json", "detections": "boxes.csv", "out": "tracks.csv"}
        command("track", "--fps", FPS, *(f"--{name}={tmp_path / file}" for name, file in files.items()), *options)
        return tracks_csv.read(tmp_path / "tracks.csv").tracks, truth

    return tracking


def misses_m(tracks, truth):
    return np.array(
        [
            np.linalg.norm(tracks.cuboids.position[tracks.frame == frame] - position, axis=1).min(initial=9)
            for frame, position in zip(truth.frame, truth.cuboids.position, strict=True)
        ]
    )


@pytest.mark.parametrize("mode", [[], ["--online"]], ids=["offline", "online"])
@pytest.mark.networks
def test_a_track_climbs_the_stairs(track, tmp_path, mode):
    tracks, truth = track("--ground", tmp_path / "stairs.obj", *mode)
    assert len(np.unique(tracks.id)) == 2
    assert np.quantile(misses_m(tracks, truth), 0.9) < 0.25
    for _, own in tracks.by_id():
        assert np.ptp(own.cuboids.position[:, 2]) == pytest.approx(stairs.STEPS * stairs.RISE_M)
        assert own.cuboids.size[:, 2] == pytest.approx(1.75, abs=0.12)


def test_on_the_plane_the_same_people_are_misplaced(track):
    assert np.quantile(misses_m(*track()), 0.75) > 0.8


def test_a_new_ground_moves_no_keyframe_and_comes_back_from_an_export(sequence, member, tmp_path):
    curator = member("curator")
    curator.draw({0: -2, 15: 2.5})
    key = tried_stairs(curator)
    assert curator.get("")["terrain"]["key"] == ""
    assert curator.post("calibrating/site/slide/", {"ground": key}).json()["most_m"] > 0.5
    assert save_site(curator, ground=key, ground_name="stairs.obj").status_code == 204
    assert [each["cuboid"]["z"] for each in curator.tracks()[0]["segments"][0]["keyframes"]] == [0, 0]

    command("export", "walk", "--format", "csv", "--out", tmp_path / "out")
    heights = ground_of(read_scene(tmp_path / "out/all").cameras).heights(np.array([stairs.middle_of(3)]))
    assert heights == pytest.approx([3 * stairs.RISE_M])


def test_labels_without_heights_stand_on_the_ground(sequence, member, tmp_path):
    save_site(curator := member("curator"), ground=tried_stairs(curator))
    (tmp_path / "labels.csv").write_text("frame,id,x,y\n0,1,-2,0\n1,1,0.15,0\n")
    command("import_labels", "walk", tmp_path / "labels.csv")
    keyframes = curator.tracks()[0]["segments"][0]["keyframes"]
    assert [each["cuboid"]["z"] for each in keyframes] == pytest.approx([0, 3 * stairs.RISE_M])


@pytest.mark.networks
def test_a_run_keeps_to_the_polygon_and_uses_no_box_in_an_ignored_area(sequence, member, scene_folder):
    curator = member("curator")
    command("import_detections", "walk", scene_folder / "detections.csv")
    # The three lanes are at y = -1.5, 0 and 1.5, and its bounds hold all of them.
    region = [[-4, -2], [4, -2], [4, 4], [3.5, 0.7], [-4, 0.7]]
    assert save_site(curator, region=region).status_code == 204
    command("propose", "walk", "--wait", "--no-appearance")
    lanes = [round(each["segments"][0]["keyframes"][0]["cuboid"]["y"] / 1.5) for each in curator.tracks()]
    assert sorted(lanes) == [-1, 0]

    whole = [[[0, 0], [320, 0], [320, 240], [0, 240]]]
    save_site(curator, ignored={camera.name: whole for camera in footage_of(sequence).cameras})
    command("propose", "walk", "--wait", "--no-appearance")
    assert not any(each["segments"] for each in curator.tracks())


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"region": [[0, 0], [2, 2], [2, 0], [0, 2]]}, 400, "cross"),
        ({"ignored": {"C9": [[[0, 0], [9, 0], [9, 9]]]}}, 400, "no camera C9"),
        ({"ground": "0" * 64}, 400, "no such ground"),
        ({"calibration": 7}, 409, "now at version 1"),
    ],
)
def test_a_bad_or_stale_site_changes_nothing(sequence, member, changes, status, cause):
    before = (curator := member("curator")).get("calibrating/site/")
    response = save_site(curator, **changes)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.json()
    assert curator.get("calibrating/site/") == before
