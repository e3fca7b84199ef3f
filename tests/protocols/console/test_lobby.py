import json
import shlex

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.protocols.console.games import SLIDES
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.usefixtures("plugins")


def row_of(visitor, game):
    return visitor.page.locator(f".game[data-key='{game['id']}']")


def shown(visitor, kind, label):
    card = visitor.page.locator(f"#connect-{kind}")
    return card.locator(".copyable", has_text=label).locator("code").inner_text()


def test_rows_say_which_games_are_full_and_which_speak_cs50(plugins, start_server, visit):
    plugins.install(SLIDES)
    server = start_server()
    bombing = server.create("dynablaster", max_humans=1)
    slides = server.create("slides", limit=0)
    mines = [server.create("nuggets", dialect=dialect) for dialect in ("cs50", "original")]
    visitor = visit(server)
    expect(row_of(visitor, slides).locator(".actions")).to_have_text("FullWatch")
    expect(row_of(visitor, bombing).locator(".actions")).to_have_text("PlayWatch")
    with Bomber(server, f"/?game={bombing['id']}") as bomber:
        bomber.start()
        expect(row_of(visitor, bombing).locator(".actions")).to_have_text("FullWatch")
    known = visitor.page.locator(".game", has_text=f"UDP {server.cs50_port}")
    for row in (known, row_of(visitor, mines[0])):
        expect(row.locator(".title strong")).to_have_text("Nuggets cs50")
    expect(row_of(visitor, mines[1]).locator(".title strong")).to_have_text("Nuggets")


def test_the_cards_messages_work_as_shown(server, visit):
    visitor = visit(server)
    origin = f"ws://127.0.0.1:{server.port}"
    with Bomber(server, shown(visitor, "dynablaster", "socket").removeprefix(origin)) as bomber:
        for label in ("Send first", "Send to move", "Send to set a bomb"):
            bomber.socket.send(shown(visitor, "dynablaster", label))
        bomber.until(lambda frame: "Bomb" in json.dumps(frame))
    for label in ("Nuggets' port", "cs50 dialect"):
        with Miner(int(shown(visitor, "nuggets", label).rpartition(":")[2])) as miner:
            miner.join(shown(visitor, "nuggets", "Send first"))
            assert miner.ask(shown(visitor, "nuggets", "Send to move")).startswith(("DISP", "GOLD"))
    with connect(shown(visitor, "hunt-turns", "socket"), proxy=None) as socket:
        eventually(lambda: json.loads(socket.recv(PATIENCE_S)).get("can_act"))
        socket.send(shown(visitor, "hunt-turns", "Send to act"))
        eventually(lambda: json.loads(socket.recv(PATIENCE_S)).get("tick"))
    assert server.metric("tickhall_refused_messages_total") == 0


@pytest.mark.long
def test_the_cards_commands_work_as_shown(server, visit):
    visitor = visit(server)

    def arguments(kind, label):
        program, *rest = shlex.split(shown(visitor, kind, label))
        assert program == "tickhall"
        return rest

    for kind, screen in (("dynablaster", "@ you"), ("nuggets", "@"), ("hunt", "Your goal")):
        with Terminal(*arguments(kind, "in a terminal")) as terminal:
            terminal.shows(screen)
    assert arguments("arena", "Check your bot")[-1] == "http://127.0.0.1:8000/"
    with HttpBot(lambda *_: "L") as bot:
        visitor.fill({"Your HTTP bot's address": (url := f"{bot.url}?a=1&b='2'")})
        visitor.page.keyboard.press("Enter")
        visitor.sees("a=1&b=")
        assert arguments("arena", "Check your bot")[-1] == url
        for kind, label in (("arena", "Check"), ("arena", "Start a match"), ("hunt", "Start a")):
            done = run_tickhall(*arguments(kind, label), env={"TICKHALL_ADMIN_TOKEN": server.token})
            assert done.returncode == 0, done.stdout + done.stderr
