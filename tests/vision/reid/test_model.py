import inspect
import json
import shutil

import numpy as np
import pytest
import timm
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from timm.models._hub import save_for_hf

from annotator.data.columns import unit
from annotator.vision.progress import silent
from annotator.vision.reid import training
from annotator.vision.reid.backbones import build_backbone, load_backbone
from annotator.vision.reid.embedder import TrainingCrops
from annotator.vision.reid.model import ReidModel
from annotator.vision.reid.model_card import BACKBONES, METADATA_KEY, Architecture, Recipe
from annotator.vision.reid.network import ReidNetwork
from annotator.vision.reid.sampling import side_by_side
from annotator.vision.reid.whitening import whitening
from calibration.errors import InputError
from tests.vision.staging import COATS

PERSON = np.repeat(np.arange(4), 16)


@pytest.fixture(scope="module")
def crops():
    """People differ a little in colour; their crops differ a lot in brightness."""
    rng = np.random.default_rng(0)
    looks = np.array(COATS)[PERSON] * 0.3 + rng.uniform(20, 180, (64, 1))
    return np.clip(looks[:, None, None] + rng.normal(0, 5, (64, 32, 16, 3)), 0, 255).astype(np.uint8)


def trained(backbone, crops, checkpoints=None, progress=silent, **recipe):
    model = ReidModel.open(str(backbone), Recipe(**recipe), checkpoints)
    model.fit(TrainingCrops(crops[::2], PERSON[::2], ~np.eye(4, dtype=bool)), progress)
    return model


def test_the_trained_model_knows_who_is_who(tiny_backbone, crops):
    def separation(model):
        vectors = model.embed(crops)
        similarity, same = vectors[1::2] @ vectors[::2].T, PERSON[1::2, None] == PERSON[::2]
        return (similarity[same][:, None] > similarity[~same]).mean()

    model = trained(tiny_backbone, crops, steps=40)
    assert separation(ReidModel.open(str(tiny_backbone))) < 0.9 < separation(model)
    assert model.card.curve[-1].identity_loss < model.card.curve[0].identity_loss


@pytest.mark.parametrize("change", [{}, {"seed": 1}, {"circle_loss": False}, {"erasing": False}])
def test_a_recipe_repeats_exactly_and_each_of_its_parts_matters(tiny_backbone, crops, change):
    usual, other = (trained(tiny_backbone, crops, steps=3, **recipe).embed(crops) for recipe in ({}, change))
    assert np.array_equal(usual, other) == (not change)


