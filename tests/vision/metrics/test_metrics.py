import json

import motmetrics
import numpy as np
import pytest
from trackeval.metrics import HOTA, Identity

from annotator.data.tables import Tracks
from annotator.formats import tracks_csv
from annotator.vision.metrics import comparison
from annotator.vision.metrics.handover import handover
from annotator.vision.metrics.report import evaluate
from calibration.cuboid import Cuboids
from calibration.errors import InputError
from calibration.region import Region
from tests.editing import command
from tests.scenes import corner_cameras


def tracks(rows):
    frame, number, x, y = np.array(rows, float).reshape(-1, 4).T
    cuboids = Cuboids(np.c_[x, y, 0 * x], np.tile([0.5, 0.5, 1.8], (len(x), 1)), 0 * x)
    return Tracks(frame.astype(int), number.astype(int), cuboids, np.ones(len(x)))


def on_a_line(text):
    """`1@0 2@3 / 1@0.5` is two frames of id@x."""
    return tracks([(f, *word.split("@"), 0) for f, part in enumerate(text.split("/")) for word in part.split()])


def random_pair(seed):
    """A crowded walk, and a copy with noise, misses, swaps, fragments, ghosts and empty frames."""
    rng, truth, found = np.random.default_rng(seed), [], []
    position, ids = rng.uniform(-2.5, 2.5, (8, 2)), rng.permutation(8)
    for frame in range(40):
        position += rng.normal(0, 0.15, (8, 2))
        if rng.random() < 0.2:
            one, other = rng.choice(8, 2, replace=False)
            ids[[one, other]] = ids[other], ids[one] if rng.random() < 0.5 else 100 + frame
        for index in range(8):
            if rng.random() < 0.9:
                truth.append((frame, index, *position[index]))
            if frame % 13 != 5 and rng.random() < 0.1 + index / 6:
                found.append((frame, ids[index], *(position[index] + rng.normal(0, rng.choice([0.05, 0.5]), 2))))
        found += [(frame, 50, *rng.uniform(-3, 3, 2))] * int(rng.random() < 0.3)
    return tracks(truth), tracks(found), np.arange(40)


def by_motmetrics(frames):
    events = motmetrics.MOTAccumulator(auto_id=True)
    for truth, found, distance in frames:
        events.update(truth, found, distance)
    names = {"MOTA": "mota", "IDF1": "idf1", "IDP": "idp", "IDR": "idr"}
    counts = {"switches": "num_switches", "false": "num_false_positives", "missed": "num_misses"}
    wanted = [*names.values(), *counts.values(), "motp", "mostly_tracked", "mostly_lost", "num_unique_objects"]
    result = motmetrics.metrics.create().compute(events, metrics=wanted, return_dataframe=False)
    return (
        {key: 100 * result[name] for key, name in names.items()}
        | {key: result[name] for key, name in counts.items()}
        | {"MT": 100 * result["mostly_tracked"] / result["num_unique_objects"]}
        | {"ML": 100 * result["mostly_lost"] / result["num_unique_objects"], "MOTP": 100 * (1 - result["motp"])}
    )


def by_trackeval(frames):
    truth, found, similarity = zip(*frames, strict=True)
    data = {"num_timesteps": len(frames), "similarity_scores": similarity}
    for side, ids in (("gt", truth), ("tracker", found)):
        known = np.unique(np.concatenate(ids))
        data[f"{side}_ids"] = [np.searchsorted(known, each) for each in ids]
        data |= {f"num_{side}_ids": len(known), f"num_{side}_dets": sum(map(len, ids))}
    result = HOTA().eval_sequence(data) | Identity({"PRINT_CONFIG": False}).eval_sequence(data)
    return {key: 100 * np.mean(result[key]) for key in ("HOTA", "DetA", "AssA", "IDF1", "IDP", "IDR")}


def assert_equal_to_both(report, frames, limit, similarity):
    for expected in (
        by_motmetrics([(a, b, np.where(distance <= limit, distance, np.nan)) for a, b, distance in frames]),
        by_trackeval([(a, b, similarity(distance)) for a, b, distance in frames]),
    ):
        assert {key: report[key] for key in expected} == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_ground_figures_equal_motmetrics_and_trackeval_on_random_tracks(seed):
    truth, found, frames = random_pair(seed)
    pairs = [(truth[truth.frame == frame], found[found.frame == frame]) for frame in frames]
    distances = [
        (a.id, b.id, np.linalg.norm(a.cuboids.position[:, None] - b.cuboids.position, axis=2)) for a, b in pairs
    ]
    report = evaluate(truth, found, frames)
    assert report["switches"] > 0
    assert_equal_to_both(report, distances, 1, lambda distance: np.maximum(0, 1 - distance / 2))


