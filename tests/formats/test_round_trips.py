"""Export, then import."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.apps.labels import selectors
from annotator.apps.labels.models import Keyframe, State
from annotator.apps.sequences.selectors import instants_of
from annotator.data.classes import PERSON
from annotator.formats.dataset import ORIGINS, Rows
from annotator.formats.registry import read_labels
from calibration.cuboid import wrap_angle
from calibration.errors import InputError
from tests.editing import command
from tests.formats.releasing import dataset_of, export, source_of, target_of, tracks_of
from tests.scenes import corner_cameras

# What to import, and to within how many metres it holds the place on the map; all but two hold the rest exactly too.
LABELS = {
    "native": (".", 0),
    "csv": ("test", 1e-6),
    "wildtrack": ("test", 0.0126),
    "aicity2024": ("test/scene_001", 1e-6),
    "aicity2025": ("test/walk", 1e-6),
    "openlabel": ("test", 1e-6),
    "multicam-gt": ("test", 1e-6),
    "nuscenes": ("v1.0-test", 1e-6),
}
POINTS_ONLY = ("wildtrack", "aicity2024")
_near, _side = st.floats(-2, 2), st.floats(0.2, 2.5)
_cuboids = st.tuples(_near, _near, st.floats(-0.5, 0.5), _side, _side, _side, st.floats(-np.pi, np.pi))
_ids = st.sampled_from([0, 1, 2, 77, 2**31 - 3])


@pytest.mark.parametrize("name", LABELS)
@settings(max_examples=12)
@given(
    people=st.dictionaries(st.tuples(st.integers(0, 7), _ids), _cuboids, min_size=1, max_size=12),
    first=st.sampled_from([0, 1800]),
    step=st.sampled_from([1, 5]),
    origin=st.sampled_from([(0, 0), (178_350, 211_106)]),
    unfinished=st.sets(st.integers(0, 7)),
)
def test_ids_gaps_cuboids_and_done_frames_come_back(name, people, first, step, origin, unfinished):
    frames, (where, tolerance) = first + step * np.arange(8), LABELS[name]
    tracks = tracks_of(
        *((frames[at], number, x + origin[0], y + origin[1], *rest) for (at, number), (x, y, *rest) in people.items())
    )
    cameras = [camera.moved(np.zeros(3), np.array([*origin, 0])) for camera in corner_cameras()[:2]]
    source = source_of(tracks, cameras=cameras, classes={} if name in POINTS_ONLY else {77: "wheel chair"})
    dataset = dataset_of(source, splits={"test": frames}, unfinished=frames[list(unfinished)])
    with tempfile.TemporaryDirectory() as folder:
        export(name, Path(folder), dataset)
        labels = read_labels(Path(folder, where), target_of(range(2000), cameras))
    back = labels.tracks.in_frame_order()
    assert (back.frame.tolist(), back.id.tolist()) == (tracks.frame.tolist(), tracks.id.tolist())
    assert labels.done_frames.tolist() == dataset.parts[0].done_frames.tolist()
    assert set(labels.covered_frames) >= set(frames)
    assert [name.lower() for name in back.class_name] == [source.classes[each] for each in back.id]
    assert np.abs(back.cuboids.position - tracks.cuboids.position)[:, :2].max() <= tolerance
    if name not in POINTS_ONLY:
        assert np.abs(back.cuboids.size - tracks.cuboids.size).max() <= tolerance
        assert np.abs(back.cuboids.position - tracks.cuboids.position).max() <= tolerance
        assert np.abs(wrap_angle(back.cuboids.yaw - tracks.cuboids.yaw)).max() <= tolerance


def stored(sequence):
    """Each number's frames."""
    instants = instants_of(sequence)
    tracks = selectors.tracks_at(selectors.segments_of(sequence, 0, 99), instants, instants)
    return {number: track.frame.tolist() for number, track in tracks.by_id()}


