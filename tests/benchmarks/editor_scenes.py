"""What the editor's benchmark shows. Each scene is made once, into build/, and its `truth.csv` is written last."""

import csv
import shutil
import sys

from annotator.formats.recordings import read_picture
from tests.benchmarks import crowd_scene
from tests.benchmarks.cases import Case
from tests.benchmarks.commands import ROOT
from tests.benchmarks.long_video import SECONDS, write_long_video
from tests.scenes import write_video

FPS = 25


def _basketball(folder):
    """The labels go forwards and backwards with the pictures, and have a keyframe at each real one."""
    case = Case("basketball")
    write_long_video(case, folder, FPS, step := 5)
    with (case.folder / "truth.csv").open() as file:
        header, *rows = csv.reader(file)
    pictures = [*case.instants.frame, *case.instants.frame[-2:0:-1]]
    of_picture = {picture: [row[1:] for row in rows if int(row[0]) == picture] for picture in pictures}
    with (folder / "truth.csv").open("w", newline="") as file:
        csv.writer(file).writerow(header)
        for frame in range(0, SECONDS * FPS, step):
            csv.writer(file).writerows([frame, *row] for row in of_picture[pictures[frame // step % len(pictures)]])


def _terrace(folder):
    """Its own pictures as videos, since pictures this small get no copies."""
    case = Case("terrace")
    folder.mkdir()
    for camera in case.cameras:
        paths = sorted((case.folder / "frames" / camera.name).iterdir(), key=lambda path: int(path.stem))[:160]
        write_video(folder / f"{camera.name}.mp4", list(map(read_picture, paths)), FPS, options={"crf": "15"})
    for name in ("cameras.json", "truth.csv"):
        shutil.copyfile(case.folder / name, folder / name)


def scene(name):
    if name == "basketball_stills":
        return Case("basketball").folder
    folder = ROOT / "build/bench-editor" / name
    if not (folder / "truth.csv").exists():
        print(f"Making the scene {name}. This happens once, and takes a minute or two.", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        {"crowd": crowd_scene.film, "basketball": _basketball, "terrace": _terrace}[name](folder)
        (folder.parent / "once.mp4").unlink(missing_ok=True)
    return folder
