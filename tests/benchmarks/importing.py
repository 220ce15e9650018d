"""`make bench-importing`: an hour of video per camera, and cameras synchronised by noisy sound."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np

from annotator.formats.assembly import read_scene
from annotator.formats.sound import offsets_by_sound
from calibration.errors import InputError
from calibration.readers import cameras_json
from tests.formats.filming import film_one_event
from tests.scenes import corner_cameras

FPS, SIZE, BIT_RATE = 30, (1920, 1080), 8_000_000
# The command, and then what the kernel has counted of it.
MEASURED = """
import resource, sys
from annotator.cli import main
main()
usage = resource.getrusage(resource.RUSAGE_SELF)
status = dict(line.split(":") for name in ("status", "io") for line in open(f"/proc/self/{name}"))
print(usage.ru_utime + usage.ru_stime, status["VmHWM"].split()[0], status["rchar"].strip())
"""


def one_second(path):
    """A drifting texture in H.264, with reordered frames."""
    noise = np.random.default_rng(0).integers(255, size=(SIZE[1] // 4, SIZE[0] // 4, 3), dtype=np.uint8)
    texture = cv2.resize(noise, SIZE)
    with av.open(str(path), "w") as container:
        options = {"preset": "superfast", "x264-params": f"nal-hrd=cbr:vbv-maxrate={BIT_RATE // 1000}:vbv-bufsize=8000"}
        stream = container.add_stream("libx264", FPS, options, width=SIZE[0], height=SIZE[1], bit_rate=BIT_RATE)
        for frame in range(FPS):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(texture, 3 * frame, axis=1), "rgb24")))
        container.mux(stream.encode())


def repeat(source, path, seconds):
    """The same packets again and again under later timestamps, which takes no encoding."""
    with av.open(str(source)) as short, av.open(str(path), "w") as long:
        stream, tick = long.add_stream_from_template(short.streams.video[0]), short.streams.video[0].time_base
        packets = [(bytes(each), each.pts, each.dts, each.is_keyframe) for each in short.demux() if each.size]
        for second in range(seconds):
            for content, pts, dts, is_keyframe in packets:
                packet, shift = av.Packet(content), int(second / tick)
                packet.pts, packet.dts, packet.duration = pts + shift, dts + shift, int(1 / tick / FPS)
                packet.stream, packet.time_base, packet.is_keyframe = stream, tick, is_keyframe
                long.mux(packet)


def long_import(source, seconds, suffix):
    with tempfile.TemporaryDirectory() as scratch:
        scene = Path(scratch, "scene")
        scene.mkdir()
        cameras_json.write(scene / "cameras.json", corner_cameras(SIZE))
        repeat(source, first := scene / f"C1{suffix}", seconds)
        for number in (2, 3, 4):
            (scene / f"C{number}{suffix}").hardlink_to(first)
        environment = os.environ | {"ANNOTATOR_HOME": f"{scratch}/home", "DATABASE_URL": "", "BROKER_URL": ""}
        started = time.monotonic()
        command = [sys.executable, "-c", MEASURED, "import_sequence", scene, "--name", "long"]
        said = subprocess.check_output(command, env=environment, text=True)
        assert f"4 cameras, {seconds * FPS:,} frames" in said, said
        cpu_s, peak_kb, read = map(float, said.splitlines()[-1].split())
        return {
            "gb_per_camera": round(first.stat().st_size / 1e9, 2),
            "seconds": round(time.monotonic() - started, 1),
            "cpu_s": round(cpu_s, 1),
            "peak_mb": round(peak_kb / 1024),
            "read_mb": round(read / 1e6),
        }


def alignment(noise_db, rigs=6):
    """Of four cameras each, with 60 s of video. The first and the last start 20 s apart."""
    rng, errors = np.random.default_rng(noise_db), []
    for _ in range(rigs):
        starts = rng.permutation([0, 20, *rng.uniform(0, 20, 2)]).round(4)
        with tempfile.TemporaryDirectory() as scratch:
            film_one_event(Path(scratch), starts, 60, 1, rng, noise_db)
            recordings, started = read_scene(Path(scratch), uncalibrated=True).recorded, time.process_time()
            try:
                found = offsets_by_sound(recordings)
            except InputError:
                continue
        differences = [offset - starts[int(name[1]) - 1] for name, offset in found.items()]
        errors.append((len(found), np.ptp(differences), time.process_time() - started))
    counts, spreads, seconds = np.reshape(errors, (-1, 3)).T
    return {
        "cameras": 4 * rigs,
        "aligned": int(counts.sum()),
        "worst_ms": round(1000 * spreads.max(), 1) if errors else None,
        "cpu_s": round(np.median(seconds), 1) if errors else None,
    }


def main():
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        one_second(source := Path(scratch, "second.mp4"))
        for minutes, suffix in ((6, ".mp4"), (60, ".mp4"), (60, ".mkv")):
            results[name := f"{suffix[1:]}_{minutes}_min"] = long_import(source, 60 * minutes, suffix)
            print(name, results[name], file=sys.stderr)
    for noise_db in (0, 10, 16):
        results[name := f"noise_{noise_db}_db"] = alignment(noise_db)
        print(name, results[name], file=sys.stderr)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
