"""Another project's id is refused wherever a request can hold one, even from an admin of both."""

import re
import uuid

import pytest
from drf_spectacular.generators import SchemaGenerator

from annotator.apps.accounts import invitations
from annotator.apps.accounts.services import open_project
from annotator.apps.appearance.services import receive_weights, upload_model
from annotator.apps.calibrations.references import upload_path
from annotator.apps.jobs.services import run_here
from annotator.apps.sequences import grounds
from annotator.apps.sequences.services import create_sequence
from annotator.formats.assembly import read_scene
from annotator.server import uploads
from calibration.ground import Ground
from tests.apps.accounts.table import MEMBERS_ONLY, P, S, Stage
from tests.apps.accounts.visitors import join
from tests.apps.appearance.access import stand_in_weights
from tests.apps.registry.stand_ins import stand_in_tracker
from tests.editing import Editor, command, cuboid

C = S + "calibrating/"
# A route, a method, a field of its body, and which of their things goes there.
IN_BODIES = [
    (P + "imports/", "post", "sequence", "sequence"),
    *((P + route, "post", "sequences", "sequences") for route in ("releases/", "release-checks/", "release-counts/")),
    (P + "releases/", "post", "splits", "splits"),
    (P + "appearance-choice/", "put", "model", "model"),
    (P + "appearance-models/", "post", "upload", "upload"),
    (S + "appearance-scores/", "post", "model", "model"),
    (S + "appearance-trainings/", "post", "start_from", "model"),
    *(
        (S + route, "post", name, name)
        for route in ("runs/", "run-estimates/")
        for name in ("detection_set", "tracker_model")
    ),
    (S + "assignments/", "post", "assignees", "usernames"),
    ("api/assignments/<int:assignment_id>/", "put", "assignee", "username"),
    (S + "follow/", "post", "identity", "identity"),
    *((C + route, "put", "upload", "upload") for route in ("plan/", "cloud/")),
    (C + "board/", "post", "upload", "upload"),
    (C + "site/", "put", "ground", "key"),
    (C + "site/slide/", "post", "ground", "key"),
    (S + "answers/", "post", "card", "card"),
    (P + "password-resets/", "post", "username", "username"),
]
IN_OPERATIONS = {"identity", "identities", "other", "comment", "target"}
# Whole numbers and UUIDs that name nothing stored, or only something of the route's own sequence.
NOT_IDS = {
    *("first", "last", "frame", "camera", "width", "height", "stride", "days", "part", "seed", "steps", "squares"),
    *("ranges_each", "count", "number", "start", "end", "base", "revision", "calibration", "version"),
    *("id", "client", "new_identity", "holding", "refit", "people", "index", "side", "first_frame"),
}


@pytest.fixture
def stage(sequence, member, scene_folder):
    return Stage(sequence, member(), scene_folder)


@pytest.fixture
def theirs(stage, scene_folder):
    other = create_sequence(project := open_project("Elsewhere"), "other", read_scene(scene_folder))
    project.memberships.create(user=stage.admin.user, role="admin")
    command("import_labels", "other", scene_folder / "truth.csv")
    command("import_detections", "other", scene_folder / "detections.csv")
    command("import_run", "other", scene_folder / "truth.csv")
    command("make_release", "theirs", "other")
    command("score_release", "theirs", scene_folder / "truth.csv", "--split", "all")
    editor, release, upload, comment = Editor(other, "admin"), other.releases.get(), uuid.uuid4(), str(uuid.uuid4())
    run_here("export", other, editor.user, {"release": release.pk, "format": "csv"})
    receive_weights(project, upload, stand_in_weights())
    model = upload_model(project, "theirs", upload)
    receive_weights(project, upload, stand_in_weights())
    uploads.append(upload_path(other, upload), 0, b"x")
    editor.http.force_login(stage.admin.user)
    target = editor.do("comment", comment=comment, identity=editor.refresh()[1], frame=0, text="theirs")
    card = editor.draw({0: -2, 7: -2, 8: 2, 15: 2}, y=3) and editor.post("cards/", {"client": editor.client}).json()
    stranger = join(project, "annotator").username
    return {
        "sequence": other.pk,
        "sequences": [other.pk],
        "splits": [{"name": "all", "ranges": [{"sequence": other.pk}]}],
        "username": stranger,
        "usernames": [stranger],
        "identity": editor.refresh()[1],
        "comment": comment,
        "target": target,
        "card": card["cards"][0]["id"],
        "upload": upload,
        "model": model.number,
        "detection_set": other.detection_sets.get().pk,
        "tracker_model": stand_in_tracker(other).number,
        "key": grounds.store(other, Ground(2.0)),
        "run_id": other.runs.get().pk,
        "earlier_id": release.pk,
        "export_id": release.exports.get().pk,
        "entry_id": release.entries.get().pk,
        "invitation_id": invitations.invite(project, editor.user, "admin")[0].pk,
    }


