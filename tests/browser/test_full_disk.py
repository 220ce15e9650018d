import resource

from playwright.sync_api import expect

from tests.browser.test_saving import type_x


def test_a_save_that_the_disk_refuses_is_shown_as_unsaved_and_made_once_there_is_room(editor, sequence, server):
    number = sequence.add_person({0: (0, 0)})
    editor.open(sequence)
    # No file of the server's may then be written past its first byte.
    limits, processes = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE), server.processes()
    for process in processes:
        process.rlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        with editor.page.expect_response(lambda response: response.request.method == "POST") as refusal:
            type_x(editor, number, 2)
        assert refusal.value.status in (503, 507)
        # The editor gives up on an operation that the server fails on three times, but this is no fault of its own.
        for _ in range(2):
            editor.page.wait_for_event("response", lambda response: response.request.method == "POST")
        expect(editor.save_state).to_have_text("1 change not saved")
        expect(editor.page.get_by_role("alert")).to_contain_text("Your changes are kept in this browser")
        assert sequence.cuboid(number, 0)["x"] == 0
    finally:
        for process in processes:
            process.rlimit(resource.RLIMIT_FSIZE, limits)
    editor.expect_saved()
    assert (sequence.cuboid(number, 0)["x"], len(sequence.edits())) == (2, 2)
