"""CAN (Narayan et al.): a small network weighs each of a tracklet's embeddings, knowing what it is compared with."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, normalize

from annotator.data.columns import rows_by
from annotator.vision.devices import one_thread
from annotator.vision.progress import Progress, reporting
from annotator.vision.reid.embedded import Embedded
from annotator.vision.reid.pooling import mean_vectors
from annotator.vision.reid.samples import Samples
from annotator.vision.reid.training import balanced_batch, identity_loss
from calibration.arrays import Bools, Floats, Ints
from calibration.camera import Camera

STEPS = 200
_WIDTHS = (64, 32, 16)
_RATE = 2e-3
# The cost is gallery times probes, so a long tracklet is represented by this many of each, spread over it.
_MOST_GALLERY, _MOST_PROBES = 32, 8
_TRAINING_GALLERY = (2, 12)
_PAIRS_AT_ONCE = 128


class EvalNet(nn.Module):
    """Four fully connected layers, with batch norm and ReLU between them."""

    def __init__(self, features: int, metadata: int) -> None:
        super().__init__()
        widths = (features + 2 * metadata, *_WIDTHS)
        hidden = [layer for a, b in pairwise(widths) for layer in (nn.Linear(a, b), nn.BatchNorm1d(b), nn.ReLU())]
        last = nn.Linear(widths[-1], 1)
        # Equal weights, so that it starts as mean pooling.
        nn.init.zeros_(last.weight)
        self.layers = nn.Sequential(*hidden, last)

    def forward(self, gallery: Tensor, gallery_metadata: Tensor, probe_metadata: Tensor, index: Tensor) -> Tensor:
        """Eq. 2 for many tracklets of any lengths at once: `index` gives each row of the gallery its tracklet.

        `probe_metadata` has a row a tracklet. The weights are a softmax within each.
        """
        logits = self.layers(torch.cat([gallery, gallery_metadata, probe_metadata[index]], dim=1))[:, 0]
        count = len(probe_metadata)
        largest = logits.new_full((count,), -torch.inf).scatter_reduce(0, index, logits.detach(), "amax")
        weights = (logits - largest[index]).exp()
        weights = weights / weights.new_zeros(count).index_add(0, index, weights)[index]
        return gallery.new_zeros(count, gallery.shape[1]).index_add(0, index, weights[:, None] * gallery)


class CanPooling:
    """A `Pooling`. It knows the cameras by number, so it is trained for each recording, which takes seconds."""

    def __init__(self, cameras: Sequence[Camera], dimensions: int, seed: int = 0) -> None:
        self._sizes, self._seed = np.array([[camera.width, camera.height] * 2 for camera in cameras]), seed
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.network = EvalNet(dimensions, self._metadata(Samples.empty()).shape[1]).eval()

    @one_thread()
    def fit(self, embedded: Embedded, tracklet: Ints, different: Bools, progress: Progress) -> None:
        """With the match loss and the class loss (eq. 3 to 5). Only tracklets known to differ count as no match."""
        rng, own = np.random.default_rng(self._seed), rows_by(tracklet)
        vectors, metadata = torch.from_numpy(embedded.vectors), self._metadata(embedded.samples)
        centres = nn.Parameter(torch.from_numpy(mean_vectors(embedded.vectors, tracklet)))
        optimiser = torch.optim.Adam([*self.network.parameters(), centres], _RATE)
        self.network.train()
        for _ in reporting(progress, "Learning to pool tracklets", range(STEPS)):
            probes = balanced_batch(rng, tracklet, different)
            chosen = np.unique(tracklet[probes])
            probe, target = np.nonzero((tracklet[probes, None] == chosen) | different[tracklet[probes]][:, chosen])
            galleries = [_stretch(rng, own[number]) for number in chosen]
            pooled = self._pooled(vectors, metadata, [galleries[each] for each in target], probes[probe])
            same = torch.from_numpy(tracklet[probes[probe]] == chosen[target]).float()
            match = ((cosine_similarity(pooled, vectors[probes[probe]]) - same) ** 2).mean()
            classes, _ = identity_loss(pooled, centres, torch.from_numpy(chosen[target]), torch.from_numpy(different))
            optimiser.zero_grad()
            (match + classes).backward()
            optimiser.step()
        self.network.eval()

    @one_thread()
    @torch.inference_mode()
    def __call__(self, embedded: Embedded, tracklet: Ints, pairs: Ints) -> Floats:
        """The weights depend on the probe, so each tracklet takes that part in turn and the two scores are averaged."""
        vectors, metadata, own = torch.from_numpy(embedded.vectors), self._metadata(embedded.samples), rows_by(tracklet)
        galleries, probes = ([_spread(rows, most) for rows in own] for most in (_MOST_GALLERY, _MOST_PROBES))
        directed, scores = np.r_[pairs, pairs[:, ::-1]], [np.empty(0)]
        for first in range(0, len(directed), _PAIRS_AT_ONCE):
            gallery, probe = directed[first : first + _PAIRS_AT_ONCE].T
            counts, asking = np.array([len(probes[each]) for each in probe]), [probes[each] for each in probe]
            pair, rows = np.repeat(np.arange(len(counts)), counts), np.concatenate(asking)
            pooled = self._pooled(vectors, metadata, [galleries[each] for each in gallery[pair]], rows)
            cosines = (normalize(pooled) * vectors[rows]).sum(dim=1).numpy()
            scores.append(np.bincount(pair, cosines) / counts)
        return np.asarray(np.concatenate(scores).reshape(2, -1).mean(axis=0))

    def _pooled(self, vectors: Tensor, metadata: Tensor, galleries: list[Ints], probes: Ints) -> Tensor:
        """One vector for each gallery, as weighed for its own probe."""
        sizes, rows = np.array([len(each) for each in galleries]), np.concatenate(galleries)
        index = torch.from_numpy(np.repeat(np.arange(len(sizes)), sizes))
        pooled: Tensor = self.network(vectors[rows], metadata[rows], metadata[probes], index)
        return pooled

    def _metadata(self, samples: Samples) -> Tensor:
        """The box as shares of its picture, how much of it is hidden, and the camera, which is not a quantity."""
        columns = [samples.box / self._sizes[samples.camera], samples.hidden, np.eye(len(self._sizes))[samples.camera]]
        return torch.from_numpy(np.column_stack(columns).astype(np.float32))


def _stretch(rng: np.random.Generator, rows: Ints) -> Ints:
    """A few in a row, as in the short tracklets whose pooling matters most."""
    size = min(int(rng.integers(*_TRAINING_GALLERY, endpoint=True)), len(rows))
    first = rng.integers(len(rows) - size + 1)
    return rows[first : first + size]


def _spread(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).round().astype(np.int64)]