@pytest.mark.parametrize("seed", range(4))
def test_camera_figures_equal_motmetrics_and_trackeval_on_random_tracks(seed):
    truth, found, frames = random_pair(seed)
    camera, distances = corner_cameras()[seed], []
    for frame in frames:
        (a, a_boxes), (b, b_boxes) = (boxes_of(each[each.frame == frame], camera) for each in (truth, found))
        distances.append((a, b, 1 - motmetrics.distances.boxiou(a_boxes[:, None], b_boxes[None])))
    report = evaluate(truth, found, frames, cameras=[camera])["cameras"][camera.name]
    assert_equal_to_both(report, distances, 0.5, lambda distance: 1 - distance)


def boxes_of(people, camera):
    corners, visible = people.cuboids.boxes_in(camera)
    corners = np.clip(corners[visible], 0, [319, 239, 319, 239])
    return people.id[visible], np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]]


@pytest.mark.parametrize(
    ("truth", "found", "expected"),
    [
        ("1@0/1@0/1@0/1@0", "1@0/1@0/2@0/2@0", {"MOTA": 75, "IDF1": 50, "HOTA": 70.71}),
        ("1@0/1@0", "1@0.25/1@0.25", {"mean_error_m": 0.25, "MOTP": 75, "HOTA": 89.47}),
        ("1@0/1@0/1@0", "1@0/9@50/1@0.8 2@0.1", {"switches": 0, "MOTA": 0, "HOTA": 40.13}),
        ("1@0 2@1 3@2", "1@1 2@2 3@3", {"MOTA": 100}),
        ("1@0/1@0/1@0/1@0/1@0", "1@0/1@0/1@0/1@0", {"MT": 100}),
        ("1@0/1@0", "1@0 2@0/1@0 2@0", {"MOTA": 0, "IDF1": 66.67}),
        ("1@0", "", {"MOTA": 0, "IDF1": 0, "HOTA": 0, "IDP": None, "mean_error_m": None}),
    ],
)
def test_where_the_scorers_differ_clear_follows_motmetrics(truth, found, expected):
    report = evaluate(on_a_line(truth), on_a_line(found), np.arange(truth.count("/") + 1))
    assert {key: report[key] for key in expected} == pytest.approx(expected, abs=0.01)


def test_points_in_unlabelled_frames_or_outside_the_region_are_ignored_and_counted():
    report = evaluate(on_a_line("1@0 3@20"), on_a_line("1@0 2@12/1@0"), np.arange(1), region=Region(-3, -9, 9, 27))
    assert (report["MOTA"], report["ignored_in_unlabelled_frames"], report["ignored_outside_region"]) == (100, 1, 2)


@pytest.mark.parametrize(
    ("views", "expected"),
    [
        # A handover that keeps the id, one that loses it, and a switch within a camera: one of two boxes of its kind.
        ([("1@0/1@0//", "5@0/5@0//"), ("//1@0/1@0", "//5@0/5@0")], (1, 0, 0)),
        ([("1@0/1@0//", "5@0/5@0//"), ("//1@0/1@0", "//6@0/6@0")], (1 / 2, 0, 1 / 4)),
        ([("1@0/1@0//", "5@0/6@0//"), ("//1@0/1@0", "//6@0/6@0")], (1 / 2, 1 / 4, 0)),
        # Two cameras that each hold their own id for one person, though each alone is perfect.
        ([("1@0/1@0//", "5@0/5@0//"), ("1@0/1@0//", "6@0/6@0//")], (1 / 2, 0, 1 / 8)),
        # A stranger is given an old id.
        ([("1@0///", "5@0///"), ("//2@0/", "//5@0/")], (1 / 2, 0, 1 / 4)),
        # Half of the boxes are missed: F1 is 2/3.
        ([("1@0/1@0/1@0/1@0", "5@0/5@0//")], (2 / 3, 0, 0)),
    ],
)
def test_mcta_and_inference_error_tell_errors_within_a_camera_from_those_across(views, expected):
    result = handover([comparison.on_the_ground(*map(on_a_line, view), np.arange(4), 1) for view in views])
    assert tuple(vars(result).values()) == pytest.approx(expected)


