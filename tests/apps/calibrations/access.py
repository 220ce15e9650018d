"""This app's part of the table in accounts/table.py."""

import io
import uuid
from functools import cache

from PIL import Image

from annotator.apps.accounts.roles import Action
from annotator.apps.calibrations import references
from annotator.apps.calibrations.refitting import refit
from annotator.apps.calibrations.selectors import worksheet_of
from annotator.apps.sequences import grounds
from annotator.apps.sequences.selectors import newest_calibration
from annotator.apps.sequences.services import add_calibration
from annotator.server import uploads
from calibration.ground import Ground
from tests.apps.calibrations.staging import NO_MARKS, board_video, nudged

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
BASE_NAMED = {
    (C + "marks/", "put"): "revision",
    (C + "site/", "put"): "calibration",
    (C + "refit/", "post"): "calibration",
}
UNVERSIONED = {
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
    if (route, method) == ("marks/", "put"):
        sheet = worksheet_of(sequence)
        line = {"id": sheet["revision"] + 1, "camera": "C1", "direction": "any", "pixels": [[1, 1]]}
        return {}, {"data": {"revision": sheet["revision"], "marks": NO_MARKS | {"lines": [line]}}, "format": "json"}
    body = {**NO_MARKS, "camera": "C1", "squares": [6, 5], "model": "opencv"}
    if route in ("plan/", "cloud/", "board/"):
        name, content = _files().get(route) or ("board.mp4", board_video())
        uploads.append(references.upload_path(sequence, upload), 0, content)
        body |= {"upload": upload, "name": name}
        if method == "get":
            references.replace(sequence, route.strip("/"), upload, name)
    if route == "refit/":
        body |= {"id": upload, "calibration": add_calibration(sequence, nudged(sequence)).version}
    return {}, None if method == "get" or route == "slide/" else {"data": body, "format": "json"}
