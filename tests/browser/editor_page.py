"""The editor as a user meets it: real mouse and keys in, painted pixels and visible text out.

Where things should be on screen is worked out with the Python geometry, never asked of the page.
"""

from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect

from tests.browser.server import PASSWORD
from tests.scenes import corner_cameras

TIMEOUT_MS = 30_000
CAMERAS = {camera.name: camera for camera in corner_cameras()}

_NOTE_PICTURES = """{
    const { drawImage } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.drawImage = function (...picture) {
        this.canvas.picture = picture;
        return drawImage.apply(this, picture);
    };
}"""

# The selected are on a layer of their own. The others are on the picture's, so they are where that differs from it.
_IS_PAINTED = """([overlay, left, top, wanted]) => {
    const backdrop = overlay.parentElement.querySelector(".backdrop");
    const bare = new OffscreenCanvas(backdrop.width, backdrop.height);
    if (backdrop.picture?.[0].width) bare.getContext("2d").drawImage(...backdrop.picture);
    const [above, both, picture] = [overlay, backdrop, bare].map((canvas) =>
        canvas.getContext("2d").getImageData(left - 2, top - 2, 5, 5).data);
    const painted = (value, index) => (index % 4 === 3 ? value > 100 : Math.abs(both[index] - picture[index]) > 60);
    return above.some(painted) === wanted;
}"""

_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI, sourceFile }) =>
    reportError(new Error(`${effectiveDirective} forbids ${blockedURI} in ${sourceFile}`)))"""

_COUNT_ACTIONS = """() => {
    if (window.actions === undefined) {
        const count = ({ key }) => (window.actions += ["Shift", "Control", "Alt"].includes(key) ? 0 : 1);
        for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, count, true);
    }
    window.actions = 0;
}"""


@contextmanager
def watched_context(browser, server):
    """A browser in which nobody has signed in. An uncaught error, or a breach of the content policy, fails the test."""
    context = browser.new_context(base_url=server.url, viewport={"width": 1366, "height": 768})
    context.add_init_script(_NOTE_PICTURES)
    context.add_init_script(_REPORT_VIOLATIONS)
    context.set_default_timeout(TIMEOUT_MS)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    assert errors == []


def stop_pushes(page):
    """As a proxy would that passes no WebSocket. Until it is loaded again, the page polls."""
    page.evaluate("""() => {
        window.WebSocket = class extends WebSocket { constructor(address) { super(`${address}nowhere/`); } };
        dispatchEvent(new Event("offline"));
    }""")


def sign_in(page, username):
    page.get_by_label("User name").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


class EditorPage:
    def __init__(self, page, cameras=CAMERAS):
        self.page, self.cameras = page, cameras
        self.save_state = page.get_by_role("status", name="Save state")
        self.notice = page.get_by_role("status", name="Notice")
        self.inspector = page.get_by_role("region", name="Inspector")

    def open(self, sequence, frame=0):
        self.page.goto(f"/sequences/{sequence.id}/?frame={frame}")
        self.expect_frame(frame)
        return self

    def expect_frame(self, frame):
        expect(self.page.get_by_label("Frame", exact=True)).to_have_value(str(frame))
        expect(self.page.get_by_text("Loading frame")).to_have_count(0)

    def expect_saved(self):
        expect(self.save_state).to_have_text("Saved")

    @contextmanager
    def actions(self, expected):
        """What is done inside must take that many clicks, drags and keys, and end up saved."""
        self.page.evaluate(_COUNT_ACTIONS)
        yield
        self.expect_saved()
        assert self.page.evaluate("window.actions") == expected

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def row(self, number):
        return self.button(f"Track {number}")

    def find(self, number):
        self.press("/")
        self.page.keyboard.type(str(number))
        self.press("Enter")
        expect(self.field("Number")).to_have_value(str(number))

    def type_number(self, number):
        self.press("F2")
        self.page.keyboard.type(str(number))
        self.press("Enter")

    def field(self, label):
        return self.inspector.get_by_label(label, exact=True)

    def canvas(self, view, layer="overlay"):
        return self.page.get_by_role("region", name=view, exact=True).locator(f"canvas.{layer}")

    def in_pane(self, view, point):
        """Where a world point is in a camera's pane, which shows the whole picture, centred."""
        camera, box = self.cameras[view], self.canvas(view).bounding_box()
        pane, picture = np.array([box["width"], box["height"]]), np.array([camera.width, camera.height])
        return pane / 2 + (camera.project(point)[0] - (picture - 1) / 2) * min(pane / picture)

    def on_screen(self, view, point):
        box = self.canvas(view).bounding_box()
        return self.in_pane(view, point) + np.array([box["x"], box["y"]])

    def click(self, view, point, modifiers=()):
        left, top = self.in_pane(view, point)
        self.canvas(view).click(position={"x": left, "y": top}, modifiers=modifiers)

    def grab(self, view, start, end):
        """Drag without letting go."""
        self.page.mouse.move(*self.on_screen(view, start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(view, end), steps=4)

    def drag(self, view, start, end):
        self.grab(view, start, end)
        self.page.mouse.up()

    def expect_drawn(self, view, point, drawn=True):
        arguments = [self.canvas(view).element_handle(), *np.rint(self.in_pane(view, point)).tolist(), drawn]
        self.page.wait_for_function(_IS_PAINTED, arg=arguments)

    def picture_colour(self, view, point):
        read = "(canvas, [left, top]) => [...canvas.getContext('2d').getImageData(left, top, 1, 1).data]"
        return self.canvas(view, "backdrop").evaluate(read, np.rint(self.in_pane(view, point)).tolist())[:3]
