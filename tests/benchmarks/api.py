"""`make bench-api`: Schemathesis on a server of its own, with the data folder of 0.2.0.

Name a database (sqlite, postgresql) to try only that, or give another number of examples for each operation.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from tests.apps.backups.upgrade_fixture import FIXTURES
from tests.installation import Installation
from tests.services import running_postgres

EXAMPLES = next((int(word) for word in sys.argv if word.isdecimal()), 10)
_STOCKING = """
import json
from django.contrib.auth.models import User
from django.test import Client
from annotator.apps.imports.services import begin
from annotator.apps.labels.models import Identity
from tests.apps.appearance.access import prepare
user, person = User.objects.get(username="admin-1"), Identity.objects.get(sequence=1, number=1)
ids = prepare(person.sequence, None, "", "get")[0]
ids |= {"import_id": begin(person.sequence.project, user, None, None).pk, "identity": person.uuid}
(client := Client()).force_login(user)
print(json.dumps([client.session.session_key, ids], default=str))
"""
_FIRST = ("project", "sequence", "release", "earlier", "job", "assignment", "export", "entry", "invitation", "run")
# These take away what the others need, so they come last, in this order.
_DESTRUCTIVE = ["(members|finish)_|_destroy", "releases_deletion", "sequences_deletion", "projects_deletion"]


def fuzz(folder, **backing):
    shutil.unpack_archive(FIXTURES / "0.2.0.zip", folder / "backup")
    with Installation(folder / "home", **backing) as installation:
        installation.command("restore", folder / "backup")
        session, ids = json.loads(installation.script(_STOCKING))
        ids |= {f"{name}_id": 1 for name in _FIRST} | {"chart": "track-lengths"}
        settings = "".join(f'"path.{name}" = {json.dumps(value)}\n' for name, value in ids.items())
        (folder / "schemathesis.toml").write_text(f"[parameters]\n{settings}")
        # No workers: a fuzzed job could name any model to download.
        installation.start("--queues")
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{installation.url}/api/schema/"]
        command += ["--header", f"Cookie: annotator_session={session}; csrftoken={'a' * 32}"]
        command += ["--header", f"X-CSRFToken: {'a' * 32}", "--checks", "not_a_server_error", "--seed", "1"]
        command += ["--phases", "coverage,fuzzing", "--max-examples", str(EXAMPLES), "--request-timeout", "60"]
        command += ["--suppress-health-check", "all", "--continue-on-failure", "--report-junit-path", "report.xml"]
        figures = {"operations": 0, "failed": 0}
        for verb, names in [("exclude", "|".join(_DESTRUCTIVE)), *(("include", each) for each in _DESTRUCTIVE)]:
            subprocess.run([*command, f"--{verb}-operation-id-regex", names], cwd=folder, stdout=sys.stderr)
            report = ElementTree.parse(folder / "report.xml").getroot()
            figures["operations"] += int(report.get("tests"))
            figures["failed"] += int(report.get("failures")) + int(report.get("errors"))
        log = installation.log.read_text()
    if "Traceback" in log:
        print(log, file=sys.stderr)
    return figures | {"server_errors": log.count("Internal Server Error")}


if __name__ == "__main__":
    results = {}
    with running_postgres() as postgres:
        backings = {"sqlite": {}, "postgresql": {"DATABASE_URL": postgres.new_database()}}
        for name in [name for name in backings if name in sys.argv] or backings:
            with tempfile.TemporaryDirectory() as folder:
                results[name] = fuzz(Path(folder), **backings[name])
    print(json.dumps({"server_errors": sum(each["server_errors"] for each in results.values())} | results))
