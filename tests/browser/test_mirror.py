"""The editor shows an edit before the server answers, so its copy of the rules must give what the server gives."""

import json
import random
import shutil
import subprocess
import uuid
from collections import Counter
from pathlib import Path

import pytest

from tests.browser.server import wait_until

FRONTEND = Path(__file__).parents[2] / "frontend"
KINDS = [
    *("create", "set_keyframe", "delete_keyframe", "resize", "follow_walk", "reverse_heading", "occlude", "accept"),
    *("split", "swap", "merge", "delete", "renumber", "describe", "set_attribute", "batch"),
]
ROUNDS, STEPS_A_ROUND = 16, 17


def random_change(rng, tracks, kinds=(*KINDS, "set_keyframe", "merge", *["set_attribute"] * 3)):
    def fresh():
        return str(uuid.UUID(int=rng.getrandbits(128), version=4))

    def sometimes(**fields):
        return {name: value for name, value in fields.items() if rng.random() < 0.6}

    kind = rng.choice(kinds) if len(tracks) > 1 else "create"
    track, other = rng.sample(tracks, 2) if len(tracks) > 1 else ({"id": None}, {"id": None})
    frame, coin = rng.randrange(16), rng.random() < 0.7
    size = {name: rng.uniform(0.2, 2) for name in ("length", "width", "height")}
    cuboid = {**size, **{name: rng.uniform(-3.1, 3.1) for name in ("x", "y", "z", "yaw")}}
    fields = {
        "create": lambda: {"identity": fresh(), "frame": frame, "cuboid": cuboid},
        "set_keyframe": lambda: {"frame": frame, "cuboid": cuboid, **sometimes(own_size=coin, extend=False)},
        "delete_keyframe": lambda: {"frame": rng.choice(track["keyframes"])["frame"]},
        "resize": lambda: size,
        "follow_walk": dict,
        "reverse_heading": dict,
        "occlude": lambda: {"frame": frame, "camera": rng.randrange(2), "occluded": coin},
        "accept": lambda: {"identities": [track["id"], other["id"]], "state": rng.choice(["accepted", "verified"])},
        "split": lambda: {"frame": frame, "new_identity": fresh()},
        "swap": lambda: {"other": other["id"], "frame": frame, "interpolate": coin},
        "merge": lambda: {"other": other["id"], "bridge": coin, **sometimes(prefer=rng.choice(["identity", "other"]))},
        "delete": lambda: rng.choice([{}, {"first": frame}, {"first": frame, "last": min(frame + 3, 15)}]),
        "renumber": lambda: {"number": rng.randrange(1000)},
        "describe": lambda: rng.choice([{"locked": not coin}, {"attributes": {"pose": rng.choice(["sit", None])}}]),
        "set_attribute": lambda: {
            "name": rng.choice(["action", "pose"]),
            "value": rng.choice(["walk", "run", "sit", None]),
            "first": frame,
            **sometimes(last=frame + rng.randrange(6)),
        },
        "batch": lambda: {"changes": [random_change(rng, tracks, ("set_keyframe", "resize", "swap")) for _ in "ab"]},
    }[kind]()
    return {"kind": kind, **({} if kind in ("accept", "batch") else {"identity": track["id"]}), **fields}


def comparable(tracks, exact=False):
    """Without numbers, which only the server gives."""
    return {
        track["id"]: (
            (track["label"], track["attributes"], track.get("attribute_spans"), track["locked"]),
            track["segments"],
            [
                {**each, "cuboid": each["cuboid"] if exact else pytest.approx(each["cuboid"], abs=1e-9)}
                for each in track["keyframes"]
            ],
        )
        for track in tracks
    }


def changed_keyframes(before, after):
    def flat(tracks):
        return {(track["id"], each["frame"]): each for track in tracks for each in track["keyframes"]}

    old, new = flat(before), flat(after)
    return [key for key in old.keys() | new.keys() if old.get(key) != new.get(key)]


@pytest.mark.skipif(not shutil.which("node"), reason="it runs the front end's source, which needs Node")
def test_the_editor_and_the_server_agree_on_random_operations(sequence, sequence_name, server, scene, attributes):
    attributes(*({"name": name, "kind": "text", "mutable": True} for name in ("action", "pose")))
    server.command("import_detections", sequence_name, scene / "detections.csv")
    assert sequence.post("runs/", {"appearance": False, "rate": 1}).ok
    wait_until(lambda: sequence.get("jobs/")[0]["state"] not in ("queued", "running"), "the run")
    proposed, base = list(sequence.tracks().values()), sequence.get("outline/")["revision"]
    assert {segment["state"] for track in proposed for segment in track["segments"]} == {"proposed"}

    rng, steps, stored = random.Random(0), [], []
    for _ in range(ROUNDS):
        tracks, applied = proposed, []
        for _ in range(STEPS_A_ROUND):
            change = random_change(rng, tracks)
            response = sequence.operate(change, base)
            assert response.status in (200, 400), response.text()
            if response.ok:
                edit, before, tracks = response.json(), tracks, list(sequence.tracks().values())
                applied.append(edit["id"])
                steps.append({"tracks": before, "change": change})
                stored.append(tracks)
                # After an edit the editor rereads only what it touched, and one frame on either side.
                for identity, frame in changed_keyframes(before, tracks):
                    touched = [each for each in edit["touched"] if each["identity"] == identity]
                    assert any(each["first"] - 1 <= frame <= each["last"] + 1 for each in touched), change
        # Corrections accept proposals, so each round goes back to them.
        for target in reversed(applied):
            assert sequence.operate({"kind": "undo", "target": target}, base).ok
        assert list(sequence.tracks().values()) == proposed

    transcript = json.dumps({"frames": sequence.get()["frames"], "steps": steps})
    node = subprocess.run(
        ["node", "scripts/apply-changes.js"], cwd=FRONTEND, input=transcript, text=True, capture_output=True
    )
    assert node.returncode == 0, node.stderr
    for step, shown, expected in zip(steps, json.loads(node.stdout), stored, strict=True):
        assert comparable(shown, exact=True) == comparable(expected), step["change"]
    counts = Counter(step["change"]["kind"] for step in steps)
    assert min(counts[kind] for kind in KINDS) >= 3
