"""This app's part of the table in accounts/table.py."""

import io
import uuid
from functools import cache

from PIL import Image

from annotator.accounts.roles import Action
from annotator.calibrating import references, uploads
from annotator.calibrating.refitting import refit
from annotator.scenes import grounds
from annotator.scenes.selectors import newest_calibration
from annotator.scenes.services import add_calibration
from calibration.ground import Ground
from tests.calibrating.staging import NO_MARKS, board_video, nudged

C = "api/sequences/<int:sequence_id>/calibrating/"
ROUTES = [
    ("sequences/<int:sequence_id>/site/", "get", Action.CALIBRATE),
    ("api/sequences/<int:sequence_id>/grounds/<slug:key>/", "get", Action.VIEW),
    *((C + "site/", method, Action.CALIBRATE) for method in ("get", "put")),
    *((C + route, "post", Action.CALIBRATE) for route in ("site/ground/", "site/slide/")),
    ("sequences/<int:sequence_id>/calibrate/", "get", Action.CALIBRATE),
    *((C + route, "get", Action.CALIBRATE) for route in ("marks/", "plan/", "cloud/", "refit/", "refinement/")),
    *((C + route, "put", Action.CALIBRATE) for route in ("marks/", "plan/", "cloud/", "uploads/<uuid:upload>/")),
    *((C + route, "post", Action.CALIBRATE) for route in ("solution/", "board/", "slide/", "refit/", "refinement/")),
    *((C + "back/", method, Action.CALIBRATE) for method in ("get", "post")),
    (C + "refit/undo/", "post", Action.CALIBRATE),
]
UNVERSIONED = {
    (C + "marks/", "put"): "its `revision` is its base: a stale one is a 409",
    (C + "site/", "put"): "its `calibration` is its base: a stale one is a 409",
    (C + "refit/", "post"): "its `calibration` is its base: a stale one is a 409",
    (C + "uploads/<uuid:upload>/", "put"): "an upload is the sender's own, and changes nothing until it is used",
    (C + "site/ground/", "post"): "a ground is named by its content, and applies only once a site is saved with it",
    (C + "refinement/", "post"): "it starts a job whose result belongs to the version that the job reads",
    **{(C + route, "post"): "it only computes an answer" for route in ("solution/", "board/", "slide/", "site/slide/")},
}


@cache
def _files():
    Image.new("RGB", (8, 8)).save(plan := io.BytesIO(), "PNG")
    cloud = "\n".join(f"{row} {row} {row % 3} {row % 2} 0 0 0 1" for row in range(12)).encode()
    return {"plan/": ("plan.png", plan.getvalue()), "cloud/": ("points3D.txt", cloud)}


def prepare(sequence, admin, route, method):
    """Called before each allowed request. Returns the ids in its address, and the client's arguments or None."""
    route, upload = route.removeprefix(C), uuid.uuid4()
    if route.startswith("uploads/"):
        return {"upload": upload}, {"data": b"x", "content_type": "text/plain", "QUERY_STRING": "size=1&offset=0"}
    if route == "back/":
        return {}, {"data": {"id": upload, "version": 1}} | ({"format": "json"} if method == "post" else {})
    if route == "refit/undo/":
        refit(sequence, admin.user, upload, add_calibration(sequence, nudged(sequence)).version)
        return {}, {"data": {"refit": upload}, "format": "json"}
    if "/grounds/" in route:
        return {"key": grounds.store(sequence, Ground(1.0))}, None
    if route.startswith("site/") and method != "get":
        site = {"calibration": newest_calibration(sequence).version, "ground": "", "region": None, "ignored": {}}
        return {}, {"data": site, "format": "json"}
    body = {"revision": 0, "marks": NO_MARKS, **NO_MARKS, "camera": "C1", "squares": [6, 5], "model": "opencv"}
    if route in ("plan/", "cloud/", "board/"):
        name, content = _files().get(route) or ("board.mp4", board_video())
        uploads.receive(sequence, upload, len(content), 0, content)
        body |= {"upload": upload, "name": name}
        if method == "get":
            with uploads.taken(sequence, upload, name) as path:
                (references.store_plan if route == "plan/" else references.store_cloud)(sequence, path)
    if route == "refit/":
        body |= {"id": upload, "calibration": add_calibration(sequence, nudged(sequence)).version}
    return {}, None if method == "get" or route == "slide/" else {"data": body, "format": "json"}
