"""The review queue as a reviewer meets it."""

from playwright.sync_api import expect

KEYS = {"yes": "y", "no": "n", "unsure": "u", "neither": "x"}

_HAS_COLOUR = """([canvas, colour, wanted]) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const matches = (_, at) => at % 4 === 0 && colour.every((level, own) => Math.abs(data[at + own] - level) < 25);
    return data.some(matches) === wanted;
}"""


def expect_painted(canvas, colour, wanted=True):
    canvas.page.wait_for_function(_HAS_COLOUR, arg=[canvas.element_handle(), colour, wanted], polling=100)


class QueuePage:
    def __init__(self, page):
        self.page = page
        self.card = page.get_by_role("article", name="Card")
        self.question = self.card.get_by_role("heading")
        self.save_state = page.get_by_role("status", name="Save state")
        self.next_steps = page.get_by_role("link", name="Verify the tracks on the contact sheet")
        self.outcome = page.get_by_role("log").get_by_role("article").first

    def open(self, sequence, query=""):
        self.page.goto(f"/sequences/{sequence.id}/review/{query}")
        return self

    def wait_for_card(self):
        """Until it has been on screen for long enough to take an answer."""
        expect(self.card.get_by_role("button", name="Unsure")).to_be_enabled()

    def answer(self, verdict):
        self.wait_for_card()
        is_who = self.question.inner_text() == "Who is this?"
        self.page.keyboard.press((KEYS | {"yes": "1", "no": "0"} if is_who else KEYS)[verdict])

    def go_to(self, question):
        """Whatever is asked before it is put aside."""
        self.wait_for_card()
        while self.question.inner_text() != question:
            self.answer("unsure")
            self.wait_for_card()

    def subjects(self):
        return self.card.locator(".subjects .line").all_inner_texts()

    def expect_saved(self):
        expect(self.save_state).to_have_text("Saved")
