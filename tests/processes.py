"""`annotator` in another process, without its seconds of imports: it is forked from one that has made them."""

import multiprocessing
import os
import sys

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.preloaded"])


def _run(arguments, environment, stdin, stdout, stderr):
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.stdout.reconfigure(line_buffering=True)
    sys.argv, sys.stdin = ["annotator", *arguments], stdin.open()
    for descriptor, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), descriptor)
    from annotator.cli import main

    main()


class Forked:
    """Used like `subprocess.Popen`. The three streams are paths."""

    def __init__(self, arguments, environment, *streams):
        self._process = _FORKS.Process(target=_run, args=(arguments, environment, *streams))
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, "the process has not ended"
        return self.poll()
