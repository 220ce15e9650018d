"""One recording as one embedder sees it. No box is embedded twice."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from annotator.vision.progress import Progress, portion
from annotator.vision.reid.embedded import Embedded, embed_crops, embed_samples
from annotator.vision.reid.embedder import Embedder, TrainingCrops
from annotator.vision.reid.samples import Pictures, Samples
from calibration.arrays import Picture
from calibration.camera import Camera

# Enough to know somebody by, from several sides.
CROPS_A_TRACK = 32

Embedding = Callable[[Embedder, Sequence[Camera], Samples, Pictures, Progress], Embedded]


class EmbeddingCache:
    def __init__(
        self,
        cameras: Sequence[Camera],
        pictures: Pictures,
        embedder: Embedder,
        known: Embedded | None = None,
        embedding: Embedding = embed_samples,
    ) -> None:
        """`known` are embeddings that this embedder has already made of this recording."""
        self.cameras, self.pictures, self.embedder = cameras, pictures, embedder
        self._embedding = embedding
        self.known = known or Embedded.empty()
        # Whether tracking has found enough people here to go by their appearance.
        self.used = False

    def learn(self, examples: TrainingCrops, samples: Samples, crops: Picture, progress: Progress) -> Embedded:
        """Trains the embedder, which makes what was known useless, and embeds `crops` while they are in memory."""
        self.embedder.fit(examples, portion(progress, 0, 0.85))
        self.known = Embedded(samples, embed_crops(self.embedder, crops, portion(progress, 0.85, 1)))
        return self.known

    def embed(self, samples: Samples, progress: Progress) -> Embedded:
        """Those of `samples` that have a crop."""
        recalled, rest = self.known.recall(samples)
        new = self._embedding(self.embedder, self.cameras, rest, self.pictures, progress)
        self.known = Embedded.concatenate([self.known, new])
        return Embedded.concatenate([recalled, new])

    def topped_up(self, parts: Iterable[Samples], progress: Progress) -> Embedded:
        """The samples that are known, and as many more as it takes for every track to have enough.

        A track's samples are all in one of the `parts`.
        """
        recalled, lacking = [], []
        for samples in parts:
            progress("Choosing crops", 0)
            known, rest = self.known.recall(samples)
            recalled.append(known)
            lacking.append(rest.topping_up(known.samples.person, CROPS_A_TRACK))
        wanted = Samples.concatenate(lacking)
        return Embedded.concatenate(
            [*recalled, self.embed(wanted[np.lexsort((wanted.camera, wanted.frame))], progress)]
        )
