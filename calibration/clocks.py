"""Which cameras keep their clocks when the clocks are made to agree."""

from collections.abc import Mapping


def held_camera(corrections: Mapping[str, float], tolerance_s: float) -> str:
    """The first camera of the largest group whose clocks need the same correction.

    Labels can only have been right in cameras whose clocks agreed, so holding that group keeps them right there.
    """
    return max(
        corrections, key=lambda name: sum(abs(each - corrections[name]) < tolerance_s for each in corrections.values())
    )
