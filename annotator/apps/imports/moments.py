"""One recording's picture by its own clock, for looking at views before their clocks are known to agree."""

import numpy as np
from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes

from annotator.apps.sequences.pictures import encode
from annotator.formats.footage import Reel
from annotator.formats.scene import nearest

JPEG = {(200, "image/jpeg"): OpenApiTypes.BINARY}


def moment(
    reel: Reel | None, time: float, step: int, width: int | None = None, fps: float | None = None
) -> HttpResponse:
    """The picture nearest to `time`, or `step` pictures on. The headers say which it is."""
    if reel is None:
        raise Http404("There is no such recording.")
    recording = reel.recording.at_rate(fps) if fps else reel.recording
    row = int(np.clip(nearest(recording.times, np.array([time]), np.inf)[0] + step, 0, len(recording.times) - 1))
    headers = {
        "Picture-Number": str(recording.numbers[row]),
        "Picture-Time": str(recording.times[row]),
        "Cache-Control": "private, no-store",
    }
    return HttpResponse(encode(reel.read(row, width)), "image/jpeg", headers=headers)