def test_an_interrupted_training_goes_on_and_ends_as_an_unbroken_one(tiny_backbone, crops, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_EVERY_S", -1)

    def interrupt(stage, fraction):
        if fraction > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(tiny_backbone, crops, tmp_path, interrupt, steps=8)
    another, resumed = [], []
    trained(tiny_backbone, crops, tmp_path, lambda _, fraction: another.append(fraction), steps=8, seed=1)
    model = trained(tiny_backbone, crops, tmp_path, lambda _, fraction: resumed.append(fraction), steps=8)
    unbroken = trained(tiny_backbone, crops, steps=8)
    assert (another[0], resumed[0]) == pytest.approx((0, 0.45))
    assert np.array_equal(model.embed(crops), unbroken.embed(crops))
    assert model.card == unbroken.card
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("overlap", [True, False])
def test_only_tracklets_that_overlap_in_time_are_negatives(overlap):
    alike, tracklet = torch.ones(4, 8), torch.tensor([0, 0, 1, 1])
    different = torch.tensor([[False, overlap], [overlap, False]])
    identity, _ = training.identity_loss(alike, torch.ones(2, 8), tracklet, different)
    assert identity == pytest.approx(np.log(2) if overlap else 0, abs=1e-5)
    assert (training.circle_loss(alike, tracklet, different) > 1) == overlap


def test_people_of_two_recordings_are_not_taught_to_differ(crops):
    one = TrainingCrops(crops[:2], np.arange(2), ~np.eye(2, dtype=bool))
    both = side_by_side([one, one])
    assert both.tracklet.tolist() == [0, 1, 2, 3]
    assert np.argwhere(both.different).tolist() == [[0, 1], [1, 0], [2, 3], [3, 2]]


def test_whitening_weighs_a_small_steady_difference_over_a_large_unsteady_one():
    rng = np.random.default_rng(0)
    features = rng.normal(0, 0.1, (64, 200)) + np.c_[rng.normal(0, 5, 64), np.eye(4)[PERSON], np.zeros((64, 195))]

    centre, matrix = whitening(features[::2], PERSON[::2], 128)
    whitened = (features - centre) @ matrix.T
    similarity, same = unit(whitened[1::2]) @ unit(whitened[::2]).T, PERSON[1::2, None] == PERSON[::2]
    plain = unit(features[1::2]) @ unit(features[::2]).T
    assert (plain[same][:, None] > plain[~same]).mean() < 0.7
    assert (similarity[same][:, None] > similarity[~same]).mean() > 0.95


def test_a_batch_has_equally_many_crops_of_each_of_its_tracklets():
    tracklet = np.repeat(np.arange(12), np.arange(12) * 10 + 2)
    batch = training.balanced_batch(np.random.default_rng(0), tracklet, ~np.eye(12, dtype=bool))
    assert np.unique(tracklet[batch], return_counts=True)[1].tolist() == [4] * 8


def test_a_backbone_has_the_weights_of_its_folder(tiny_backbone):
    stored, (_, backbone) = load_file(tiny_backbone / "model.safetensors"), load_backbone(str(tiny_backbone))
    assert all(torch.equal(tensor, stored[name]) for name, tensor in backbone.state_dict().items())


@pytest.mark.parametrize("name", BACKBONES.values())
def test_each_named_architecture_takes_a_crop(name):
    plain = name.removeprefix("timm/").partition(".")[0]
    architecture = Architecture(backbone=name, name=plain, mean=(0, 0, 0), std=(1, 1, 1))
    with torch.inference_mode():
        vectors = ReidNetwork(architecture, build_backbone(architecture)).eval()(torch.rand(1, 3, 128, 64))
    assert vectors.shape == (1, 128)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("test_resnet", {}),
        ("test_resnet", {"num_classes": 0, "global_pool": "", "act_layer": "gelu", "block_args": {"attn_layer": "se"}}),
        ("test_efficientnet", {"num_classes": 751, "pad_type": "same"}),
        ("test_convnext", {"dims": (8, 16, 24, 32), "ls_init_value": 0.5}),
        ("test_vit", {"img_size": (256, 128)}),
        ("swin_tiny_patch4_window7_224", {"embed_dim": 6, "depths": (1, 1, 1, 1), "window_size": (2, 2)}),
        ("swinv2_tiny_window8_256", {"embed_dim": 6, "depths": (1, 1, 1, 1), "pretrained_window_sizes": (4, 4, 4, 4)}),
    ],
)
def test_a_backbone_that_timm_has_saved_keeps_its_weights_and_embeds(name, arguments, tmp_path):
    original = timm.create_model(name, **arguments)
    save_for_hf(original, tmp_path, safe_serialization=True)
    _, backbone = load_backbone(str(tmp_path))
    # The wrapper renames the layers, and the positions of a transformer are resampled to the crop.
    saved = {each.detach().numpy().tobytes() for each in original.parameters()}
    changed = [key for key, each in backbone.named_parameters() if each.detach().numpy().tobytes() not in saved]
    assert changed == (["model.pos_embed"] if name == "test_vit" else [])
    model = ReidModel.open(str(tmp_path))
    model.save(tmp_path / "ours.safetensors", [])
    crops = np.random.default_rng(0).integers(0, 256, (2, 128, 64, 3), np.uint8)
    assert np.array_equal(ReidModel.open(tmp_path / "ours.safetensors").embed(crops), model.embed(crops))


