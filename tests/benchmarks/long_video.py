"""Ten minutes of H.264 video for each camera of a case, made by playing its pictures forwards and backwards."""

import shutil
from fractions import Fraction
from itertools import pairwise

import av
import cv2

from annotator.formats import scene_folder
from annotator.formats.recordings import read_picture

# Four real pictures a second, which a default run searches. The frames between are blends, which it must decode.
FPS, FRAMES_A_PICTURE, SECONDS = 24, 6, 600


def write_long_video(case, folder, fps=FPS, frames_a_picture=FRAMES_A_PICTURE):
    folder.mkdir()
    shutil.copy(case.folder / "cameras.json", folder)
    scene_folder.write_case(folder, fps, case.region)
    for camera in case.cameras:
        paths = [case.folder / f"frames/{camera.name}/{frame}.jpg" for frame in case.instants.frame]
        once = folder.parent / "once.mp4"
        seconds = _encode(paths + paths[-2::-1], camera, once, fps, frames_a_picture)
        repeat_video(once, seconds, folder / f"{camera.name}.mp4")


def _encode(paths, camera, out, fps, frames_a_picture):
    with av.open(out, "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "crf": "20", "g": "48"})
        stream.width, stream.height = camera.width, camera.height
        for before, after in pairwise(map(read_picture, paths)):
            for step in range(frames_a_picture):
                blend = cv2.addWeighted(before, 1 - step / frames_a_picture, after, step / frames_a_picture, 0)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(blend, "rgb24")))
        container.mux(stream.encode())
    return Fraction((len(paths) - 1) * frames_a_picture, fps)


def repeat_video(once, seconds, out, until_s=SECONDS):
    with av.open(out, "w") as container, av.open(once) as template:
        stream = container.add_stream_from_template(template.streams.video[0])
        for turn in range(-(-until_s // seconds)):
            with av.open(once) as source:
                for packet in filter(lambda each: each.size, source.demux(video=0)):
                    shift = int(turn * seconds / packet.time_base)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    container.mux(packet)
