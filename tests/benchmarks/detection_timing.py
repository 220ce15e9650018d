"""Processor seconds inside one process, so that loading a model is counted apart from searching with it."""

import json
import os
import resource
import subprocess
import sys
import time
from collections import defaultdict

import django
import numpy as np

_SAMPLED_INSTANTS = 8


def in_a_process(home, function, *arguments):
    environment = os.environ | {"ANNOTATOR_HOME": str(home), "DATABASE_URL": "", "BROKER_URL": ""}
    environment |= {"DJANGO_SETTINGS_MODULE": "annotator.server.settings", "OMP_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-m", __name__, function, *arguments], env=environment)
    return json.loads(output.splitlines()[-1])


def whole_pictures(name):
    """DETR in torch on whole pictures, at most 4 frames a second, as version 0.2.0 ran it. Decoding is included."""
    from annotator.apps.runs.planning import RunRequest, plan_run
    from annotator.apps.sequences.selectors import sequence_named
    from annotator.vision.detection import load_detector

    plan, started = plan_run(sequence_named(name, None), RunRequest(rate=4)), time.process_time()
    detector, cameras = load_detector("facebook/detr-resnet-50"), range(len(plan.footage.cameras))
    detector.detect(plan.footage.read(0, int(plan.instants.frame[-1])))
    loaded, frames = time.process_time(), plan.instants.frame[:_SAMPLED_INSTANTS].tolist()
    for frame in frames:
        for camera in cameras:
            detector.detect(plan.footage.read(camera, frame))
    return {
        "loading_s": round(loaded - started, 1),
        "s_a_picture": round((time.process_time() - loaded) / len(frames) / len(cameras), 4),
        "pictures_in_a_run": len(plan.instants) * len(cameras),
    }


def site_detector(warming, name, frames):
    """The whole command `detect`, with its planning, spot checks and storing, after another has loaded the models."""
    from django.core.management import call_command

    from annotator.apps.sequences.selectors import sequence_named

    plain = whole_pictures(name)["s_a_picture"]
    call_command("detect", warming, "--range", frames, "--wait")
    started = time.process_time()
    call_command("detect", name, "--range", frames, "--wait")
    seconds = time.process_time() - started
    detector = sequence_named(name, None).detection_sets.get().store.searched().detector
    return {
        "pictures": len(detector),
        "by_the_site_detector": int(np.sum(detector > 0)),
        "s_a_picture": round(seconds / len(detector), 4),
        "whole_pictures_s_a_picture": plain,
        "times_faster": round(plain * len(detector) / seconds, 1),
    }


def stages_of_a_run(name):
    """A default run, as `propose --wait` starts it. It may use every core."""
    import torch

    from annotator.apps.accounts.services import local_user
    from annotator.apps.jobs.services import run_here
    from annotator.apps.runs.planning import RunRequest, plan_run
    from annotator.apps.sequences.selectors import sequence_named

    torch.set_num_threads(os.cpu_count())
    sequence, spent = sequence_named(name, None), defaultdict(lambda: np.zeros(2))
    plan, stage, since = plan_run(sequence, RunRequest()), "Starting", np.array([time.monotonic(), time.process_time()])

    def watch(following, share):
        nonlocal stage, since
        now = np.array([time.monotonic(), time.process_time()])
        spent[stage] += now - since
        stage, since = following, now

    watch(run_here("propose", sequence, local_user(), {}, watch).message, 1)
    return {
        "estimate_s": {"learning": plan.detection.learning_s, "searching": plan.detection.searching_s}
        | {"tracking": plan.tracking_s},
        "seconds_and_processor_s": {key: each.round(1).tolist() for key, each in spent.items()},
        "camera_seconds": len(plan.footage.cameras) * float(np.ptp(plan.instants.time)),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
        "detectors": sequence.runs.get().about["Detectors"],
    }


if __name__ == "__main__":
    django.setup()
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