def test_a_saved_backbone_gives_the_features_of_the_network_that_was_saved(tmp_path):
    original = timm.create_model("test_resnet", global_pool="max", act_layer="gelu", zero_init_last=False).eval()
    save_for_hf(original, tmp_path, safe_serialization=True)
    architecture, backbone = load_backbone(str(tmp_path))
    assert architecture.model_args["act_layer"] == "gelu"
    crops = torch.randn(2, 3, 128, 64, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(backbone.eval()(crops), original.forward_intermediates(crops, [-2])[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"checkpoint_path": "weights"}, "'checkpoint_path' does not describe the network"),
        ({"pretrained_cfg_overlay": {"file": "weights"}}, "'pretrained_cfg_overlay' does not describe the network"),
        ({"block_args": [{"pretrained": True}]}, "'pretrained' does not describe the network"),
        ({"act_layer": "../weights.pth"}, "act_layer must be a plain word"),
        ({"block_args": {"attn_layer": ["hf-hub:some/model"]}}, "attn_layer must be a plain word"),
    ],
)
def test_a_backbones_config_cannot_name_something_to_load(tiny_backbone, tmp_path, arguments, message):
    shutil.copy(tiny_backbone / "model.safetensors", tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"architecture": "test_resnet", "model_args": arguments}))
    with pytest.raises(InputError, match=message):
        load_backbone(str(tmp_path))


def test_every_argument_of_timms_loader_is_refused():
    loaders = (timm.create_model, timm.models.build_model_with_cfg)
    for name in {name for loader in loaders for name in inspect.signature(loader).parameters} - {"kwargs"}:
        with pytest.raises(ValueError, match="does not describe the network"):
            Architecture(backbone="", name="test_resnet", model_args={name: "word"}, mean=(0, 0, 0), std=(1, 1, 1))


def test_a_backbone_with_only_a_pickle_is_refused(tiny_backbone, tmp_path):
    shutil.copy(tiny_backbone / "config.json", tmp_path)
    torch.save(timm.create_model("test_resnet").state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"cannot load the backbone .* safetensors"):
        load_backbone(str(tmp_path))


def test_a_backbone_that_cannot_be_downloaded_says_what_to_do(monkeypatch):
    def offline(*_):
        raise ConnectionError("no route to host")

    monkeypatch.setattr("annotator.vision.reid.backbones.hf_hub_download", offline)
    with pytest.raises(InputError, match=r"swin_tiny.*no route to host.*into a folder and set ANNOTATOR_BACKBONE"):
        load_backbone("swin")


def test_a_saved_model_opens_without_its_backbone(tiny_backbone, crops, tmp_path):
    model = trained(shutil.copytree(tiny_backbone, tmp_path / "backbone"), crops, steps=2)
    model.save(tmp_path / "model.safetensors", [])
    shutil.rmtree(tmp_path / "backbone")
    assert np.array_equal(ReidModel.open(tmp_path / "model.safetensors").embed(crops), model.embed(crops))


@pytest.mark.parametrize(
    ("architecture", "message"),
    [
        ({"name": "test_efficientnet"}, "do not fit the architecture"),
        ({"name": "local-dir:folder"}, "description"),
        ({"model_args": {"checkpoint_path": "weights.pth"}}, "description"),
    ],
)
def test_a_file_cannot_name_anything_but_its_own_architecture(tiny_backbone, tmp_path, architecture, message):
    ReidModel.open(str(tiny_backbone)).save(path := tmp_path / "model.safetensors", [])
    with safe_open(path, "pt") as file:
        card = json.loads(file.metadata()[METADATA_KEY])
    card["architecture"] |= architecture
    save_file(load_file(path), edited := tmp_path / "edited.safetensors", {METADATA_KEY: json.dumps(card)})
    with pytest.raises(InputError, match=message):
        ReidModel.open(edited)
