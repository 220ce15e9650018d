from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import shapely
from scipy.stats import chisquare

from annotator.data.spans import Spans
from annotator.data.tables import Instants
from annotator.vision.audit.patches import patches_of, shape_of, views_of
from annotator.vision.audit.sampling import Sample
from calibration.errors import InputError
from calibration.region import Region
from tests.scenes import FPS, REGION, corner_cameras, walkers

INSTANTS = Instants(np.arange(20), np.arange(20) / FPS)
# One person throughout, one for two frames, and one with a gap.
SPANS = Spans(*np.array([(1, 0, 19, 0), (2, 5, 6, 0), (3, 16, 19, 0), (3, 0, 2, 0)]).T)


def drawn(count, seed=0, renumber=lambda ids: ids):
    rows = walkers(20)
    rows = rows[
        [
            ((SPANS.id == n) & (SPANS.first <= f) & (f <= SPANS.last)).any()
            for n, f in zip(rows.id, rows.frame, strict=True)
        ]
    ]
    rows = replace(rows, id=renumber(rows.id)).in_frame_order()
    sample = Sample(seed, INSTANTS, replace(SPANS, id=renumber(SPANS.id)))
    return [sample.stretch(index, lambda frame: rows.between(frame, frame)) for index in range(count)]


def test_every_labelled_position_is_equally_likely():
    counts = Counter((each.number, each.frame) for each in drawn(1000))
    assert len(counts) == 20 + 2 + 7
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_a_stretch_crosses_a_gap_and_its_second_moment_is_anywhere_in_the_track():
    own = [each for each in drawn(300) if each.number == 3]
    assert next(each for each in own if each.frame == 1).frames.tolist() == [0, 1, 2, 16, 17, 18]
    assert {each.other for each in own} == {0, 1, 2, 16, 17, 18, 19}


def test_the_sample_follows_the_seed_and_not_the_numbers():
    places = [(each.number, each.frame) for each in drawn(20)]
    assert [(9 - each.number, each.frame) for each in drawn(20, renumber=lambda ids: 9 - ids)] == places
    assert [(each.number, each.frame) for each in drawn(20, seed=1)] != places


@pytest.mark.parametrize(
    "region", [REGION, Region.from_json([[-4, -4], [4, -4], [4, 4], [2, 4], [2, -2], [-2, -2], [-2, 4], [-4, 4]])]
)
def test_patches_cover_the_region_once_in_equal_parts(region):
    shapes = [shape_of(each) for each in patches_of(corner_cameras(), region, 5.5)]
    area = shapely.Polygon(region.corners).area
    assert [each.area for each in shapes] == pytest.approx([area / 5] * 5, rel=0.1)
    assert (shapely.union_all(shapes).area, sum(each.area for each in shapes)) == pytest.approx((area, area))


def test_without_a_region_the_patches_are_what_the_cameras_see_and_stay_small():
    shapes = [shape_of(each) for each in patches_of(corner_cameras(), None, 0.2)]
    assert len(shapes) > 1
    assert shapely.union_all(shapes).contains(shapely.box(*REGION.bounds))
    with pytest.raises(InputError, match="no camera sees"):
        patches_of(corner_cameras(), Region(500, 500, 510, 510), 1)


def test_a_patch_is_shown_by_the_nearest_cameras_that_have_a_picture():
    near_the_first = [[[-3, -3], [-2, -3], [-2, -2], [-3, -2]]]
    assert views_of(corner_cameras(), near_the_first, np.ones(4, bool))[0] == 0
    assert views_of(corner_cameras(), near_the_first, np.arange(4) == 2) == [2]
