"""The tests of the manual fail on a page that is wrong."""

import re

import pytest

from tests.docs.addresses import Ports
from tests.docs.checks import check_blocks, check_commands, check_links
from tests.docs.pages import Page
from tests.docs.running import run_page

WINNER = "actors.events.public:EventWinner"


def block(language, text, *markers):
    return "".join(f"<!-- {one} -->\n" for one in markers) + f"```{language}\n{text}\n```\n"


def page_of(text, folder):
    (path := folder / "page.md").write_text(f"# A page\n\n{text}")
    return Page(path)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Run `tickhall serve --prot 80`.", "page.md:3: tickhall serve --prot 80: there is no"),
        ("| a |\n|---|\n| `tickhall games lst` |", "no command lst"),
        ("`tickhall play GAME --gaem new`", "no option --gaem"),
        ("`tickhall reload now`", "an argument too many"),
        (block("sh", "K=$(tickhall tokens create a \\\n --scop b)", "not run: why"), "--scop"),
        ("[a](other.md)", "leads to no file"),
        ("[a](page.md#a-pag)", "leads to no heading"),
        (block("toml", "[limits]\ngame = 1"), "limits.game"),
        (block("toml", "[arena]\nticks = -1"), "arena.ticks"),
        (block("toml", 'name = "Cup"\nformat = "swis"'), "format"),
        (block("toml", "[games.arena]\ncuont = 1"), "cuont"),
        (block("json", '{"a": 1,}'), "page.md:3"),
        (block("json", '{"id": "1", "name": "A", "to": 1}', f"type: {WINNER}"), "lacks {'to'}"),
        (block("python", "def f(:", "not run: why"), "invalid syntax"),
        (block("python", "# bot.py\nx = 1"), "no other block uses it"),
        (block("text", "words"), "mark it"),
        (block("sh", "true", "not run"), "say why"),
        (block("sh", "true", "not run: tests/test_none.py covers it"), "no tests/test_none.py"),
        (block("sh", "true", "skip"), "'skip' is none of"),
        ("<!-- fails -->\n\nWords.", "no block follows"),
    ],
)
def test_a_fault_is_found_without_running(text, complaint, tmp_path):
    with pytest.raises(AssertionError, match=re.escape(complaint)):
        check_links(page := page_of(text, tmp_path))
        check_commands(page)
        check_blocks(page, tmp_path)


@pytest.mark.long
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (block("sh", 'echo "$(curl http://127.0.0.1:8080/api/v1/gamez | cat)"'), "404"),
        (block("sh", "tickhall watch 0123456789abcdef"), "exited with 1"),
        (block("sh", "A=1\ntest $A = 1\ntest $A = 2"), "`test $A = 2` failed"),
        (block("sh", "false &"), "exited with 1"),
        (block("sh", "true", "fails"), "did not fail"),
        (block("sh", "echo ID", "fill: ID=$(echo null)"), "gave nothing"),
        (block("python", "import tickhal"), "No module named"),
        (block("console", "$ echo one\ntwo"), "['two'] are not in"),
        (block("sh", "echo id") + block("json", '{"id": 1, "to": 2}', "output"), "['to'] are not"),
    ],
)
def test_a_fault_is_found_by_running(text, complaint, tmp_path):
    with pytest.raises(AssertionError, match=re.escape(complaint)):
        run_page(page_of(text, tmp_path), tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "curl https://games.example.org/",
        "curl http://127.0.0.1/",
        "tickhall play nuggets 192.0.2.7 5050",
        "TICKHALL_STORE=redis://:password@192.0.2.7:6379/0",
        "pip install ./skirmish",
    ],
)
def test_text_that_reaches_outside_is_refused(text):
    with pytest.raises(AssertionError, match="outside the test"):
        Ports().mapped(text)


def test_ports_are_mapped():
    ports = Ports()
    text = "--host 0.0.0.0 --port {} ws://localhost:{}/ 127.0.0.1 {} ('127.0.0.1', {}) --games 2000"
    usual = (8081, 8080, 20000, 9001)
    expected = text.format(*(ports[one] for one in usual)).replace("0.0.0.0", "127.0.0.1")
    assert ports.mapped(text.format(*usual)) == expected
    assert ports.mapped("tickhall bot &") == f"tickhall bot --port {ports[8000]} &"