@pytest.mark.parametrize("name", LABELS)
def test_a_gap_between_two_done_frames_is_still_a_gap_in_the_sequence(name, sequence, tmp_path):
    frames = {0: [8, 9, 13, 14], 4: [15]}
    tracks = tracks_of(*((frame, number, 0, 0) for number, own in frames.items() for frame in own))
    export(name, tmp_path, dataset_of(source_of(tracks), splits={"test": range(8, 16)}, unfinished=[10, 11, 12]))
    assert "Imported 5 cuboids of 2 people" in command("import_labels", "walk", tmp_path / LABELS[name][0])
    assert stored(sequence) == frames
    assert sorted(sequence.frames.filter(done=True).values_list("number", flat=True)) == [8, 9, 13, 14, 15]
    assert set(sequence.identities.values_list("label", flat=True)) == {PERSON}


@pytest.mark.parametrize("name", ["csv", "openlabel"])
def test_exported_proposals_do_not_come_back_verified(name, sequence, tmp_path):
    tracks = tracks_of(*((frame, 3, frame / 4, 0) for frame in range(9)))
    rows = Rows(tracks, np.zeros(9, int), np.repeat([2, 0, 1], 3), np.zeros((9, 4), bool))
    export(name, tmp_path, dataset_of(source_of(rows), splits={"test": range(9)}, unfinished=[3, 4, 5]))
    command("import_labels", "walk", tmp_path / "test")
    stored = sequence.segments.order_by("first").values_list("first", "last", "state")
    assert list(stored) == [(0, 2, State.VERIFIED), (3, 5, State.PROPOSED), (6, 8, State.ACCEPTED)]


def test_a_state_column_that_means_something_else_is_passed_over(sequence, tmp_path):
    (tmp_path / "labels.csv").write_text("frame,id,x,y,state,stage\n0,1,0,0,walking,a\n1,1,0,0,standing,b\n")
    command("import_labels", "walk", tmp_path / "labels.csv")
    assert list(sequence.segments.values_list("first", "last", "state")) == [(0, 1, State.VERIFIED)]


def test_our_own_format_brings_back_keyframes_states_marks_and_attributes(sequence, tmp_path):
    frames = [0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12]
    tracks = tracks_of(*((frame, 3, frame / 4 + (frame == 11), 0) for frame in frames))
    origins = [
        "person",
        *["interpolated"] * 3,
        "import",
        "model",
        "interpolated",
        "model",
        "person",
        "interpolated",
        "person",
    ]
    rows = Rows(
        tracks, np.array(list(map(ORIGINS.index, origins))), np.repeat([2, 0, 1], [5, 3, 3]), np.zeros((11, 4), bool)
    )
    rows.occluded[2:5, 1] = True
    source = source_of(rows, classes={3: "pram"}, attributes={3: {"hat": True}})
    export("native", tmp_path, dataset_of(source, splits={"train": range(8), "test": range(10, 16)}))
    command("import_labels", "walk", tmp_path, "--classes", "add")
    assert stored(sequence) == {3: frames}, "nobody is interpolated through the guard gap"
    assert list(sequence.identities.values_list("label", "attributes")) == [("pram", {"hat": True})]
    assert list(Keyframe.objects.order_by("frame").values_list("frame", "origin", "occluded", "segment__state")) == [
        (0, "person", [], 2),
        (2, "interpolated", [1], 2),
        (4, "import", [1], 2),
        (5, "model", [], 0),
        (7, "model", [], 0),
        # Interpolating would not give frame 11 back.
        *((frame, origin, [], 1) for frame, origin in zip((10, 11, 12), origins[-3:], strict=True)),
    ]


@pytest.mark.parametrize(("name", "where"), [("native", "dataset.json"), ("nuscenes", "v1.0-all")])
def test_of_several_sequences_the_one_of_the_same_name_is_imported(name, where, sequence, tmp_path):
    other = source_of(tracks_of((0, 8, 0, 0)), name="yard")
    export(name, tmp_path / "a", dataset_of(other, source_of(tracks_of((1, 9, 0, 0)), name="Walk")))
    export(name, tmp_path / "b", dataset_of(other, replace(other, name="hall")))
    with pytest.raises(InputError, match=r"several sequences, .* yard, hall"):
        command("import_labels", "walk", tmp_path / "b" / where)
    command("import_labels", "walk", tmp_path / "a" / where)
    assert stored(sequence) == {9: [1]}
