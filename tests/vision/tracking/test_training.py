import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from annotator.data.tables import Detections
from annotator.vision.pipeline import propose_tracks
from annotator.vision.simulation import Flaws, observe
from annotator.vision.simulation.detector import NOBODY, observe_with_sources
from annotator.vision.simulation.pedestrians import NO_OBSTACLES
from annotator.vision.tracking.fine_tuning import fine_tune, match_boxes
from annotator.vision.tracking.scoring import SHIPPED_WEIGHTS, Networks
from annotator.vision.tracking.training.examples import UNLABELLED
from annotator.vision.tracking.training.pretraining import train_tracker
from calibration.errors import InputError
from calibration.region import Region
from tests.vision.staging import CLEAN, FLOOR, clock, corner_cameras, hall, mota_and_idf1, straight_walks


def test_the_seed_decides_the_weights_even_across_an_interruption(tmp_path):
    def train(name, seed, progress=lambda stage, fraction: None):
        train_tracker(tmp_path / name, seed=seed, steps=8, scenes=1, progress=progress)
        return (tmp_path / name).read_bytes()

    def interrupt(stage, fraction):
        if stage == "Linking tracklets":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("resumed", 1, interrupt)
    stages = set()
    assert train("resumed", 1, lambda stage, _: stages.add(stage)) == train("whole", 1) != train("other", 2)
    assert "Training on boxes" not in stages
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other", "resumed", "whole"]


def test_a_model_with_the_fewer_features_of_0_2_0_loads_and_gives_its_old_scores(tmp_path):
    stored = load_file(SHIPPED_WEIGHTS)
    for name, inputs in (("tracklets.encode_link.0.weight", 71), ("steps.classify.0.weight", 106)):
        stored[name] = stored[name][:, :inputs].contiguous()
    save_file(stored, tmp_path / "old.safetensors")
    first = Networks.load(tmp_path / "old.safetensors").steps.classify[0]
    features = torch.randn(5, first.in_features, generator=torch.Generator().manual_seed(0))
    expected = features[:, :106] @ stored["steps.classify.0.weight"].T + stored["steps.classify.0.bias"]
    torch.testing.assert_close(first(features), expected)
    cameras, instants, detections, truth = hall(seconds=3, people=3, flaws=CLEAN)
    tracks = propose_tracks(cameras, instants, detections, weights=tmp_path / "old.safetensors")
    assert mota_and_idf1(truth, tracks) == (100, 100)


def test_boxes_are_matched_to_the_verified_people_that_they_show():
    cameras, instants, _, truth = hall(people=8, seconds=4)
    detections, source = observe_with_sources(np.random.default_rng(1), cameras, instants, truth, NO_OBSTACLES, Flaws())
    matched = match_boxes(cameras, instants, detections, truth, FLOOR)
    assert (np.maximum(matched, NOBODY) == source).mean() > 0.95


def test_someone_outside_the_labelled_region_is_not_taught_as_a_false_box():
    cameras, instants = corner_cameras(), clock(1)
    everyone = straight_walks(instants, ((0, 0), (0, 0)), ((3, 0), (0, 0)), ((-1, 0), (0, 0)))
    detections, source = observe_with_sources(
        np.random.default_rng(0), cameras, instants, everyone, NO_OBSTACLES, CLEAN
    )
    matched = match_boxes(cameras, instants, detections, everyone[everyone.id == 1], Region(-2, -2, 2, 2))
    assert set(matched[everyone.id[source] == 2]) == {UNLABELLED}
    assert set(matched[everyone.id[source] == 3]) == {NOBODY}


@pytest.mark.thorough
def test_fine_tuning_learns_that_this_site_s_statue_is_nobody(tmp_path):
    cameras, instants = corner_cameras(), clock(6)

    def filmed(seed, *walks):
        everything = straight_walks(instants, ((2, 2), (0, 0)), height_m=2.15), straight_walks(instants, *walks)
        parts = [observe(np.random.default_rng(seed), cameras, instants, part, flaws=CLEAN) for part in everything]
        return Detections.concatenate(parts), everything[1]

    weights = tmp_path / "site.safetensors"
    fine_tune(cameras, instants, *filmed(0, ((-3, 0), (1, 0)), ((0, 3), (0, -0.9))), weights, region=FLOOR, steps=60)
    detections, truth = filmed(1, ((3, -2), (-1, 0.3)), ((-2, -3), (0, 1)))
    assert mota_and_idf1(truth, propose_tracks(cameras, instants, detections))[0] == 50
    assert mota_and_idf1(truth, propose_tracks(cameras, instants, detections, weights=weights))[0] > 90


def test_fine_tuning_on_nothing_says_so(tmp_path):
    cameras, instants, detections, truth = hall(seconds=1)
    with pytest.raises(InputError, match="verify some more frames"):
        fine_tune(cameras, instants, detections, truth[:0], tmp_path / "out.safetensors")


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "cannot be read"),
        (lambda path: torch.save({"a": torch.zeros(1)}, path), "cannot be read"),
        (lambda path: save_file({"a": torch.zeros(1)}, path), "another model"),
    ],
    ids=["missing", "a pickle", "another model's"],
)
def test_wrong_weights_are_refused_by_name(tmp_path, write, message):
    write(path := tmp_path / "wrong.safetensors")
    with pytest.raises(InputError, match=f"wrong.safetensors: .*{message}"):
        propose_tracks(*hall(seconds=1)[:3], weights=path)
