import csv

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessor

from annotator.vision.costs import detector_input_size, tracking_seconds
from annotator.vision.detection import labels_of, load_detector
from annotator.vision.detection.boxes import corners_of, matches
from calibration.errors import InputError


def rigged_detector(folder, labels, **preprocessing):
    """Saves a detector whose one guess is always its first class, in the middle half of the picture."""
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = YolosConfig(**sizes, image_size=[32, 32], num_detection_tokens=1, id2label=dict(enumerate(labels)))
    model = YolosForObjectDetection(config)
    with torch.no_grad():
        for head in (model.bbox_predictor, model.class_labels_classifier):
            head.layers[-1].weight.zero_()
            head.layers[-1].bias.zero_()
        model.class_labels_classifier.layers[-1].bias[0] = 10
    model.save_pretrained(folder)
    YolosImageProcessor(**preprocessing).save_pretrained(folder)
    return model


@pytest.mark.parametrize(("labels", "boxes"), [(["Person", "dog"], [[80, 60, 160, 120]]), (["dog", "person"], [])])
def test_a_detector_from_a_folder_gives_people_only_in_the_picture_s_pixels(tmp_path, labels, boxes):
    rigged_detector(tmp_path, labels)
    found, scores = load_detector(str(tmp_path)).detect(np.zeros((240, 320, 3), np.uint8))
    assert found.tolist() == boxes
    assert scores == pytest.approx([1] * len(boxes), abs=0.01)


def test_the_boxes_of_a_detector_that_was_fine_tuned_on_padded_pictures_are_shares_of_the_padded_picture(tmp_path):
    size, pad_size = {"max_height": 480, "max_width": 480}, {"height": 480, "width": 480}
    rigged_detector(tmp_path, ["person", "dog"], size=size, do_pad=True, pad_size=pad_size)
    detector = load_detector(str(tmp_path))
    # The padded picture is 1920 pixels square, and its middle half is cut off at the picture's bottom.
    assert detector.detect(np.zeros((1080, 1920, 3), np.uint8))[0] == pytest.approx(np.array([[480, 480, 960, 600]]))
    assert detector.needs_whole_pictures


def test_a_detector_gives_each_box_its_label_in_lower_case(tmp_path):
    rigged_detector(tmp_path, ["Car", "Pedestrian"])
    detector = load_detector(str(tmp_path))
    assert labels_of(detector) == ["car", "person"]
    assert detector.detect_all(np.zeros((240, 320, 3), np.uint8))[2] == ["car"]


@pytest.mark.parametrize("labels", [["dog", "cat"], ["car"]])
def test_a_detector_with_no_class_for_people_is_refused(tmp_path, labels):
    rigged_detector(tmp_path, labels)
    with pytest.raises(InputError, match="no class for people"):
        load_detector(str(tmp_path))


def test_a_detector_with_only_a_pickle_is_refused(tmp_path):
    torch.save(rigged_detector(tmp_path, ["person", "dog"]).state_dict(), tmp_path / "pytorch_model.bin")
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"cannot load the detector .* safetensors"):
        load_detector(str(tmp_path))


def test_detr_finds_the_boxes_published_with_terrace(shared):
    case = shared / "cases" / "terrace"
    with (case / "detections.csv").open() as table:
        rows = [row for row in csv.reader(table) if row[:2] == ["1000", "C3"]]
    boxes, scores = load_detector("facebook/detr-resnet-50").detect(np.array(Image.open(case / "frames/C3/1000.jpg")))
    assert np.c_[boxes, scores] == pytest.approx(np.array(rows)[:, 2:].astype(float), abs=0.3)


@pytest.mark.thorough
def test_detr_in_8_bits_finds_the_people_that_it_finds_in_torch(shared):
    detector = load_detector("facebook/detr-resnet-50")
    picture = np.array(Image.open(shared / "cases/terrace/frames/C3/1000.jpg").resize((480, 384)))
    (found,), (boxes, scores) = detector.find([picture]), detector.detect(np.array(picture))
    sure = corners_of(boxes[scores > 0.9])
    # One of the people is mostly hidden, and the extent of that box is a guess.
    assert (matches(sure, found.corners, 0.5) >= 0).all()
    assert (matches(sure, found.corners, 0.8) >= 0).sum() >= 3


@pytest.mark.parametrize(("picture", "seen"), [((360, 288), (480, 384)), ((3840, 2160), (960, 540))])
def test_small_pictures_are_enlarged_and_large_ones_shrunk(picture, seen):
    assert detector_input_size(picture) == seen


def test_the_estimate_grows_with_each_kind_of_work():
    work = [(500, 0, True), (9000, 0, True), (9000, 500, False), (9000, 500, True)]
    assert (np.diff([tracking_seconds(*each) for each in work]) > 0).all()
