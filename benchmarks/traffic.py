"""Traffic for the programs that the simulated clients cannot play on."""

import random
import select
import socket
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress

import trio

from protocols.transport.websocket import open_websocket
from tickhall.load.recorder import Recorder
from tickhall.load.timing import Schedule


async def send_four_commands_a_second(
    url: str, commands: Sequence[bytes], counts: Counter[str], greeting: bytes = b""
) -> None:
    async def count(_: object) -> None:
        counts["frames"] += 1

    async with open_websocket(url, 30) as websocket, trio.open_nursery() as nursery:
        nursery.start_soon(websocket.read, count)
        if greeting:
            await websocket.send([greeting])
        schedule = Schedule(0.25, random.random(), _UNREAD)
        while True:
            await schedule.turn()
            await websocket.send([random.choice(commands)])


_UNREAD = Recorder()


class _Miner:
    def __init__(self, port: int, counts: Counter[str]) -> None:
        self.socket, self._counts = socket.socket(type=socket.SOCK_DGRAM), counts
        self.socket.connect(("127.0.0.1", port))
        self._display = b""

    def fileno(self) -> int:
        return self.socket.fileno()

    def ask(self, message: bytes) -> bool:
        """Waits for the DISPLAY that answers it, among those for other moves. False at the end."""
        self.socket.send(message)
        while True:
            before = self._display
            if not self.receive():
                return False
            moved = self._display.find(b"@") != before.find(b"@")
            if moved or (self._display is not before and self._display == before):
                return True

    def receive(self) -> bool:
        datagram = self.socket.recv(65_536)
        if datagram.startswith(b"DISPLAY"):
            self._counts["displays"] += 1
            self._display = datagram
        return not datagram.startswith((b"GAMEOVER", b"QUIT"))


def press_one_key_at_a_time(
    port: int,
    counts: Counter[str],
    stop: threading.Event,
    keys: bytes = b"hjklyubn",
    latencies_s: list[float] | None = None,
) -> None:
    """26 players take turns. When the gold runs out they join the next game."""
    chance = random.Random(0)
    while not stop.is_set():
        with ExitStack() as stack:
            miners = [_Miner(port, counts) for _ in range(26)]
            for miner in miners:
                stack.enter_context(miner.socket).settimeout(10)
                _catch_up(miners)
                miner.ask(b"PLAY benchmark")
            while not stop.is_set() and _catch_up(miners):
                key, sent_at = b"KEY %c" % chance.choice(keys), time.perf_counter()
                if not miners[counts["keys"] % 26].ask(key):
                    break
                if latencies_s is not None:
                    latencies_s.append(time.perf_counter() - sent_at)
                counts["keys"] += 1


def _catch_up(miners: list[_Miner]) -> bool:
    """Reads all that waits, so that no buffer overflows. False once the game is over."""
    while waiting := select.select(miners, [], [], 0)[0]:
        if not all(miner.receive() for miner in waiting):
            return False
    return True


def answer_posts(listening: socket.socket, counts: Counter[str]) -> None:
    """Returns when the one client has gone."""
    with listening.accept()[0] as connection, suppress(OSError):
        while data := connection.recv(65_536):
            if data.endswith(b"xxxx"):
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nR")
                counts["posts"] += 1
