import pytest

from annotator.data.growing import GrowingTable
from annotator.data.tables import Tracks
from tests.scenes import walkers


@pytest.mark.parametrize("cuts", [[], [(0, 0)], [(0, 5), (5, 5), (5, 48)]])
def test_a_grown_table_is_its_parts_one_after_another(cuts):
    tracks, growing = walkers(16).with_classes({2: "child"}), GrowingTable(Tracks)
    for start, stop in cuts:
        growing.add(tracks[start:stop])
    grown, expected = growing.finish(), tracks[: cuts[-1][1] if cuts else 0]
    for name, column in expected.columns().items():
        assert grown.columns()[name].tolist() == column.tolist()
