import json
import re
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.conformance.clients.running import FOLDER, check_client, outcomes
from tests.support.programs import need
from tests.support.servers import TICKHALL

KEYS = {
    "move left": "ArrowLeft",
    "move right": "ArrowRight",
    "move up": "ArrowUp",
    "move down": "ArrowDown",
    "set a bomb": "Space",
    "leave the game": "q",
}
ON_THE_SOCKET = {"join.start", "message.form", "survives.connected", "keys.bomb", "keys.quit"}


def visit(browser, query="", keys=KEYS):
    """Does as the command asks. Returns its exit code and report, and what the page shows."""
    command = [*TICKHALL, "check-client", "dynablaster", "--json=-"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as checker, browser.new_page() as page:
        url = re.search(r"ws://127\.0\.0\.1:\S+", checker.stderr.readline())[0]
        page.goto(f"{(FOLDER / 'page.html').as_uri()}?server={url}&{query}")
        for line in checker.stderr:
            page.keyboard.press(keys[line.removeprefix("Now ").strip(".\n")])
        report = checker.stdout.read()
        return checker.wait(), report, page.inner_text("#board")


def having(report, outcome):
    return {name for name, one in outcomes(report).items() if one == outcome}


@pytest.mark.long
def test_a_page_is_judged_only_by_what_its_socket_shows():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need("chromium"))
        code, report, board = visit(browser)
        assert (code, board.count("W")) == (0, 30)
        assert having(report, "passed") == {*ON_THE_SOCKET, "keys.moves"}
        assert "a browser's screen cannot be read" in report

        code, report, _ = visit(browser, keys=KEYS | {"move left": "ArrowDown"})
        assert (code, having(report, "passed")) == (0, ON_THE_SOCKET)
        assert "you were asked to move left, and ACT_DOWN arrived" in report

        code, report, _ = visit(browser, "hangs-up")
        assert (code, having(report, "failed")) == (1, {"survives.connected"})


@pytest.mark.long
def test_when_no_browser_comes_nothing_passes():
    done = check_client("dynablaster", "--wait-s=1", "--json=-")
    assert "within 1 s" in done.stderr
    assert (done.returncode, set(outcomes(done.stdout).values())) == (1, {"not reached"})
    assert json.loads(done.stdout)["interruptions"] == ["no client connected within 1 s"]
