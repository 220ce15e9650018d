"""Faults that other tools have had. Lost saves, two tabs and quick nudges are in test_saving.py."""

import csv
import json
import uuid

import pytest
from playwright.sync_api import expect

from calibration.readers import cameras_json
from tests.browser.editor_page import stop_pushes
from tests.browser.server import SequenceApi, wait_until
from tests.scenes import corner_cameras


def exported(server, name, folder, *options):
    server.command("export", name, "--format", "csv", "--out", folder, *options)
    return {
        path.parent.name: list(csv.DictReader(path.read_text().splitlines())) for path in folder.glob("*/tracks.csv")
    }


def import_rows(server, name, path, rows):
    path.write_text("\n".join(["frame,id,x,y", *(",".join(map(str, row)) for row in rows)]))
    server.command("import_labels", name, path)


def test_numbers_and_gaps_survive_import_editing_and_export(editor, sequence, sequence_name, server, tmp_path):
    frames = {0: range(9), 7: (0, 1, 2, 6, 7, 8), 10: range(9)}
    rows = [(frame, number, number / 3 - 2, 0) for number in frames for frame in frames[number]]
    import_rows(server, sequence_name, tmp_path / "labels.csv", rows)
    editor.open(sequence, frame=4)
    expect(editor.row(7)).to_contain_text("1 gap")
    editor.expect_drawn("C1", (-2, 0, 0))
    editor.expect_drawn("C1", (1 / 3, 0, 0), drawn=False)
    editor.row(0).click()
    editor.press("ArrowUp")
    editor.expect_saved()
    found = exported(server, sequence_name, tmp_path / "out")["all"]
    assert sorted((int(row["frame"]), int(row["id"])) for row in found) == sorted(row[:2] for row in rows)


def test_a_track_is_one_across_loaded_windows_and_splits(editor, server, long_sequence, tmp_path):
    sequence = long_sequence("ninety", frames=91)
    editor.open(sequence).click("C1", (0, 0, 0))
    editor.field("x").fill("0")
    editor.press("Enter", "End")
    editor.expect_frame(90)
    editor.click("C1", (2, 0, 0))
    editor.field("x").fill("9")
    editor.press("Enter", *"cccc")
    editor.expect_frame(50)
    expect(editor.field("x")).to_have_value("5.00")
    editor.expect_saved()
    splits = exported(server, "ninety", tmp_path / "out", "--split", "early=0-49", "--split", "late=50-90")
    assert [len(splits["early"]), len(splits["late"]), float(splits["late"][0]["x"])] == [50, 41, 5]
    assert len({row["id"] for rows in splits.values() for row in rows}) == 1


@pytest.fixture
def long_sequence(server, page, tmp_path):
    """Makes one without pictures or labels, which takes its frames from a file of boxes."""

    def make(name, frames):
        (folder := tmp_path / name).mkdir()
        cameras_json.write(folder / "cameras.json", corner_cameras())
        boxes = folder.with_suffix(".csv")
        boxes.write_text(
            "\n".join(
                ["frame,camera,left,top,width,height,score", *(f"{frame},C1,9,9,9,20,1" for frame in range(frames))]
            )
        )
        server.commands(
            ["import_sequence", str(folder), "--name", name, "--fps", "10"], ["import_detections", name, str(boxes)]
        )
        return SequenceApi(page.context, name)

    return make


