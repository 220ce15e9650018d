"""Retrieval on EPFL Terrace: who is asked for, among whom, and from which views."""

from dataclasses import asdict

import numpy as np

from annotator.data.columns import rank_within
from annotator.formats import loose_files, tracks_csv
from annotator.vision.progress import silent
from annotator.vision.reid.embedded import Embedded, embed_crops
from annotator.vision.reid.retrieval import DEFAULT_AGGREGATOR, Sets, earlier, retrieve
from annotator.vision.reid.samples import MOST_HIDDEN, cut, of_labels
from tests.benchmarks.commands import SHARED

CASE = SHARED / "cases/terrace"
FPS, LAST_TRAINED, FIRST_ASKED = 25, 2000, 2250


class Terrace:
    """The gallery is the labelled frames up to frame 2000. The queries are all those from 2250, of its people."""

    def __init__(self):
        self.footage, self.detections = loose_files.read(CASE / "cameras.json", CASE / "detections.csv", FPS, CASE)
        self.truth = tracks_csv.read(CASE / "truth.csv").tracks.in_frame_order()
        known = np.isin(self.truth.id, self.truth.id[self.truth.frame <= LAST_TRAINED])
        samples = of_labels(self.footage.cameras, self.truth, self.detections)
        wanted = (samples.frame <= LAST_TRAINED) | (samples.frame >= FIRST_ASKED)
        samples, crops = self.cut(samples[wanted & np.isin(samples.person, self.truth.id[known])])
        # The clear views, or else the least hidden one: no query is dropped for being hard.
        instant = np.unique(np.c_[samples.frame, samples.person], axis=0, return_inverse=True)[1].ravel()
        kept = (samples.hidden < MOST_HIDDEN) | (rank_within(instant, samples.hidden) == 0)
        self.samples, self.crops = samples[kept], crops[kept]
        asked = len(np.unique(instant[samples.frame >= FIRST_ASKED]))
        assert asked == (known & (self.truth.frame >= FIRST_ASKED)).sum(), "a labelled person has no crop"

    def cut(self, samples):
        return cut(self.footage.cameras, samples, self.footage.read, silent)

    def embed(self, model):
        """The gallery and the queries."""
        embedded = Embedded(self.samples, embed_crops(model, self.crops, silent))
        return embedded[self.samples.frame <= LAST_TRAINED], embedded[self.samples.frame >= FIRST_ASKED]


def sets_of(embedded, span):
    """`span` is "view", "instant" or "tracklet", which is three seconds."""
    samples = embedded.samples
    part = {"view": np.arange(len(samples)), "instant": samples.frame, "tracklet": samples.frame // (3 * FPS)}[span]
    return Sets.of(embedded.vectors, samples.person, samples.frame / FPS, part)


def ranks(gallery, queries, span, aggregator=DEFAULT_AGGREGATOR, consistent=True):
    """Whatever a query spans, it is compared with each of the gallery's frames."""
    asking, among = sets_of(queries, span), sets_of(gallery, "instant")
    itself = (asking.start[:, None] == among.start) & (asking.person[:, None] == among.person)
    return rounded(retrieve(asking, among, aggregator, earlier(asking, among) if consistent else ~itself))


def rounded(ranking):
    return {name: round(value, 3) for name, value in asdict(ranking).items()}
