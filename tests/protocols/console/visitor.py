"""A person at a browser, who finds things by their roles and words."""

import json
import re

from playwright.sync_api import expect

from tests.support.waiting import PATIENCE_S

# Animation is most of what a browser with no GPU costs, so only a few tests have it.
ANIMATED = {"viewport": {"width": 1000, "height": 640}}
DESKTOP = {**ANIMATED, "reduced_motion": "reduce"}
PHONE = {**DESKTOP, "viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
MARKUP = '<img src=x onerror="alert(1)"><b>Eve</b>'
# What Chromium itself logs when a request is refused, or finds no server.
REFUSALS = r"Failed to load resource: the server responded with a status of 4"
OUTAGES = r"Failed to load resource|WebSocket connection to .* failed"


class Visitor:
    def __init__(self, context, server, name=None, expects="$^"):
        self.server, self.page, self.errors = server, context.new_page(), []
        self._expected = re.compile(expects)
        self.page.set_default_timeout(PATIENCE_S * 1000)
        self.page.on("console", lambda line: line.type == "error" and self._note(line.text))
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        self.page.on("dialog", lambda dialog: self.errors.append(f"alert: {dialog.message}"))
        if name is not None:
            context.add_init_script(f"localStorage.setItem('tickhall.name', {json.dumps(name)})")
        self.board = self.page.locator(".viewport canvas")
        self.scores = self.page.get_by_role("list", name="Scores").get_by_role("listitem")

    def _note(self, text):
        if not self._expected.match(text):
            self.errors.append(text)

    def go(self, address):
        """Gives up any seat, if asked."""
        self.page.goto(f"{self.server.url}/#/{address}")
        self.page.evaluate("new Promise((resolve) => setTimeout(resolve))")
        if self.button("Leave").count():
            self.button("Leave").click()

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def link(self, name, within=None):
        return (within or self.page).get_by_role("link", name=name, exact=True)

    def fill(self, values, within=None):
        for label, value in values.items():
            (within or self.page).get_by_label(re.compile(f"^{label}")).fill(str(value))

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def sees_on_the_board(self, pattern):
        """The board's description, as a screen reader has it. Returns the match."""
        expect(self.board).to_have_accessible_name(re.compile(pattern))
        return re.search(pattern, self.board.get_attribute("aria-label"))

    def colour_at(self, across, down):
        """Of the board, at these shares of its width and height."""
        return self.board.evaluate(
            "(canvas, [x, y]) => [...canvas.getContext('2d')"
            ".getImageData(x * canvas.width, y * canvas.height, 1, 1).data].slice(0, 3)",
            [across, down],
        )

    def presses(self, key, code):
        """A key of another layout: `key` is what it types, and `code` is where it lies."""
        session = self.page.context.new_cdp_session(self.page)
        for event in ("keyDown", "keyUp"):
            session.send("Input.dispatchKeyEvent", {"type": event, "key": key, "code": code})

    def game_id(self):
        expect(self.page).to_have_url(re.compile(r"/[0-9a-f]{16}(\?|$)"))
        return self.page.url.rpartition("/")[2].partition("?")[0]

    def sign_in(self):
        self.fill({"Admin token": self.server.token})
        self.page.keyboard.press("Enter")
        expect(self.button("Sign out")).to_be_visible()

    def lose_next_reply(self, path):
        def lose(route):
            assert route.fetch().ok
            route.abort()

        self.page.route(f"**/api/v1{path}", lose, times=1)

    def fits_the_screen(self):
        width = self.page.viewport_size["width"]
        return self.page.evaluate("document.documentElement.scrollWidth") <= width
