"""Follows docs/tutorial.md on a fresh demo, and writes its screenshots: `python -m tests.browser.tutorial`."""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from annotator import load_release
from tests.browser.editor_page import TIMEOUT_MS, EditorPage, watched_context
from tests.browser.review_page import QueuePage
from tests.browser.server import Server

IMAGES = Path(__file__).parents[2] / "docs/images"
# For crops and pictures to arrive, which no element announces.
SETTLE_MS = 3000


def photograph(page, name):
    page.mouse.move(0, 0)
    page.wait_for_timeout(SETTLE_MS)
    Image.open(io.BytesIO(page.screenshot())).save(IMAGES / f"{name}.webp", quality=80, method=6)


def look_at_the_proposals(editor):
    editor.button("Skip").click()
    editor.press("v", "v", "v", "v")
    editor.expect_frame(40)
    photograph(editor.page, "editor")


def answer_the_questions(page):
    page.get_by_role("link", name="Review").click()
    queue = QueuePage(page)
    queue.wait_for_card()
    photograph(page, "review")
    while not queue.next_steps.is_visible():
        # A script cannot judge the pictures.
        queue.answer("unsure")
        queue.expect_saved()
        expect(queue.card.get_by_role("button", name="Unsure", disabled=False).or_(queue.next_steps)).to_be_visible()


def verify_the_tracks(page):
    page.get_by_role("link", name="Contact sheet", exact=True).click()
    verify, end = page.get_by_role("button", name="Verify", disabled=False), page.get_by_text("Every track is verified")
    expect(verify).to_be_visible()
    photograph(page, "contact-sheet")
    while not end.is_visible():
        page.keyboard.press("y")
        QueuePage(page).expect_saved()
        expect(verify.or_(end)).to_be_visible()


def mark_the_frames_done(editor):
    editor.page.get_by_role("link", name="Open the editor").click()
    editor.expect_frame(0)
    editor.press("Home", "b", "End")
    editor.expect_frame(119)
    editor.press("b", "Shift+D")
    editor.expect_saved()


def make_and_export_a_release(page):
    page.get_by_role("heading", level=1).get_by_role("link").click()
    page.get_by_role("link", name="Make a release").click()
    expect(page.get_by_role("region", name="Check")).to_contain_text("not marked done: none")
    photograph(page, "new-release")
    page.get_by_label("Name of the release").fill("Station 1.0")
    page.get_by_role("button", name="Freeze").click()
    page.get_by_label("Include pictures").check()
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download():
        page.get_by_role("link", name=".zip").click()


def follow(server, folder):
    server.start(command="demo")
    link = next(word for word in server.log.read_text().split() if "/sign-in/" in word)
    expect.set_options(timeout=TIMEOUT_MS)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            with watched_context(browser, server) as context:
                page = context.new_page()
                page.goto(link)
                look_at_the_proposals(EditorPage(page))
                answer_the_questions(page)
                verify_the_tracks(page)
                mark_the_frames_done(EditorPage(page))
                make_and_export_a_release(page)
        server.command("export_release", "Station 1.0", "--format", "native", "--pictures", "--out", folder / "out.zip")
    finally:
        server.stop()
    print({name: len(frames) for name, frames in load_release(folder / "out.zip").splits.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        follow(Server(Path(home)), Path(home))
