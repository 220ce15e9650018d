"""How long a save in another sequence waits while two hours of labels are imported, on SQLite."""

import json
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import run
from sys import argv, executable

import numpy as np

from annotator.formats import scene_folder
from calibration.readers import cameras_json
from tests.scenes import REGION, corner_cameras, cuboid

FPS, FRAMES, PEOPLE, ROWS_EACH = 2, 14_400, 15_100, 20


def write_scene(folder):
    folder.mkdir()
    cameras_json.write(folder / "cameras.json", corner_cameras())
    scene_folder.write_case(folder, FPS, REGION)
    person, step = np.divmod(np.arange(PEOPLE * ROWS_EACH), ROWS_EACH)
    rows = np.c_[person * (FRAMES - ROWS_EACH + 1) // PEOPLE + step, person + 1, step / 10, person % 7]
    np.savetxt(folder / "tracks.csv", rows, "%d,%d,%.1f,%d", header="frame,id,x,y", comments="")
    np.savetxt(folder / "frames.txt", np.unique(rows[:, 0]), "%d")


def start_django():
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.server.settings"
    django.setup()


def import_as_the_page_does(scene):
    start_django()
    from annotator.apps.accounts.services import local_user, open_project
    from annotator.apps.imports import services

    draft = services.begin(open_project("Lab"), local_user(), scene, None)
    services.finish(draft, local_user(), "page", {"labels": "tracks.csv"})


def measure(folder):
    write_scene(scene := folder / "scene")
    os.environ |= {"ANNOTATOR_HOME": str(folder / "home"), "DATABASE_URL": "", "ANNOTATOR_IMPORT_ROOTS": str(scene)}
    (folder / "one.csv").write_text("frame,id,x,y\n0,1,0,0\n")
    annotator = [executable, "-m", "annotator"]
    for name in ("other", "command"):
        run([*annotator, "import_sequence", scene, "--name", name], check=True, capture_output=True)
    run([*annotator, "import_labels", "other", folder / "one.csv"], check=True, capture_output=True)
    start_django()
    from django.test.utils import setup_test_environment

    from annotator.apps.sequences.selectors import sequence_named
    from tests.editing import Editor

    setup_test_environment()
    editor = Editor(sequence_named("other"), "annotator")
    person = editor.refresh()[1]
    ways = {
        "command": [*annotator, "import_labels", "command", scene / "tracks.csv"],
        "page": [executable, "-m", __spec__.name, scene],
    }
    for way, arguments in ways.items():
        with ThreadPoolExecutor(1) as pool:
            started, waits = time.monotonic(), []
            importing = pool.submit(run, arguments, check=True, capture_output=True)
            while not importing.done():
                sent = time.monotonic()
                editor.attempt("set_keyframe", identity=person, frame=0, cuboid=cuboid(len(waits) / 100))
                waits.append(time.monotonic() - sent)
                time.sleep(0.2)
        importing.result()
        seconds = {
            "import_s": time.monotonic() - started,
            "median_save_s": np.median(waits),
            "longest_save_s": max(waits),
        }
        print(json.dumps({"way": way, **{name: round(value, 2) for name, value in seconds.items()}}), flush=True)


if __name__ == "__main__":
    if argv[1:]:
        import_as_the_page_does(argv[1])
    else:
        with tempfile.TemporaryDirectory() as temporary:
            measure(Path(temporary))
