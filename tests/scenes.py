"""A small invented scene folder, for tests that need pictures, boxes and their truth."""

import csv
import json

import av
import numpy as np
from PIL import Image, ImageDraw

from annotator.data.tables import Detections, Tracks
from annotator.formats import detections_csv, scene_folder, tracks_csv
from calibration.camera import Camera
from calibration.cuboid import Cuboids
from calibration.lens import OpenCVLens
from calibration.readers import cameras_json
from calibration.region import Region

FPS = 4
REGION = Region(-4, -4, 4, 4)
LENS = OpenCVLens([-0.12, 0.02, 0, 0, 0])
COLOURS = [(200, 40, 40), (40, 160, 60), (50, 80, 220), (230, 200, 40)]


def cuboid(x, y=0.0, **others):
    return {"x": x, "y": y, "z": 0.0, "length": 0.5, "width": 0.5, "height": 1.75, "yaw": 0.0, **others}


def corner_cameras(size=(320, 240)):
    return [
        Camera.looking_at(f"C{index + 1}", centre=(x, y, 4), target=(0, 0, 0.6), size=size, focal=size[0], lens=LENS)
        for index, (x, y) in enumerate([(-6, -7), (7, -6), (6, 7), (-7, 6)])
    ]


def walkers(frames, people=3):
    """Ids from 1, in lanes 1.5 m apart, walking along x at 1 m/s from alternate sides, and standing once across."""
    frame, lane = np.divmod(np.arange(frames * people), people)
    direction = 1 - 2 * (lane % 2)
    x, y = direction * np.minimum(frame / FPS - 2, 2.5), 1.5 * (lane - (people - 1) / 2)
    cuboids = Cuboids(
        np.column_stack([x, y, 0 * x]), np.tile([0.4, 0.45, 1.75], (len(x), 1)), np.where(direction > 0, 0, np.pi)
    )
    return Tracks(frame, lane + 1, cuboids, np.ones(len(x)))


def write_video(path, pictures, fps, codec="libx264", options=None, container_options=None):
    with av.open(str(path), "w", options=container_options) as container:
        stream = container.add_stream(codec, rate=fps, options=options)
        stream.height, stream.width = pictures[0].shape[:2]
        for picture in [*pictures, None]:
            container.mux(stream.encode(None if picture is None else av.VideoFrame.from_ndarray(picture, "rgb24")))


def write_scene(folder, frames=16, people=3, videos=False, truth=None):
    """Four cameras, with case.json, detections.csv, and truth.csv with its frames.txt. Returns the true tracks."""
    cameras, truth, rng = corner_cameras(), truth or walkers(frames, people), np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    cameras_json.write(folder / "cameras.json", cameras)
    scene_folder.write_case(folder, FPS, REGION)
    tracks_csv.write_tracks(folder / "truth.csv", truth)
    np.savetxt(folder / "frames.txt", np.unique(truth.frame), "%d")
    detections = []
    for index, camera in enumerate(cameras):
        # A cuboid's corners stick out beyond a body, so the boxes are those of a slimmer one.
        slim = Cuboids(truth.cuboids.position, truth.cuboids.size * [0.8, 0.8, 1], truth.cuboids.yaw)
        bounds, visible = slim.boxes_in(camera)
        boxes = np.hstack([bounds[:, :2], bounds[:, 2:] - bounds[:, :2]]) + rng.normal(0, 0.4, bounds.shape)
        detections.append(Detections(truth.frame, np.full(len(truth), index), boxes, truth.score * 0.98)[visible])
        images = [Image.new("RGB", (camera.width, camera.height), (110, 110, 105)) for _ in range(frames)]
        for row in np.argsort(-np.linalg.norm(truth.cuboids.position - camera.centre, axis=1)):
            if visible[row]:
                ImageDraw.Draw(images[truth.frame[row]]).ellipse(bounds[row].tolist(), COLOURS[truth.id[row] - 1])
        if videos:
            write_video(folder / f"{camera.name}.mp4", [np.array(image) for image in images], FPS)
        else:
            (folder / "frames" / camera.name).mkdir(parents=True)
            for frame, image in enumerate(images):
                image.save(folder / "frames" / camera.name / f"{frame}.jpg")
    detections_csv.write(folder / "detections.csv", Detections.concatenate(detections), [each.name for each in cameras])
    return truth


def drawn_boxes(tracks, cameras=None, slim=0.8):
    """A table's rows, as if somebody had drawn a box around each object in each camera."""
    cuboids, rows = Cuboids(tracks.cuboids.position, tracks.cuboids.size * [slim, slim, 1], tracks.cuboids.yaw), []
    for camera in cameras or corner_cameras():
        bounds, visible = cuboids.boxes_in(camera)
        for row in np.flatnonzero(visible):
            left, top, right, bottom = bounds[row].round(1)
            box = {"left": left, "top": top, "width": right - left, "height": bottom - top}
            who = {"id": tracks.id[row], "class": tracks.class_name[row]}
            rows.append({"frame": tracks.frame[row], "camera": camera.name} | box | who)
    return rows


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_cvat(folder, rows):
    """A task for each camera. Each counts its own tracks, and starts at another one."""
    paths, ids = [], sorted({row["id"] for row in rows})
    for shift, camera in enumerate(sorted({row["camera"] for row in rows})):
        tracks = ""
        for place, number in enumerate(np.roll(ids, shift)):
            boxes = "".join(
                f'<box frame="{r["frame"]}" outside="0" occluded="0" keyframe="1" xtl="{r["left"]}" ytl="{r["top"]}"'
                f' xbr="{r["left"] + r["width"]}" ybr="{r["top"] + r["height"]}"/>'
                for r in rows
                if (r["camera"], r["id"]) == (camera, number)
            )
            tracks += f'<track id="{place}" label="person">{boxes}</track>'
        paths.append(folder / f"{camera}.xml")
        paths[-1].write_text(f"<annotations><version>1.1</version>{tracks}</annotations>")
    return paths


def write_backbone(folder, **model_args):
    """A tiny untrained network, in a folder as timm saves one."""
    # Imported here, since torch takes seconds and most tests do not need it.
    import timm.utils
    from safetensors.torch import save_file

    (folder / "config.json").write_text(json.dumps({"architecture": "test_resnet", "model_args": model_args}))
    timm.utils.random_seed(0)
    save_file(timm.create_model("test_resnet", **model_args).state_dict(), folder / "model.safetensors")
    return folder
