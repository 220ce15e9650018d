"""`make bench-ranges`: what a request costs on two hours of boxes, against the same request on 72 s.

The boxes are wildtrack-crowd's. The tracker runs only on the 72 s: the two-hour run's proposals, output and evidence
are that run's, repeated 100 times, and so are the labels that the Runs page scores. Each length has its own
`annotator serve`, and the two are asked in turn over HTTP.

No timed request repeats an earlier one, except the second view of the Runs page: each asks for other frames, and on two
hours for another repeat. The whole sequence has no other frames, so its estimate asks for another rate each time, and
only the first one reads the counts of boxes. The first request of each kind is therefore reported apart; it also pays
for imports and for the indexes of files. The benchmark needs Linux, to watch the servers.

On two hours, somebody who is still there when a repeat ends is followed on into the next, which is more work than 72 s
can hold. So follow is reported twice: for anybody, and for people who come and go within the 72 s. The second figure
counts only the trials whose track has the same ends on both lengths, and says how many those are.
"""

import json
import shutil
import tempfile
import time
import uuid
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.cases import require_data
from tests.benchmarks.commands import SHARED
from tests.installation import Installation

CASE = SHARED / "cases/wildtrack-crowd"
# The case's 72 s are the frame numbers below FRAMES, in steps of STEP. A given range is a minute.
FRAMES, STEP, RANGE_FRAMES = 720, 5, 600
LENGTHS = {"72_s": 1, "2_h": 100}
TRIALS = 12
WITHIN = "follow_the_same_track"
MOST_RATIO, MOST_MB = 1.5, 400
_IMPORTS = "from django.core.management import call_command\nfrom tests.benchmarks.ranges_scene import *\n"


def stage(folder):
    """A data folder for each length. Returns the places at which to snap and follow."""
    tracked = Installation(folder / "tracked")
    imports = [["import_sequence", str(CASE), "--name", name] for name in ("tracked", "proposed", "labelled", "empty")]
    tracked.commands(*imports, ["import_detections", "tracked", str(CASE / "detections.csv")])
    places = tracked.script(f"{_IMPORTS}call_command('propose', 'tracked', '--wait')\nprint_places({TRIALS})")
    for name, repeats in LENGTHS.items():
        shutil.copytree(tracked.home, folder / name)
        truth = str(folder / f"{name}.csv")
        Installation(folder / name).script(
            f"{_IMPORTS}from pathlib import Path\nrepeat_run({repeats})\nwrite_truth(Path({truth!r}), {repeats})\n"
            f"call_command('import_labels', 'labelled', {truth!r}, '--complete')"
        )
    return json.loads(places.splitlines()[-1])


