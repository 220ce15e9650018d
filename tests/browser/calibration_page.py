"""The calibration page or the site's, worked with the mouse as a curator would."""

from playwright.sync_api import expect

_ON_SCREEN = """(picture, [u, v]) => {
  picture.scrollIntoView({block: "nearest"});
  const {x, y} = new DOMPoint(u, v).matrixTransform(picture.getScreenCTM());
  return [x, y];
}"""


class CalibrationPage:
    def __init__(self, page, sequence_id, link="Calibrate", first_tool="Floor point"):
        self.page = page
        page.goto(f"/sequences/{sequence_id}/setup/")
        page.get_by_role("link", name=link, exact=True).click()
        expect(self.button(first_tool)).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def pane(self, name):
        return self.page.get_by_role("figure", name=name, exact=True)

    def on_screen(self, name, pixel):
        return self.pane(name).locator("svg.surface").evaluate(_ON_SCREEN, list(pixel))

    def click(self, name, pixel):
        self.page.mouse.click(*self.on_screen(name, pixel))

    def type(self, label, value):
        field = self.page.get_by_label(label, exact=True)
        field.fill(str(value))
        field.press("Enter")

    def add_point(self, point):
        self.button({"floor": "Floor point", "raised": "Raised point", "person": "Person"}[point.kind]).click()
        for name, pixel in point.pixels.items():
            self.click(name, pixel)
            if name in point.heads:
                self.click(name, point.heads[name])
        for label, value in zip(["x", "y", "z"][: 2 + (point.kind == "raised")], point.world or (), strict=False):
            self.type(label, value)
        if point.height:
            self.type("Height in metres", point.height)

    def add_line(self, line):
        self.button("Line").click()
        self.page.get_by_label("Direction").select_option(line.direction)
        for pixel in line.pixels:
            self.click(line.camera, pixel)

    def save(self):
        self.button("Review and save").click()
        self.page.get_by_role("button", name="Save as version").click()
        expect(self.page.get_by_text("is now in use")).to_be_visible()
