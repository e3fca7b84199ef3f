"""Small servers written from the specs alone, with other readings than ours, and a bad network."""

import json
import random
import socket

import trio
from trio_websocket import ConnectionClosed, serve_websocket

TWO_ROOMS = [
    "+----------------+   +------+",
    "|................|   |......|",
    "|................|   |......|",
    "|................|   |......|",
    "|................|   |......|",
    "|................|   |......|",
    "|................|   |......|",
    "+----------------+   +------+",
]
FIRST_ROOM_ENDS = 18
STEPS = dict(
    zip(
        "yuhlbnkj",
        [(-1, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (1, 1), (0, -1), (0, 1)],
        strict=True,
    )
)


class NuggetsServer:
    """Its rows are ragged, a blocked key gets no answer, and every move is shown to everyone.

    Nobody can reach the second room, so its gold keeps the game going.
    """

    def __init__(self, dialect="original", fault=None, seed=1):
        self.dialect, self.fault = dialect, fault
        self.chance, self.players, self.heard = random.Random(seed), {}, []
        self.gold = {(x, y): 3 for x in (3, 7, 11, 15, 24) for y in (2, 5)}

    async def run(self, task_status):
        with trio.socket.socket(type=socket.SOCK_DGRAM) as self._socket:
            await self._socket.bind(("127.0.0.1", 0))
            self.port = self._socket.getsockname()[1]
            self.url = f"udp://127.0.0.1:{self.port}"
            task_status.started(self)
            while True:
                data, sender = await self._socket.recvfrom(999)
                self.heard.append(data.decode())
                for address, text in list(self.answer(data.decode(), sender)):
                    await self._socket.sendto(text.encode(), address)

    def answer(self, text, sender):
        player = self.players.get(sender)
        if text.startswith("PLAY") and player is None:
            letter = chr(ord("A") + len(self.players))
            self.players[sender] = {"letter": letter, "at": self._free_spot(), "purse": 0}
            yield sender, f"OK {letter}"
            yield sender, f"GRID {len(TWO_ROOMS)} {len(TWO_ROOMS[0])}"
        elif text == "KEY Q" and player:
            del self.players[sender]
        elif player and text[4:] in STEPS and (target := self._target(player, text[4:])):
            player["at"] = target
            if found := self.gold.pop(target, 0):
                player["purse"] += found + (self.fault == "mints gold")
                for address, one in self.players.items():
                    left = sum(self.gold.values())
                    yield address, f"GOLD {found * (one is player)} {one['purse']} {left}"
        else:
            return
        for address, one in self.players.items():
            yield address, self._display(one)

    def _is_free(self, x, y):
        taken = [one["at"] for one in self.players.values()]
        return 0 < x < FIRST_ROOM_ENDS - 1 and 0 < y < len(TWO_ROOMS) - 1 and (x, y) not in taken

    def _free_spot(self):
        spots = [(x, y) for x in range(20) for y in range(8) if self._is_free(x, y)]
        return self.chance.choice([one for one in spots if one not in self.gold])

    def _target(self, player, key):
        if self.fault == "teleports":
            return self._free_spot()
        (x, y), (right, down) = player["at"], STEPS[key]
        if self.fault == "mirrors":
            right, down = -right, -down
        for steps in (2, 1) if self.fault == "strides" else (1,):
            if self._is_free(x + steps * right, y + steps * down):
                return x + steps * right, y + steps * down
        return None

    def _display(self, player):
        rows = [list(row[:FIRST_ROOM_ENDS].ljust(len(row))) for row in TWO_ROOMS]
        for x, y in self.gold:
            if x < FIRST_ROOM_ENDS or self.fault == "shows all gold":
                rows[y][x] = "*"
        for one in self.players.values():
            rows[one["at"][1]][one["at"][0]] = "@" if one is player else one["letter"]
        head = "DISPLAY\n" if self.dialect == "cs50" else "DISPLAY "
        return head + "\n".join("".join(row).rstrip() for row in rows)


class BadNetwork:
    """A UDP relay that loses, doubles and reorders datagrams, unknown to those who use it."""

    def __init__(self, port, jitter_s=0.1, loss=0.1, doubling=0.1):
        self._server, self._jitter_s, self._loss, self._doubling = port, jitter_s, loss, doubling
        self._chance = random.Random(1)

    async def run(self, task_status):
        clients = {}
        with trio.socket.socket(type=socket.SOCK_DGRAM) as self._front:
            await self._front.bind(("127.0.0.1", 0))
            self.port = self._front.getsockname()[1]
            self.url = f"udp://127.0.0.1:{self.port}"
            async with trio.open_nursery() as self._nursery:
                task_status.started(self)
                while True:
                    data, client = await self._front.recvfrom(65_536)
                    if client not in clients:
                        clients[client] = await self._nursery.start(self._serve, client)
                    self._carry(clients[client], data, ("127.0.0.1", self._server))

    async def _serve(self, client, task_status):
        with trio.socket.socket(type=socket.SOCK_DGRAM) as back:
            await back.bind(("127.0.0.1", 0))
            task_status.started(back)
            while True:
                self._carry(self._front, await back.recv(65_536), client)

    def _carry(self, sender, data, address):
        async def deliver(after_s):
            await trio.sleep(after_s)
            await sender.sendto(data, address)

        if self._chance.random() >= self._loss:
            for _ in range(1 + (self._chance.random() < self._doubling)):
                self._nursery.start_soon(deliver, self._chance.random() * self._jitter_s)


class DynablasterServer:
    """An empty board with no bots. START gets no answer, X and Y are capitals, and ids numbers."""

    MOVES = {"ACT_LEFT": (-1, 0), "ACT_RIGHT": (1, 0), "ACT_UP": (0, -1), "ACT_DOWN": (0, 1)}

    def __init__(self, tick_s=0.05, stride=1):
        self._tick_s, self._stride = tick_s, stride
        self.paths, self.starts = [], 0

    async def run(self, task_status):
        async with trio.open_nursery() as nursery:
            server = await nursery.start(serve_websocket, self._serve, "127.0.0.1", 0, None)
            self.url = f"ws://127.0.0.1:{server.port}/bomber"
            task_status.started(self)

    async def _serve(self, request):
        self.paths.append(request.path)
        client, game = await request.accept(), {"at": (0, 0), "moves": []}
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._tick, client, game)
                while True:
                    command = json.loads(await client.get_message())["command"]
                    self.starts += command == "START"
                    if command == "GETMAP":
                        cells = [(x, y) for y in range(11) for x in range(13)]
                        await client.send_message(self._frame(game, cells))
                    elif command in self.MOVES:
                        game["moves"].append(self.MOVES[command])
        except* ConnectionClosed:
            pass

    async def _tick(self, client, game):
        due = trio.current_time()
        while True:
            await trio.sleep_until(due := due + self._tick_s)
            if game["moves"]:
                (x, y), (right, down) = game["at"], game["moves"].pop(0)
                to = x + right * self._stride, y + down * self._stride
                if 0 <= to[0] < 13 and 0 <= to[1] < 11 and not to[0] % 2 == to[1] % 2 == 1:
                    game["at"] = to
                    await client.send_message(self._frame(game, [(x, y), to]))

    def _frame(self, game, cells):
        def objects(x, y):
            if (x, y) == game["at"]:
                return [{"type": "Player", "state": "LIVE", "id": 1, "bombCount": 0, "score": 0}]
            return [{"type": "Wall", "state": "LIVE"}] if x % 2 and y % 2 else []

        squares = [{"point": {"X": x, "Y": y}, "objects": objects(x, y)} for x, y in cells]
        return json.dumps({"objects": squares})