class Timed:
    """One length's server, and the milliseconds that its requests took."""

    def __init__(self, installation, repeats):
        (self.client,), self.repeats = installation.clients(1), repeats
        installation.start("--queues")
        self.pids, self.times = [each.pid for each in installation.processes()], defaultdict(list)
        # By the request's name: for each trial, the first and last frame followed, counted from the drawn cuboid.
        self.followed = defaultdict(list)
        self.ids = {each["name"]: each["id"] for each in self.client.ask("sequences/")}

    def ask(self, route, body=None, sequence="proposed"):
        return self.client.ask(f"sequences/{self.ids[sequence]}/{route}", body)

    def time(self, name, request):
        def now():
            # As `clock_getcpuclockid` makes it: the CPU time of all of that process's threads.
            return np.array([time.monotonic(), sum(time.clock_gettime(~pid << 3 | 2) for pid in self.pids)])

        before = now()
        answer = request()
        self.times[name].append(1000 * (now() - before))
        return answer

    def start_of(self, trial):
        """The first frame of the repeat that a trial uses."""
        return trial * self.repeats // TRIALS * FRAMES

    def read(self, trial, frame, cuboid):
        start, rate = self.start_of(trial), 1 + trial / 4
        wanted = {"first": start + STEP * trial, "last": start + STEP * trial + RANGE_FRAMES}
        self.time("snap", lambda: self.ask("snap/", {"frame": start + frame, "cuboid": cuboid}))
        self.time("estimate_of_a_range", lambda: self.ask("run-estimates/", wanted))
        self.time("estimate_of_the_whole", lambda: self.ask("run-estimates/", {"rate": rate}))
        assert self.time("first_cards", lambda: self.ask("cards/", wanted | {"client": self.client.id}))["cards"]

    def follow(self, trial, frame, cuboid, name="follow_anybody"):
        """From a cuboid that has just been drawn. It is taken back, since Follow stops at other tracks."""
        ask = partial(self.ask, sequence="empty")
        where = {"identity": str(uuid.uuid4()), "frame": self.start_of(trial) + frame}
        drawn = ask("operations/", self.client.operation(kind="create", cuboid=cuboid, **where))
        stretches = self.time(name, lambda: ask("follow/", where))["stretches"]
        self.followed[name].append([stretches[end][end]["frame"] - where["frame"] for end in (0, -1)])
        ask("operations/", self.client.operation(drawn["revision"], kind="undo", target=drawn["id"]))

    def follow_within(self, *place):
        self.follow(*place, name=WITHIN)

    def view_runs(self, *_):
        def view():
            (run,) = self.ask("past-runs/", sequence="labelled")
            return self.ask(f"past-runs/{run['id']}/", sequence="labelled")

        assert self.time("runs_page", view)["metrics"]

    def peak_mb(self):
        """Of the largest process."""
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self.pids)
        return round(max(int(each.partition("VmHWM:")[2].split()[0]) for each in statuses) / 1024)


def compared(short, long):
    """From rows of elapsed and CPU time, the first of which is the first request's."""
    medians = np.array([np.median(each[1:], axis=0) for each in (short, long)])
    ratio, cpu_ratio = (medians[1] / medians[0]).round(2).tolist()
    elapsed, cpu = medians.T.round(1).tolist()
    first = [round(each[0][0]) for each in (short, long)]
    return {"ratio": ratio, "cpu_ratio": cpu_ratio, "median_ms": elapsed, "cpu_ms": cpu, "first_request_ms": first}


def measure(folder, anybody, passing):
    with Installation(folder / "72_s") as one, Installation(folder / "2_h") as other:
        short, long = servers = [Timed(*each) for each in zip((one, other), LENGTHS.values(), strict=True)]
        peaks = {}
        for step in (Timed.read, Timed.follow, Timed.follow_within, Timed.view_runs):
            for trial, (frame, x, y) in enumerate(passing if step is Timed.follow_within else anybody):
                cuboid = {"x": x, "y": y, "z": 0, "length": 0.5, "width": 0.5, "height": 1.75, "yaw": 0}
                for server in servers:
                    step(server, trial, frame, cuboid)
            peaks[f"after_{step.__name__}"] = [server.peak_mb() for server in servers]
        requests = {name: compared(short.times[name], long.times[name]) for name in short.times}
        same = [trial for trial in range(1, TRIALS) if short.followed[WITHIN][trial] == long.followed[WITHIN][trial]]
        same_times = [np.array(server.times[WITHIN])[[0, *same]] for server in servers]
        # A median would hide a cost that only the longer tracks pay.
        total_ratio = round(same_times[1][1:, 1].sum() / same_times[0][1:, 1].sum(), 2)
        requests[WITHIN] = compared(*same_times) | {"trials": len(same), "total_cpu_ratio": total_ratio}
        missed = [name for name, each in requests.items() if each["ratio"] > MOST_RATIO]
        missed += ["memory"] * (long.peak_mb() >= MOST_MB)
    return {"targets_missed": missed, "lengths": list(LENGTHS), "web_process_peak_mb": peaks} | requests


if __name__ == "__main__":
    require_data()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(Path(scratch), *stage(Path(scratch)))))