@pytest.mark.thorough
def test_a_move_costs_the_same_in_70000_frames_with_2000_tracks_as_in_100_with_40(editor, page, long_sequence):
    heard = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda news: heard.append(news)))

    def traffic_of_a_move(frames, tracks):
        sequence, changes = long_sequence(f"long-{frames}", frames), []
        for index in range(tracks):
            first, identity = index // 40 * 1400, str(uuid.uuid4())
            cuboid = {
                "x": index % 8 - 4,
                "y": index % 5 - 2,
                "z": 0,
                "length": 0.5,
                "width": 0.5,
                "height": 1.75,
                "yaw": 0,
            }
            changes.append({"kind": "create", "identity": identity, "frame": first, "cuboid": cuboid})
        for start in range(0, tracks, 500):
            assert sequence.operate({"kind": "batch", "changes": changes[start : start + 500]}).ok
        # The earlier page keeps trying a wrong address.
        connecting = page.expect_websocket(lambda socket: socket.url.endswith("/api/events/"))
        heard.clear()
        with connecting as socket, page.expect_response(lambda response: "identity=" in response.url):
            editor.open(sequence).row(1).click()
        # An edit before the first news of the log would be read, and not pushed.
        wait_until(lambda: page.evaluate("true") and any('"log"' in news for news in heard), "the first news")
        assert page.get_by_role("button", name="Track ").count() < 40
        with socket.value.expect_event("framereceived", lambda news: "set_keyframe" in news) as pushed:
            editor.press("ArrowUp")
        stop_pushes(page)
        # The second poll begins after whatever the first led to.
        for _ in range(2):
            page.wait_for_event("response", lambda response: "?after=" in response.url)
        responses = []
        page.on("response", listener := lambda response: responses.append(response))
        with page.expect_response("**/tracks/?*identity=*"):
            editor.press("ArrowUp")
        page.remove_listener("response", listener)
        # Without the polls, jobs and candidates, which come by the clock.
        sizes = [len(each.body()) for each in responses if each.request.method == "POST" or "/tracks/" in each.url]
        # Who is present may share the edit's message.
        return len(sizes), sum(sizes), len(json.dumps(json.loads(pushed.value)["log"]))

    small, large = traffic_of_a_move(100, 40), traffic_of_a_move(70_000, 2000)
    assert large == (small[0], *(pytest.approx(size, rel=0.05) for size in small[1:]))


def test_stepping_and_saving_at_once_erases_nothing_and_drops_nothing(editor, sequence):
    number = sequence.add_person({0: (0, 0), 1: (1, 0), 2: (2, 0)})
    start, held = sequence.tracks()[number]["keyframes"], []
    editor.page.route("**/operations/", lambda route: held.append(route))
    editor.open(sequence).row(number).click()
    with editor.page.expect_request("**/operations/"):
        editor.field("x").fill("-1")
        editor.press("Enter", "f", "Control+s")
    editor.expect_frame(1)
    editor.press("d")
    editor.expect_frame(0)
    expect(editor.field("x")).to_have_value("-1.00")
    expect(editor.save_state).to_have_text("Saving…")
    held.pop().continue_()
    editor.expect_saved()
    assert (sequence.cuboid(number, 0)["x"], sequence.tracks()[number]["keyframes"][1:]) == (-1, start[1:])


def test_two_people_placed_before_a_save_get_different_numbers_and_a_failed_save_shows(editor, sequence):
    editor.open(sequence).page.route("**/operations/", lambda route: route.abort())
    editor.click("C1", (-2, 0, 0))
    editor.click("C1", (2, -2, 0))
    expect(editor.save_state).to_have_text("2 changes not saved")
    editor.page.reload()
    expect(editor.row("new")).to_have_count(2)
    editor.page.unroute("**/operations/")
    editor.expect_saved()
    assert list(sequence.tracks()) == [1, 2]


def test_a_merge_keeps_size_and_yaw_and_goes_past_a_gap(editor, sequence):
    early = sequence.add_person({0: (0, 0), 3: (1, 0)}, width=0.4, yaw=1)
    late = sequence.add_person({9: (2, 0), 14: (2, 3)}, width=0.9, yaw=-2)
    before = [keyframe for track in sequence.tracks().values() for keyframe in track["keyframes"]]
    editor.open(sequence).row(early).click()
    editor.row(late).click(modifiers=["Shift"])
    editor.press("Shift+M")
    editor.expect_saved()
    assert (list(sequence.tracks()), sequence.spans(early)) == ([early], [(0, 14)])
    assert sequence.tracks()[early]["keyframes"] == before


def test_a_person_whose_feet_are_outside_a_view_is_drawn_and_picked_there(editor, sequence):
    camera, feet, head = corner_cameras()[0], (-3.7, -4.3, 0), (-3.7, -4.3, 1.75)
    assert [bool(camera.in_picture(camera.project(point)[0])) for point in (feet, head)] == [False, True]
    number = sequence.add_person({0: feet[:2]})
    editor.open(sequence).expect_drawn("C1", (feet[0] + 0.25, feet[1] + 0.25, 1.75))
    editor.click("C1", head)
    expect(editor.field("Number")).to_have_value(str(number))
