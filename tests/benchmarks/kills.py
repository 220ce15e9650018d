"""`make bench-kills`: 50 kills on each database, and saving onto a disk that is really full.

Name parts (sqlite, postgresql, full_disk) to run only those.
"""

import json
import subprocess
import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from tests.apps.backups.crashes import crash_test
from tests.installation import Installation
from tests.scenes import cuboid, write_scene
from tests.services import running_postgres, running_redis

KILLS, LONGEST_PAUSE_S = 50, 8


def sqlite(folder, **backing):
    with Installation(folder / "home", **backing) as installation:
        return crash_test(installation, folder / "scene", KILLS, LONGEST_PAUSE_S)


def postgresql(folder):
    with running_postgres() as postgres, running_redis() as broker:
        return sqlite(folder, DATABASE_URL=postgres.new_database(), BROKER_URL=broker)


def full_disk(folder):
    """In a mount namespace of its own, where it may mount a small disk."""
    command = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", __spec__.name, "_on_a_small_disk"]
    return json.loads(subprocess.check_output(command))["_on_a_small_disk"]


def _on_a_small_disk(folder):
    write_scene(folder / "scene")
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "small", disk], check=True)
    with Installation(disk / "home") as installation:
        installation.command("import_sequence", folder / "scene", "--name", "walk")
        (client,) = installation.clients(1)
        installation.start()
        route, saved = "sequences/1/operations/", []
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        # The database's files may have a little room inside them.
        while True:
            operation = client.operation(kind="create", identity=str(uuid.uuid4()), frame=0, cuboid=cuboid(0))
            status, answer = client.attempt(route, operation)
            if status != 200:
                break
            saved.append(operation["id"])
        unchanged = [edit["id"] for edit in client.log(1)] == saved
        (disk / "filler").unlink()
        client.ask(route, operation)
        once = [edit["id"] for edit in client.log(1)] == [*saved, operation["id"]]
    subprocess.run(["umount", "--lazy", disk], check=True)
    return {"status": status, **answer, "changed_nothing": unchanged, "saved_once_there_was_room": once}


if __name__ == "__main__":
    figures = {}
    for name in sys.argv[1:] or ("sqlite", "postgresql", "full_disk"):
        with tempfile.TemporaryDirectory() as folder:
            figures[name] = globals()[name](Path(folder))
        print(name, figures[name], file=sys.stderr, flush=True)
    print(json.dumps(figures))
