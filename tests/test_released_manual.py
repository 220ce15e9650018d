"""What the manual of 0.2.0 showed still works as it was written: commands, settings, routes and Python."""

import json
import pkgutil
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
import uuid
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.core.management import get_commands, load_command_class
from drf_spectacular.generators import SchemaGenerator

from annotator.apps.accounts.services import open_project
from annotator.apps.sequences.selectors import sequence_named
from annotator.apps.sequences.services import adopt_frames, create_sequence
from annotator.data.tables import Instants
from annotator.formats import detections_csv, scene_folder, tracks_csv
from annotator.formats.scene import Scene
from annotator.vision.detection import load_detector
from annotator.vision.pipeline import propose_tracks
from calibration.errors import InputError
from tests.calibration.samples import colmap
from tests.editing import Editor, command
from tests.plugins.knowing import CAMERAS
from tests.scenes import REGION, corner_cameras, write_scene
from tests.vision.staging import FLOOR, hall, mota_and_idf1, painter, write_plugin

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "fixtures/released/0.2.0"
MANUAL = (RELEASED / "manual.md").read_text()
LINES = re.findall(r"^    (?:\w+=\S+ )?annotator (.*)", MANUAL, re.M)

# Each is what no longer works, with the words of CHANGELOG.md that tell users so.
BROKEN_ON_PURPOSE = {
    "annotator.tables": "are in `annotator.data.tables`",
    "annotator.vision.tracking.linking": "The tracker's inner modules are grouped by stage",
    "Settings(patience_s)": "`patience_s` is `max_age_s`",
    "Settings(corroboration)": "remove `corroboration`",
    "export --format mot, of frames that are not done": "If none is left, the export is refused",
    "import_labels, marking a CSV's frames done": "A CSV without a `frames.txt` marks none",
}


def test_the_changelog_has_what_is_broken_on_purpose():
    changelog = (ROOT / "CHANGELOG.md").read_text()
    assert [name for name, words in BROKEN_ON_PURPOSE.items() if words not in changelog] == []


def argument_lists(line):
    """The line alone and with each of its [options], for each a|b, with a value for each placeholder."""
    values = {"F": "7", "M": "1", "N": "1", "Q": "long", "R": "admin", "Z": "0", "PER_SECOND": "4", "WxH": "640x480"}
    values |= {"FIRST-LAST": "0-7", "X0,Y0,X1,Y1": "-4,-4,4,4", "SECONDS": "0.5", "URL": "https://labels.example.org"}
    line = re.sub(rf"\b({'|'.join(values)})\b", lambda found: values[found[0]], line).replace(
        "queues ...", "queues long"
    )
    for option in ["", *re.findall(r"\[(.*?)\]", line)]:
        words = shlex.split(re.sub(r"\[.*?\]", "", line), comments=True) + option.split()
        yield from product(*(word.split("|") for word in words if word != "..."))


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.split()[0])
def test_every_command_line_parses(line):
    name = line.split()[0]
    parser = load_command_class(get_commands()[name], name).create_parser("annotator", name)
    parser.allow_abbrev = False
    for _, *arguments in argument_lists(line):
        assert parser.parse_known_args(arguments)[1] == []


