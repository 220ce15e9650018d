import numpy as np

from annotator.vision.tracking.association.linking import Linker, Round
from annotator.vision.tracking.association.stitching import stitch
from annotator.vision.tracking.association.tracklets import Tracklets
from annotator.vision.tracking.graph.tracklet_graph import ALONGSIDE
from annotator.vision.tracking.measurement.observations import Observations, Ties
from annotator.vision.tracking.measurement.rig import Rig
from annotator.vision.tracking.measurement.smoother import Motion
from tests.vision.staging import corner_cameras


class NeverAlongside:
    def score_links(self, graph):
        return np.where(graph.link_features[:, ALONGSIDE] > 0, -5.0, 5.0)


def test_a_stray_start_no_longer_keeps_two_tracklets_apart_and_a_harmless_one_stays():
    # One walker. The first tracklet begins with one view; the second does too, while the first still runs.
    instant = np.r_[0:6, 4:10]
    views = np.array([1, 3, 3, 3, 3, 3, 1, 1, 3, 3, 3, 3])
    rows = np.where(np.arange(4) < views[:, None], np.arange(48).reshape(12, 4), -1)
    position, covariance = np.c_[instant / 2, np.zeros(12)], np.tile(0.01 * np.eye(2), (12, 1, 1))
    in_view, quality = np.ones((12, 4)), np.zeros((12, 14), np.float32)
    observations = Observations(
        instant, instant / 2, rows, position, covariance, np.full(12, 1.7), in_view, in_view, quality
    )

    linker = Linker(Rig(corner_cameras()), NeverAlongside(), Ties.empty(), Motion(), (0, 4.5))
    apart = Tracklets(observations, np.repeat([0, 1], 6), Motion())
    stitched, links = stitch(linker, apart, [Round(0.5, 1, 2)], lambda *_: None)
    assert stitched.length.tolist() == [10, 1, 1]
    assert stitched.observations.instant.tolist() == [*range(10), 4, 5]
    assert (links.rows // 4).tolist() == [[5, 8]]
