"""Log odds for the nodes and edges of both graphs: from the networks, or from hand-set rules to compare them with."""

from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from scipy.special import logit
from torch import Tensor, nn
from torch.nn.functional import pad

from annotator.data.columns import Features
from annotator.data.files import write_whole
from annotator.vision.devices import one_thread
from annotator.vision.tracking.association.states import GAP_S
from annotator.vision.tracking.graph import tracklet_graph as second
from annotator.vision.tracking.graph.box_graph import Graph
from annotator.vision.tracking.graph.network import BoxHeads, BoxNetwork, StateNetwork, TrackletNetwork
from annotator.vision.tracking.graph.picture_edges import TEMPORAL_COST
from annotator.vision.tracking.graph.view_edges import VIEW_COST, VIEW_DISSENT, VIEW_SUPPORT
from annotator.vision.tracking.measurement.observations import UNSEEN, VIEWS
from annotator.vision.tracking.settings import Settings
from calibration.arrays import Floats
from calibration.errors import InputError

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "tracker.safetensors"
_INPUTS_OF_0_2_0 = {"tracklets.encode_link.0.weight": 71, "steps.classify.0.weight": 106}


class Scorer(Protocol):
    def score_boxes(self, graph: Graph, settings: Settings) -> BoxHeads[Floats]: ...

    def score_links(self, graph: second.TrackletGraph) -> Floats: ...

    def score_states(self, features: Features) -> Floats: ...


class Networks(nn.Module):
    """They run on the CPU even beside a GPU: the graphs are small, and results stay the same everywhere."""

    def __init__(self) -> None:
        super().__init__()
        # Weights files name their tensors by these attributes. `steps` is the network of track states.
        self.boxes, self.tracklets, self.steps = BoxNetwork(), TrackletNetwork(), StateNetwork()

    @classmethod
    def load(cls, path: Path | None = None) -> "Networks":
        path = path or SHIPPED_WEIGHTS
        networks = cls()
        try:
            networks.load_state_dict(_widened(load_file(path), networks.state_dict()))
        except (OSError, SafetensorError) as error:
            raise InputError(f"cannot be read as a safetensors file ({error})", path) from error
        except RuntimeError as error:
            raise InputError(
                "holds the weights of another model, or of another version of the tracker", path
            ) from error
        return networks

    def save(self, path: Path) -> None:
        # `save_file` would make it readable by its owner alone.
        write_whole(path, save(self.state_dict()))

    @one_thread()
    @torch.inference_mode()
    def score_boxes(self, graph: Graph, settings: Settings) -> BoxHeads[Floats]:
        return BoxHeads(*(logits.double().numpy() for logits in self.boxes(graph, settings)))

    @one_thread()
    @torch.inference_mode()
    def score_links(self, graph: second.TrackletGraph) -> Floats:
        return np.asarray(self.tracklets(graph).numpy(), float)

    @one_thread()
    @torch.inference_mode()
    def score_states(self, features: Features) -> Floats:
        return np.asarray(self.steps(features).numpy(), float)


def _widened(stored: dict[str, Tensor], wanted: dict[str, Tensor]) -> dict[str, Tensor]:
    """Models that were fine-tuned with 0.2.0 lack the last features of links and states. Those get no weight."""
    for name, inputs in _INPUTS_OF_0_2_0.items():
        if name in stored and stored[name].shape[1:] == (inputs,):
            stored[name] = pad(stored[name], (0, wanted[name].shape[1] - inputs))
    return stored


class HandSet:
    """Plain likelihood rules on the same features. They are the ablation's yardstick, and training starts from them."""

    def score_boxes(self, graph: Graph, settings: Settings) -> BoxHeads[Floats]:
        cost, support, dissent = np.expm1(
            graph.view.features[:, [VIEW_COST, VIEW_SUPPORT, VIEW_DISSENT]].T.astype(float)
        )
        doubt = 3 * (1 - graph.boxes.score[graph.view.ends]).sum(axis=1)
        return BoxHeads(
            real=6 * graph.boxes.score - 3.5,
            feet_hidden=logit(np.maximum(graph.boxes.feet_hidden, 0.05)),
            temporal=2.5 - np.expm1(graph.temporal.features[:, TEMPORAL_COST].astype(float)),
            view=2.5 - cost + support - 0.7 * dissent - doubt,
        )

    def score_links(self, graph: second.TrackletGraph) -> Floats:
        link = graph.link_features.T.astype(float)
        motion = (np.expm1(link[second.FORWARD_COST]) + np.expm1(link[second.BACKWARD_COST])) / 4
        following = 2 - motion - 2 * link[second.SPREAD] + 1.5 * link[second.VOTE] - 0.5 * link[second.GAP]
        following += np.minimum(_support(graph.features)[graph.ends].min(axis=1), 1)
        alongside = 4 - 5 * link[second.APART] - 6 * link[second.CLASH]
        return np.asarray(np.where(link[second.ALONGSIDE] > 0, alongside, following))

    def score_states(self, features: Features) -> Floats:
        evidence = _support(features) + 2.5 * np.minimum(features[:, second.LENGTH], 1.3) - features[:, GAP_S]
        return np.asarray(2.7 * evidence - 7)


def _support(of_tracklets: Features) -> Floats:
    """The views that see someone, against those that should have."""
    return np.asarray(2.5 * of_tracklets[:, VIEWS] - 1.5 * of_tracklets[:, UNSEEN], float)
