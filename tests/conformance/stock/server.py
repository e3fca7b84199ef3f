"""A second server of the stock wire, for the game of `tests/plugins/hunt.py`. It can be broken."""

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from tests.conformance.stock.memory import connector, on_mock_clock
from tests.plugins import hunt
from tickhall.conformance.runner import run_scenes
from tickhall.stock_checks.scenes import stock_scenes

SCENE = {"rows": ["."], "tiles": {}}
CODES = {"replaced": 4001, "failed": 1011}


@dataclass
class Seat:
    id: str
    name: str
    socket: object = None  # None for a bot, or a seat that is held.
    wants_scenes: bool = False


@dataclass
class Game:
    id: str
    seats: list = field(default_factory=list)
    tick: int = 0


class Server:
    def __init__(self, fault):
        self.fault, self.games, self.keys, self.made = fault, {}, {}, 0

    async def serve(self, socket, url):
        query = dict(parse_qsl(urlsplit(url).query))
        if self.fault == "silence":
            return
        if (place := self.find_seat(query)) is None:
            self.end(socket, "refused")
            return
        game, seat = place
        seat.socket, seat.wants_scenes = socket, "scenes" in query
        for _ in range({"no seat": 0, "two seats": 2}.get(self.fault, 1)):
            socket.send(json.dumps({"type": "seat", "game": game.id, "seat": seat.id}))
        self.show(game)
        try:
            while self.obey(game, socket, await socket.get_message()):
                pass
        finally:
            if seat.socket is socket:
                self.drop(game, seat, query.get("seat"))

    def find_seat(self, query):
        if (key := query.get("seat")) in self.keys and self.fault != "ignores keys":
            game, seat = self.keys[key]
            if seat.socket and self.fault != "tells nobody of a takeover":
                self.end(seat.socket, "replaced")
            return game, seat
        wanted = query.get("game", "new")
        if wanted == "new" or (wanted not in self.games and self.fault == "makes any game"):
            self.made += 1
            game = self.games[str(self.made)] = Game(str(self.made))
        elif (game := self.games.get(wanted)) is None or self.fault == "refuses joiners":
            return None
        name = query.get("name", "player")[: 60 if self.fault == "long names" else 50]
        game.seats.append(seat := Seat("ABCDEFG"[len(game.seats)], name))
        if "game" not in query and self.fault != "no bots":
            game.seats.append(Seat("B", "bot 1"))
        if key:
            self.keys[key] = game, seat
        return game, seat

    def drop(self, game, seat, key):
        seat.socket = None
        if not key or self.fault == "holds no seat":
            self.keys.pop(key, None)
            if self.fault != "keeps games" and not any(one.socket for one in game.seats):
                self.games.pop(game.id, None)

    def obey(self, game, socket, message):
        """False once the socket is done with."""
        if message == '{"leave": true}':
            if self.fault != "ignores leave":
                self.end(socket, "left")
            return False
        if '"walk"' not in message or self.fault == "refuses actions":
            if self.fault == "closes at an error":
                socket.close(1008)
            elif self.fault != "no errors":
                socket.send(json.dumps({"type": "error", "error": "that is no action"}))
        elif self.fault == "game fails":
            self.end(socket, "failed")
        elif self.fault == "closes in mid-game":
            socket.close(1006)
        elif self.fault != "never ticks":
            game.tick += 1
            self.show(game)
        return True

    def show(self, game):
        runs = len(game.seats) > 1
        players = [{"id": s.id, "name": s.name, "score": 0, "built_in": False} for s in game.seats]
        goal = "far" if self.fault == "wrong view" else 5
        shown = {
            "type": "view",
            "tick": game.tick,
            "state": "running" if runs else "lobby" if self.fault == "odd state" else "waiting",
            "players": players,
            "can_act": runs or self.fault == "acts while waiting",
            "view": {"places": {one.id: 0 for one in game.seats}, "goal": goal, "broken": ""},
        }
        for seat in game.seats:
            if seat.socket:
                scene = {"scene": SCENE} if seat.wants_scenes and self.fault != "no scenes" else {}
                seat.socket.send(json.dumps(shown | scene))

    def end(self, socket, reason):
        socket.send(json.dumps({"type": "end", "reason": reason, "text": reason}))
        if self.fault == "talks after the end":
            socket.send(json.dumps({"type": "error", "error": "goodbye"}))
        if self.fault != "stays open":
            socket.close(1001 if self.fault == "wrong close code" else CODES.get(reason, 1000))


def check(fault="", plugin=hunt.on_input, delay=lambda: 0.002):
    async def play(nursery):
        scenes = stock_scenes(plugin, connector(nursery, Server(fault).serve, delay))
        return await run_scenes(scenes, "ws://mock/ws/hunt", title="a mock")

    return on_mock_clock(play)