def run(start):
    """The manual's first line that starts so."""
    return command(*next(argument_lists(next(line for line in LINES if line.startswith(start)))))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the files that the manual names. Its eight seconds lie on both sides of frame 1800."""
    monkeypatch.chdir(tmp_path)
    truth = write_scene(scene := tmp_path / "my-scene", frames=32)
    boxes = detections_csv.read(scene / "detections.csv", CAMERAS)
    for picture in list(scene.glob("frames/*/*.jpg")):
        picture.rename(picture.with_stem(str(int(picture.stem) + 1784)))
    for name in ("truth.csv", "frames.txt", "detections.csv"):
        (scene / name).unlink()
    scene_folder.write_case(scene, 4, REGION)
    for name in ("tracks.csv", "TRUTH.csv", "TRACKS.csv"):
        tracks_csv.write_tracks(tmp_path / name, replace(truth, frame=truth.frame + 1784))
    detections_csv.write(tmp_path / "detections.csv", replace(boxes, frame=boxes.frame + 1784), CAMERAS)
    for index, name in enumerate(CAMERAS[:2]):
        own = boxes[boxes.camera == index]
        (tmp_path / name / "det").mkdir(parents=True)
        rows = np.column_stack([own.frame + 1, -np.ones(len(own)), own.box + np.array([1, 1, 0, 0]), own.score])
        np.savetxt(tmp_path / name / "det/det.txt", rows, "%g", ",")
    shutil.copy(scene / "cameras.json", tmp_path)
    np.savetxt(tmp_path / "frames.txt", np.arange(1784, 1816), "%d")
    return tmp_path


@pytest.fixture
def quick_training(settings, tiny_backbone, monkeypatch):
    settings.BACKBONE = str(tiny_backbone)
    monkeypatch.setattr("annotator.vision.reid.model.REID_STEPS", 2)


def test_the_commands_from_proposals_to_an_export(db, folder, quick_training):
    run("import_sequence my-scene")
    assert "192 boxes" in run("import_detections hall")
    command("import_detections", "hall", "detections.csv")
    assert "Proposed 3 people" in run("propose hall")
    editor = Editor(sequence_named("hall"), "annotator")
    editor.do("accept", identities=list(editor.refresh().values()), state="accepted")
    # Broken on purpose: 0.2.0 also wrote the frames that are not done.
    with pytest.raises(InputError, match="no frame with labels is done"):
        run("export hall --format mot")
    editor.do("mark_done", first=1784, last=1815, done=True)
    run("export hall --format mot")
    assert len(list(folder.glob("hall-mot/hall-*/*/gt/gt.txt"))) == 2 * 4


def test_the_commands_from_labels_to_a_release(db, folder, quick_training):
    run("import_sequence my-scene")
    run("import_labels hall")
    run("export hall --format csv")
    assert len(tracks_csv.read(folder / "hall-csv/train/tracks.csv").tracks) == 3 * 12
    run('make_release "Station 1.0"')
    run('export_release "Station 1.0"')
    assert {path.name for path in folder.glob("*.zip")} == {"station-mot.zip", "station-mot-withheld.zip"}
    assert "100" in run('score_release "Station 1.0"')
    command("make_release", "Station 1.1", "hall")
    assert "added" in run("diff_releases")
    assert "Station 1.1" in run("list_releases")

    command("import_sequence", "my-scene", "--name", "terrace")
    command("import_labels", "terrace", "tracks.csv")
    assert "of 3 tracks" in run("train_reid terrace")
    User.objects.create(username="ada")
    run("add_member ada")
    assert open_project("Default").memberships.get(user__username="ada").role == "admin"


def test_broken_on_purpose_a_csv_alone_marks_no_frame_done(db, folder):
    (folder / "frames.txt").unlink()
    run("import_sequence my-scene")
    run("import_labels hall")
    assert Editor(sequence_named("hall"), "annotator").get("notes/")["done"] == []


def test_the_commands_that_work_on_files_alone(folder):
    assert re.match(r"\s*MOTA.*\nground +100", run("evaluate TRUTH.csv TRACKS.csv"))
    assert json.loads(run("refine_calibration --cameras cameras.json").splitlines()[-1])["pairs"] > 0
    assert len(json.loads((folder / "refined.json").read_text())["cameras"]) == 4
    colmap(folder / "sparse/0")
    (folder / "cameras.json").unlink()
    run("convert_calibration sparse/0")
    assert len(json.loads((folder / "cameras.json").read_text())["cameras"]) == 2


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "ANNOTATOR_HOME": "elsewhere",
        "ANNOTATOR_DETECTOR": "mine",
        "ANNOTATOR_BACKBONE": "mine",
        "ANNOTATOR_TRACKER": "mine",
        "ANNOTATOR_PREVIEW_GB": "1",
        "ANNOTATOR_IMPORT_ROOTS": "recordings",
        "ANNOTATOR_UPLOAD_GB": "1",
        "ANNOTATOR_PUBLIC_URL": "https://labels.example.org",
        "ANNOTATOR_PROXY": "*",
        "ANNOTATOR_SILENCE_S": "5",
        "ANNOTATOR_HOSTS": "labels.example.org",
        "ANNOTATOR_SECRET_KEY": "secret",
        "DATABASE_URL": "postgresql://annotator:PASSWORD@db.example.org/annotator",
        "BROKER_URL": "redis://:PASSWORD@db.example.org:6379/0",
    }.items(),
)
def test_every_variable_changes_a_setting(name, value, tmp_path, monkeypatch):
    def read():
        found = runpy.run_path(str(ROOT / "annotator/server/settings.py"))
        return {key: setting for key, setting in found.items() if key.isupper()}

    monkeypatch.chdir(tmp_path)
    before = read()
    assert read() == before
    monkeypatch.setenv(name, value)
    assert read() != before


def facts(schema):
    """A line for each route, parameter, field, type and choice, whatever the shapes are named."""

    def of_shape(shape, place, sent, within=()):
        if name := shape.get("$ref", "").rpartition("/")[2]:
            if name not in within:
                yield from of_shape(schema["components"]["schemas"][name], place, sent, (*within, name))
            return
        yield place
        yield from (f"{place} is {shape[key]}" for key in shape.keys() & {"type"})
        yield from (f"{place} may be {choice}" for choice in shape.get("enum", ()))
        if sent and shape.get("nullable"):
            yield f"{place} may be None"
        for part in (*shape.get("allOf", ()), *shape.get("anyOf", ())):
            yield from of_shape(part, place, sent, within)
        kinds = {reference: kind for kind, reference in shape.get("discriminator", {}).get("mapping", {}).items()}
        for part in shape.get("oneOf", ()):
            yield from of_shape(part, f"{place}({kinds.get(part.get('$ref'), '')})", sent, within)
        for key in ("items", "additionalProperties"):
            if isinstance(shape.get(key), dict):
                yield from of_shape(shape[key], f"{place}[]", sent, within)
        for name, field in shape.get("properties", {}).items():
            yield from of_shape(field, f"{place}.{name}", sent, within)
        if sent:
            yield from (f"{place} needs {name}" for name in shape.get("required", ()))

    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            # A client never sends the names in braces.
            yield (route := f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}")
            for parameter in operation.get("parameters", ()):
                if parameter["in"] != "path":
                    yield from of_shape(parameter["schema"], f"{route} ?{parameter['name']}", True)
                    yield from [f"{route} needs {parameter['name']}"] * parameter.get("required", False)
            answers = {status: answer for status, answer in operation["responses"].items() if status < "300"}
            for part, message in (answers | {"body": operation.get("requestBody", {})}).items():
                yield f"{route} {part}"
                for media, content in message.get("content", {}).items():
                    yield from of_shape(content.get("schema", {}), f"{route} {part} {media} ", part == "body")


@pytest.fixture(scope="module")
def then_and_now():
    then = json.loads((RELEASED / "openapi.json").read_text())
    return set(facts(then)), set(facts(SchemaGenerator().get_schema(public=True)))


def test_every_route_parameter_and_field_is_still_there(then_and_now):
    then, now = then_and_now
    assert "POST /api/sequences/{}/operations/ body application/json .change(swap).other is string" in then
    # The schema of 0.2.0 gives this status, but its server answered 200 too.
    misdescribed = ["DELETE /api/assignments/{}/submission/ 204"]
    # The changelog gives the step for these.
    withdrawn = re.compile(r"(cards|contact-sheet)/ 200 .*\.(errors_left|share_wrong)\b")
    assert sorted(fact for fact in then - now if " needs " not in fact and not withdrawn.search(fact)) == misdescribed


def test_no_request_needs_more_than_it_did(then_and_now):
    then, now = then_and_now
    assert sorted(fact for fact in now - then if " needs " in fact and fact.partition(" needs ")[0] in then) == []


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_the_example_operation(db):
    sequence = create_sequence(open_project("Lab"), "hall", Scene(corner_cameras(), [None] * 4, 25, REGION))
    adopt_frames(sequence, Instants(np.arange(300), np.arange(300) / 25))
    editor = Editor(sequence, "annotator")
    people = editor.draw(dict.fromkeys(range(0, 273, 7), -1)), editor.draw({0: 1, 299: 1})
    (text,) = blocks("json")
    for each in (uuid.uuid4(), uuid.uuid4(), *people):
        text = text.replace("UUID", str(each), 1)
    edit = editor.post("operations/", json.loads(text)).json()
    assert (edit["kind"], {each["identity"] for each in edit["touched"]}) == ("swap", set(people))


def test_the_examples_of_load_release_read_an_export_of_that_version():
    script = "\n".join([f"import sys; sys.path.insert(0, {str(ROOT)!r})", *blocks("python")[:2]])
    done = subprocess.run([sys.executable, "-c", script], cwd=RELEASED, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "person 2 stands at [2. 0. 0.] m (import)" in done.stdout
    # Four frames of four cameras.
    assert len(re.findall(r"4 pictures with 1\d people", done.stdout)) == 4


def test_the_examples_of_tracking(tiny_backbone, monkeypatch):
    cameras, instants, detections, truth = hall(seconds=7)
    rows, published = [detections[detections.frame == frame] for frame in instants.frame], []
    # The examples leave out their imports.
    modules = {"OnlineTracker": "online", "OfflineTracker": "offline", "Constraints": "constraints"}
    names = {
        name: pkgutil.resolve_name(f"annotator.vision.tracking.{module}:{name}") for name, module in modules.items()
    }
    names |= {"cameras": cameras, "instants": instants, "detections": detections, "region": FLOOR}
    names |= {"source": zip(instants.frame, instants.time, rows, strict=True), "publish": published.append}
    names |= {"read_picture": painter(cameras, truth)}
    monkeypatch.setattr("annotator.vision.reid.model.REID_STEPS", 2)
    monkeypatch.setattr("annotator.vision.reid.backbones._file", lambda _, file: tiny_backbone / file)
    exec("".join(blocks("py")), names)
    assert mota_and_idf1(truth, names["tracks"])[1] > 85
    assert mota_and_idf1(truth, type(truth).concatenate(published))[1] > 85
    solution = names["solution"]
    assert solution.identity[12] == solution.identity[480] != solution.identity[97]
    assert all(len(each) for each in (solution.tracks.score, solution.track_probability, solution.links))


def test_the_example_plugins(tmp_path, monkeypatch, request):
    write_plugin(tmp_path, blocks("python")[2], tomllib.loads(*blocks("toml"))["project"]["entry-points"])
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(lambda: sys.modules.pop("my_lab", None))
    picture = np.zeros((100, 200, 3), np.uint8)
    picture[20:80, 50:70] = 255
    assert load_detector("warm-bodies").detect(picture)[0].tolist() == [[50, 20, 20, 60]]
    cameras, instants, detections, truth = hall(seconds=4, people=3)
    options = {"pictures": painter(cameras, truth), "backbone": "colours", "tracker": "by-hand"}
    assert mota_and_idf1(truth, propose_tracks(cameras, instants, detections, **options))[1] > 85


@pytest.mark.parametrize(
    "name",
    [
        "calibration.errors:InputError",
        "annotator.vision.detection:Detector",
        "annotator.vision.metrics.report:evaluate",
        "annotator.vision.pipeline:Tracker",
        "annotator.vision.reid.embedder:Embedder",
        "annotator.vision.simulation:random_scene",
        "annotator.vision.tracking.fine_tuning:fine_tune",
    ],
)
def test_the_names_in_the_text_can_be_imported(name):
    assert callable(pkgutil.resolve_name(name))