def test_the_command_names_its_rule_and_radius(tmp_path, scene_folder):
    tracks_csv.write_tracks(tmp_path / "truth.csv", on_a_line("1@0/1@0"))
    tracks_csv.write_tracks(tmp_path / "found.csv", on_a_line("1@0.25/1@0.75"))
    files = (tmp_path / "truth.csv", tmp_path / "found.csv")
    assert json.loads(command("evaluate", *files, "--json"))["MOTA"] == 100
    text = command("evaluate", *files, "--radius", 0.5, "--cameras", scene_folder / "cameras.json")
    assert "by the rule of motmetrics within 0.5 m" in text
    assert "Mean error 0.250 m" in text
    assert text.splitlines()[1].split()[:3] == ["ground", "0.0", "50.0"]


@pytest.fixture
def scoring(tmp_path):
    """Runs the command on rows of frame, id, x and class."""

    def run(truth, found, *options):
        for name, rows in (("truth", truth), ("found", found)):
            lines = ["frame,id,x,class,y", *(",".join(map(str, [*row, 0])) for row in rows)]
            (tmp_path / f"{name}.csv").write_text("\n".join(lines))
        text = command("evaluate", tmp_path / "truth.csv", tmp_path / "found.csv", *options)
        return json.loads(text) if "--json" in options else text

    return run


def test_the_command_scores_classes_apart_and_names_those_that_it_left_out(scoring):
    people = [(0, 1, 0, "Pedestrian"), (0, 2, 3, "child"), (0, 3, 6, "person")]
    truth, unnamed = [*people, (0, 4, 9, "suitcase")], [(*row[:3], "") for row in people]
    assert scoring(truth, unnamed, "--json")["MOTA"] == 100
    assert "Classes left out: suitcase (cuboids: 1 labelled, 0 tracked)." in scoring(
        truth, unnamed, "--class", "person"
    )
    assert "Classes left out: car (cuboids: 0 labelled, 1 tracked)." in scoring(truth, [(0, 1, 0, "car")])
    wrong = [*((*row[:3], "suitcase") for row in people), (0, 4, 9, "person")]
    assert scoring(truth, wrong, "--json")["HOTA"] == 0
    luggage = scoring(truth, [*wrong[:1], truth[3]], "--json", "--class", "suitcase")
    assert [luggage[key] for key in ("scored_class", "labels", "missed", "false")] == ["suitcase", 1, 0, 1]
    assert scoring([(0, 1, 0, "worker")], unnamed[:1], "--json", "--person-class", "Worker")["MOTA"] == 100


def test_truth_without_people_is_scored_on_each_of_its_classes(scoring):
    cars = [(0, 1, 0, "car")]
    assert [scoring(cars, found, "--json")["IDF1"] for found in (cars, [(0, 1, 0, "")])] == [100, 0]
    both = [*cars, (0, 2, 5, "van")]
    by_class = scoring(both, cars, "--json")["by_class"]
    assert [(each["scored_class"], each["IDF1"]) for each in by_class] == [("car", 100), ("van", 0)]
    with pytest.raises(InputError, match=r"no people; .*--class.*car, van"):
        scoring(both, cars, "--class", "person")


def test_the_command_scores_only_the_frames_that_are_listed_as_done(scoring, tmp_path):
    everyone = [(frame, number, 3 * number, "") for frame in range(4) for number in (1, 2)]
    begun = [row for row in everyone if row[0] < 2 or row[1] == 1]
    (tmp_path / "frames.txt").write_text("0\n1\n")
    assert scoring(begun, everyone, "--json")["MOTA"] == 100
    assert "Left out 2 frames that have labels but are not done" in scoring(begun, everyone)
    assert scoring(begun, everyone, "--json", "--include-undone")["false"] == 2
    (tmp_path / "frames.txt").write_text("")
    with pytest.raises(InputError, match="--include-undone"):
        scoring(begun, everyone)


def test_the_command_says_how_much_of_the_truth_the_tracks_cover(scoring):
    truth = [(frame, 1, 0, "") for frame in range(4)]
    assert "Coverage 25.0%: the result has tracks in 1 of the 4 frames" in scoring(truth, truth[:1])
    assert "Coverage 50.0%" in scoring(truth, truth[::3])
    assert "Coverage" not in scoring(truth, truth)
