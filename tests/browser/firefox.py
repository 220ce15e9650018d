"""A stock Firefox, which Playwright cannot drive, through Mozilla's own driver."""

import gc
import io
from contextlib import contextmanager

import numpy as np
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.marionette import Marionette
from PIL import Image

from tests.browser.editor_page import TIMEOUT_MS
from tests.browser.server import wait_until
from tests.services import required_program

_ERRORS = """return Services.console.getMessageArray()
    .filter((each) => each instanceof Ci.nsIScriptError && !(each.flags & (each.warningFlag | each.infoFlag)))
    .filter((each) => each.sourceName.startsWith(arguments[0]))
    .map((each) => each.message)"""


@contextmanager
def running_firefox(url, folder):
    """An uncaught error, or a breach of the content policy, fails the test."""
    program, log = required_program("firefox-esr", "firefox"), str(folder / "gecko.log")
    driver = Marionette(bin=program, port=0, headless=True, gecko_log=log, workspace=str(folder))
    try:
        driver.start_session()
        driver.set_window_rect(width=1366, height=768)
        try:
            yield (firefox := Firefox(driver, url))
        finally:
            # The folder of a failed test is kept.
            firefox.screenshot().save(folder / "last.png")
        with driver.using_context("chrome"):
            assert driver.execute_script(_ERRORS, [url]) == []
    finally:
        driver.cleanup()
        # Its profiles tidy up when they are collected, which is too late at the interpreter's exit.
        driver.instance = None
        gc.collect()


class Firefox:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url

    def goto(self, path):
        self.driver.navigate(self.url + path)

    def find(self, selector, wanted=lambda element: True):
        def found():
            try:
                return wanted(element := self.driver.find_element("css selector", selector)) and element
            except (NoSuchElementException, StaleElementException):
                return None

        return wait_until(found, selector, patience_s=TIMEOUT_MS / 1000)

    def expect_text(self, selector, text):
        self.find(selector, lambda element: text in element.text)

    def press(self, *keys):
        actions = self.driver.actions.sequence("key", "keyboard")
        for key in keys:
            actions.key_down(key).key_up(key)
        actions.perform()

    def drag(self, start, end):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        first, *others = np.linspace(start, end, 5).round().astype(int).tolist()
        mouse.pointer_move(*first).pointer_down()
        for point in others:
            mouse.pointer_move(*point)
        mouse.pointer_up().perform()

    def screenshot(self):
        return Image.open(io.BytesIO(self.driver.screenshot(format="binary", full=False))).convert("RGB")

    def expect_colour(self, colour, x, y, width, height):
        """On the screen, so that it holds however the page decodes and draws its pictures."""

        def shows():
            pixels = np.asarray(self.screenshot().crop((x, y, x + width, y + height)), int)
            return (np.abs(pixels - colour).max(axis=2) < 30).sum() >= 9

        wait_until(shows, f"the colour {colour} at {x}, {y}", patience_s=TIMEOUT_MS / 1000)
