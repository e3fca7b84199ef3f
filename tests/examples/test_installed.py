"""The example as its users meet it: installed by pip, and played over real sockets."""

import json
import time
from contextlib import ExitStack

import psutil
import pytest
from websockets.sync.client import connect

from tests.support.clients import HttpBot
from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal
from tests.support.three_games import free_ports
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("example")]


def cards_in(value):
    """Every card in any JSON: as data, as a tile of a scene, or in words."""
    if isinstance(value, list):
        return {card for one in value for card in cards_in(one)}
    if isinstance(value, str):
        colours = ("blue", "green", "red", "yellow")
        return {(c, n) for c in colours for n in range(1, 10) if f"{c} {n}" in value}
    if not isinstance(value, dict):
        return set()
    if "colour" in value and str(number := value.get("number", value.get("text"))).isdigit():
        return {(value["colour"], int(number))}
    if "tiles" in value:  # They are the same in every scene. Only those in its rows are shown.
        shown = [value["tiles"].get(sign) for row in value["rows"] for sign in row]
        value = {**value, "tiles": shown}
    return cards_in(list(value.values()))


def move(view):
    return {"type": "lay", "card": view["playable"][0]} if view["playable"] else {"type": "draw"}


def open_socket(stack, server, path):
    url = f"ws://{server.host}:{server.port}{path}"
    return stack.enter_context(connect(url, proxy=None, max_queue=None))


class Player:
    def __init__(self, stack, server, game, name):
        path = f"/ws/outward?game={game['id']}&name={name}&seat=key-of-{name}&scenes=1"
        self.socket = open_socket(stack, server, path)
        self.seat = json.loads(self.socket.recv(PATIENCE_S))["seat"]
        self.until(bool)

    def until(self, test):
        """Each message may show only this player's hand and the table."""
        while True:
            message = json.loads(self.socket.recv(PATIENCE_S))
            self.view = view = message["view"]
            assert view["seat"] == self.seat
            assert cards_in(message) == cards_in([view["hand"], view["table"]])
            if test(view):
                return view

    def play(self):
        before = self.view
        self.socket.send(json.dumps({"action": move(before)}))
        self.until(lambda view: view != before)

    def wait_for_turn(self):
        if self.view["turn"] != self.seat and not self.view["over"]:
            self.until(lambda view: view["turn"] == self.seat or view["over"])


def play_a_lap(ada, bob):
    """From Ada's turn to her next, or to the end. The HTTP bot moves last."""
    ada.play()
    bob.wait_for_turn()
    if not bob.view["over"]:
        bob.play()
    ada.wait_for_turn()


def check_that_hands_are_hidden(stack, server, game, ada, bob):
    table = cards_in(ada.view["table"])
    assert (
        table and ada.view["hand"] and not cards_in(ada.view["hand"]) & cards_in(bob.view["hand"])
    )
    for _ in range(4):  # Either worker may take a connection.
        watcher = open_socket(stack, server, f"/ws/watch/{game['id']}")
        assert cards_in([json.loads(watcher.recv(PATIENCE_S)) for _ in "12"]) == table
        for path in (f"/api/v1/games/{game['id']}", "/api/v1/games", "/console/overview"):
            answer = server.request("GET", path)
            assert (answer.status, cards_in(answer.json)) == (200, set())
        assert server.show(game).get("seed") is None  # It would give away the deal.
        for path in (f"/api/v1/games/{game['id']}/replay", f"/console/replays/{game['id']}/0"):
            assert server.request("GET", path).status in (404, 409)
    latecomer = open_socket(stack, server, f"/ws/outward?game={game['id']}&seat={ada.seat}")
    refusal = {"type": "end", "reason": "refused", "text": "the cards have been dealt"}
    assert json.loads(latecomer.recv(PATIENCE_S)) == refusal


def kill_9(server):
    workers = psutil.Process(server.process.pid).children()
    server.kill()
    for worker in workers:
        worker.kill()
    eventually(lambda: not any(one.is_running() and one.status() != "zombie" for one in workers))


def test_a_game_outlives_a_crash_hides_its_hands_and_leaves_a_replay(launch, tmp_path):
    flags = "--workers=2", "--no-demo", *free_ports()
    server = launch(*flags)
    with ExitStack() as stack:
        bot = stack.enter_context(HttpBot(lambda request: json.dumps(move(request["view"]))))
        game = server.create("outward", seed=7, players=3, rounds=1, bot_step_ms=10)
        ada, bob = Player(stack, server, game, "Ada"), Player(stack, server, game, "Bob")
        added = server.api("POST", f"/{game['id']}/bots", {"name": "Cy", "url": bot.url})
        assert added.status == 201
        ada.wait_for_turn()
        for _ in range(4):
            play_a_lap(ada, bob)
        check_that_hands_are_hidden(stack, server, game, ada, bob)

        before = ada.view
        time.sleep(1.5)  # A crash may cost the last second.
        kill_9(server)
        server = launch(*flags)
        server.wait_for(game, "running")
        ada, bob = Player(stack, server, game, "Ada"), Player(stack, server, game, "Bob")
        assert ada.view == before
        check_that_hands_are_hidden(stack, server, game, ada, bob)
        while not ada.view["over"]:
            play_a_lap(ada, bob)
    for request in bot.requests:
        view = request["body"]["view"]
        assert (view["seat"], view["turn"]) == ("C", "C")
        assert cards_in(request["body"]) == cards_in([view["hand"], view["table"]])

    result = server.wait_for(game, "finished")
    assert sum(one["score"] for one in result["players"]) == sum(
        one["cards"] for one in ada.view["players"]
    )
    replay = tmp_path / "outward.replay"
    run_tickhall("games", "replay", game["id"], replay, "--url", server.url, check=True)
    assert "Verified outward game" in run_tickhall("replay", replay, "--verify", check=True).stdout
    exported = run_tickhall("replay", replay, "--export", "-", check=True).stdout
    lines = [json.loads(line) for line in exported.splitlines()]
    assert [line["tick"] for line in lines] == list(range(result["tick"] + 1))
    assert (lines[-1]["board"]["table"], lines[-1]["scores"]) == (
        ada.view["table"],
        result["players"],
    )


def test_a_person_plays_the_bot_in_a_terminal(launch):
    server = launch("--no-demo")
    game = server.create("outward", seed=7, bots=["builtin"], bot_step_ms=10)
    with Terminal("play", "outward", server.url, "--game", game["id"], "--name", "Ada") as terminal:
        assert "Ada holds 9" in terminal.shows("[1] Lay ")
        terminal.press("1")
        terminal.shows("Ada holds 8")
        terminal.press("q")
        terminal.ended(0)
    assert [one["name"] for one in server.wait_for(game, "finished")["players"]] == ["bot 0", "Ada"]
