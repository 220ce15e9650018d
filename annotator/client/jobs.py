"""Work that the server does in the background."""

import math
import time
from dataclasses import dataclass, field

from tqdm import tqdm

from annotator.client.connection import Connection
from annotator.client.errors import JobFailed


@dataclass(frozen=True)
class Job:
    _connection: Connection = field(repr=False)
    id: int

    def wait(self, timeout_s: float = math.inf) -> str:
        """Returns its result in words. After a TimeoutError or Ctrl+C, the job goes on."""
        deadline, pause_s = time.monotonic() + timeout_s, 0.05
        with tqdm(total=1.0, bar_format="{percentage:3.0f}% |{bar:20}| {desc}", leave=False, disable=None) as bar:
            while (job := self._connection.get(f"jobs/{self.id}/"))["state"] in ("queued", "running"):
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"job {self.id} is still {job['state']} after {timeout_s:g} s")
                bar.n = job["progress"]
                bar.set_description_str("Waiting for a worker" if job["state"] == "queued" else job["stage"])
                time.sleep(pause_s)
                pause_s = min(1.3 * pause_s, 1)
        if job["state"] != "done":
            raise JobFailed(f"Job {self.id} ({job['kind']}): {job['message'] or job['state']}")
        return str(job["message"])

    def cancel(self) -> None:
        self._connection.request("POST", f"jobs/{self.id}/cancel/")
