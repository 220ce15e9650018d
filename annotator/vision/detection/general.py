"""The general detector: a pretrained transformers model, of whose classes only people are kept."""

import numpy as np
import torch

from annotator.vision.costs import detector_input_size
from annotator.vision.devices import best_device
from calibration.arrays import Floats, Picture
from calibration.errors import InputError

# Low, because the tracker weighs a doubtful box against the other views.
LEAST_SCORE = 0.3
_PERSON_LABELS = {"person", "pedestrian", "people", "human"}


class TransformersDetector:
    def __init__(self, name: str) -> None:
        # Importing transformers takes seconds, which a plugin should not pay.
        from transformers import AutoImageProcessor, AutoModelForObjectDetection

        try:
            self._processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForObjectDetection.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
        except Exception as error:
            # The hub, the file system and each model's own code all raise their own kinds.
            raise InputError(
                f"cannot load the detector {name!r}. It must be a transformers object detector with safetensors "
                f"weights, in a folder or on a model hub within reach. ({str(error).strip().partition(chr(10))[0]})"
            ) from error
        labels = model.config.id2label
        self._person_labels = [i for i, label in labels.items() if label.lower() in _PERSON_LABELS or len(labels) == 1]
        if not self._person_labels:
            raise InputError(f"the detector {name!r} has no class for people")
        self._device = best_device()
        self._model = model.to(self._device).eval()

    @torch.inference_mode()
    def detect(self, picture: Picture) -> tuple[Floats, Floats]:
        height, width = picture.shape[:2]
        options = {}
        # A model with a fixed input size, such as RT-DETR, keeps the one it was trained at.
        if self._processor.size.get("shortest_edge"):
            options["size"] = dict(zip(("width", "height"), detector_input_size((width, height)), strict=True))
        inputs = self._processor(
            images=np.array(picture), return_tensors="pt", input_data_format="channels_last", **options
        )
        (found,) = self._processor.post_process_object_detection(
            self._model(**inputs.to(self._device)), threshold=LEAST_SCORE, target_sizes=[(height, width)]
        )
        is_person = np.isin(found["labels"].cpu().numpy(), self._person_labels)
        corners = np.clip(found["boxes"].cpu().double().numpy(), 0, [width, height] * 2)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        kept = is_person & (boxes[:, 2:] > 0).all(axis=1)
        return boxes[kept], found["scores"].cpu().double().numpy()[kept]