def fields_that_could_be_ids(node, schemas, name=""):
    if "$ref" in node:
        node = schemas[node["$ref"].rpartition("/")[2]]
    if node.get("type") == "integer" or node.get("format") == "uuid":
        yield name
    inner = [*node.get("allOf", ()), *node.get("oneOf", ()), *filter(None, [node.get("items")])]
    for own_name, each in [*((name, each) for each in inner), *node.get("properties", {}).items()]:
        yield from fields_that_could_be_ids(each, schemas, own_name)


def test_every_operation_is_described_and_each_id_in_its_body_is_tried_here():
    schema = SchemaGenerator().get_schema(public=True)
    tried = {field for _, _, field, _ in IN_BODIES} | IN_OPERATIONS | NOT_IDS
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            assert operation.get("summary"), (method, path)
            for content in operation.get("requestBody", {}).get("content", {}).values():
                assert set(fields_that_could_be_ids(content["schema"], schema["components"]["schemas"])) <= tried, path


@pytest.mark.generated
def test_in_a_body(stage, theirs):
    for route, method, field, thing in IN_BODIES:
        url, arguments = stage.request(route, method)
        send, body = getattr(stage.admin.http, method), arguments["data"]
        refusal = send(url, body | {field: theirs[thing]}, format="json")
        assert refusal.status_code in (400, 404, 409), (route, field)
        assert not re.search(rb"theirs|Elsewhere", refusal.content)
        # So it was the id that was refused.
        assert send(url, body, format="json").status_code < 300, (route, field)


def test_in_an_operation(stage, theirs):
    editor, own, foreign = stage.admin, stage.ids["identity"], theirs["identity"]
    before = editor.get("operations/")
    for change in (
        {"kind": "set_keyframe", "identity": foreign, "frame": 0, "cuboid": cuboid(0)},
        {"kind": "set_stretches", "state": "verified", "stretches": [{"identity": foreign, "keyframes": [[1] * 8]}]},
        {"kind": "accept", "identities": [own, foreign], "state": "verified"},
        {"kind": "merge", "identity": own, "other": foreign},
        {"kind": "batch", "changes": [{"kind": "delete", "identity": foreign}]},
        {"kind": "resolve_comment", "comment": theirs["comment"], "resolved": True},
        {"kind": "undo", "target": theirs["target"]},
    ):
        refusal = editor.attempt(**change)
        assert (refusal.status_code, "this sequence" in refusal.json()["detail"].lower()) == (400, True), change
    assert editor.get("operations/") == before
    assert editor.get("tracks/", first=0, last=99, identity=foreign, every_segment=True)["tracks"] == []


@pytest.mark.generated
def test_in_an_address_after_one_of_our_own(stage, theirs):
    tried = 0
    for route, method, _ in MEMBERS_ONLY:
        names = re.findall(r"<\w+:(\w+)>", route)
        # An upload's id is the client's own choice, and names a new file in each project.
        for name in theirs.keys() & set(names[1:]) - {"upload"}:
            url, arguments = stage.request(route, method, {name: theirs[name]})
            assert getattr(stage.admin.http, method)(url, **arguments).status_code in (400, 404), route
            tried += 1
    assert tried >= 11
