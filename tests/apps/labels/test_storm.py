"""Three copies of the editor's own store against the real server, over links that fail, and with spells offline."""

import json
import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

from tests.installation import Installation
from tests.scenes import cuboid
from tests.variants import first_of

FRONTEND = Path(__file__).parents[3] / "frontend"
SEEDS = [int(each) for each in os.environ.get("ANNOTATOR_TEST_SEEDS", "20241").split()]
FRAMES = range(16)
SCENE = """
from django.core.management import call_command
from annotator.apps.accounts.services import open_project
for seed in {seeds}:
    call_command("import_sequence", {scene!r}, "--name", f"storm-{{seed}}")
project = open_project("Default")
note = {{"name": "note", "kind": "text", "choices": []}}
person = project.classes[0] | {{"attributes": [note, note | {{"name": "action", "mutable": True}}]}}
project.classes = [person, person | {{"name": "child"}}]
project.save()
"""


def labels(client, url):
    tracks = [
        track
        | {"segments": [{key: each[key] for key in ("first", "last", "state")} for each in track["segments"]]}
        | {"keyframes": [keyframe for each in track["segments"] for keyframe in each["keyframes"]]}
        for track in client.ask(url + "tracks/?first=0&last=100")["tracks"]
    ]
    notes = client.ask(url + "notes/")
    return {"tracks": tracks, "comments": notes["comments"], "done": notes["done"]}


def add_walker(client, url, lane):
    """Verified in the first frame, and proposed in the rest."""
    identity = str(uuid.uuid4())
    path = [{"frame": frame, "cuboid": cuboid(frame / 8, y=lane)} for frame in (1, 7, 15)]
    client.ask(
        url + "operations/", client.operation(kind="create", identity=identity, frame=0, cuboid=cuboid(0, y=lane))
    )
    client.ask(url + "operations/", client.operation(kind="extend", identity=identity, stretches=[path], replaces=[]))


def decided_by(operation):
    """The facts that its author wrote: what it changed, and what it said although that was already so."""
    facts = {name for name in operation["changed"] if name.split()[0] in ("cuboid", "action", "comment", "done")}
    for part in operation["change"].get("changes", [operation["change"]]):
        frames = [each for each in FRAMES if part.get("first", 0) <= each <= part.get("last", 15)]
        match part["kind"]:
            case "mark_done":
                facts |= {f"done {frame}" for frame in frames}
            case "accept":
                facts |= {f"state {each} {frame}" for each in part["identities"] for frame in frames}
            case "describe" | "renumber":
                facts.add(f"person {part['identity']}")
            case "comment":
                facts.add(f"pinned {part['comment']}")
            case "resolve_comment":
                facts.add(f"comment {part['comment']}")
    return facts


def overridden(operations):
    """What undos and redos changed of the facts that others had written since the operation that they took back."""
    order, standing, found = list(operations), set(), []
    # An operation, its undo and its redo are one chain, which goes by the first's id.
    root = {}
    for key, operation in operations.items():
        target = operation["change"].get("target")
        root[key] = root[target] if target else key
        if target:
            since = {root[each] for each in order[order.index(target) + 1 : order.index(key)]}
            theirs = [
                operations[each] for each in since & standing if operations[each]["client"] != operation["client"]
            ]
            # Bringing back a person, or a state along with its cuboid, takes nothing from anybody.
            lost = [
                name
                for name in operation["changed"]
                if name not in operation["added"] or name.startswith(("cub", "done"))
            ]
            found += [(key, name) for each in theirs for name in decided_by(each) if name in lost]
        standing ^= {root[key]}
    return found


@pytest.mark.skipif(not shutil.which("node"), reason="it runs the front end's source, which needs Node")
@pytest.mark.parametrize("backing", first_of(["sqlite", "postgresql"]), indirect=True)
def test_random_work_by_three_clients_ends_equal_overrides_nobody_and_can_all_be_undone(
    tmp_path, backing, scene_folder
):
    with Installation(tmp_path / "home", **backing) as installation:
        clients = installation.clients(3, SCENE.format(seeds=SEEDS, scene=str(scene_folder)))
        installation.start("--queues")
        for seed, sequence in zip(SEEDS, sorted(each["id"] for each in clients[0].ask("sequences/")), strict=True):
            storm(installation, clients, sequence, seed)


def storm(installation, clients, sequence, seed):
    url = f"sequences/{sequence}/"
    for lane in range(4):
        add_walker(clients[0], url, lane)
    start, base = labels(clients[0], url), len(clients[0].log(sequence))
    setup = {
        "address": f"{installation.url}/api/{url}",
        "clients": [{"id": client.id, "headers": client.headers} for client in clients],
        "seed": seed,
        "rounds": 40,
    }
    node = subprocess.run(
        ["node", "scripts/storm.js"], cwd=FRONTEND, input=json.dumps(setup), text=True, capture_output=True
    )
    assert node.returncode == 0, node.stderr
    outcome = json.loads(node.stdout)
    operations = outcome["stored"]

    assert outcome["copies"] == [labels(clients[0], url) | {"unsent": 0}] * 3
    assert outcome["surprises"] == []
    assert overridden(operations) == []
    assert [edit["id"] for edit in clients[0].log(sequence)[base:]] == list(operations)

    # A chain of an operation, its undo and its redo is in effect if its length is odd. Its last link undoes it.
    chains, authors = {}, {client.id: client for client in clients}
    for key, operation in operations.items():
        target = operation["change"].get("target")
        chains[key] = chains.pop(target) + 1 if target else 1
    for key in reversed([key for key, length in chains.items() if length % 2]):
        author = authors[operations[key]["client"]]
        author.ask(url + "operations/", author.operation(kind="undo", target=key))
    assert labels(clients[0], url) == start
    assert min(outcome["tally"].values()) > 0, "everything that can happen should have"
