"""A reply that came before the deadline counts, however late the server gets to read it."""

import socket
import threading
import time

import pytest
import trio

from protocols.wires.polling import client
from tests.protocols.arena.test_codec import READABLE
from tests.protocols.arena.test_polling import bot_tls, outcomes, play
from tests.support.clients import SocketBot
from tests.support.waiting import eventually

TICK_S = 0.6


def stall(server, began):
    """Past the deadline. The turns that follow are slow too, as on a server that is catching up."""

    async def hold_the_loop():
        began.set()
        for seconds in (TICK_S + 0.05, *[0.003] * 20):
            time.sleep(seconds)  # noqa: ASYNC251
            await trio.lowlevel.checkpoint()

    server.call(lambda: trio.lowlevel.spawn_system_task(hold_the_loop))


@pytest.mark.parametrize("style", ["plain", "bare newlines", "HTTP/1.0 until close"])
@pytest.mark.parametrize("bot_is", ["quick", "slow", "encrypted", "unpaced"])
def test_a_timely_reply_counts_after_a_stall(server, monkeypatch, tmp_path, bot_is, style):
    monkeypatch.setattr(client, "_QUICK_S", 60 if bot_is == "quick" else 0)

    def respond(connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if len(bot.requests) == 1:
            connection.sendall(READABLE["plain"])
            return
        stall(server, began := threading.Event())
        began.wait()
        connection.sendall(READABLE[style])
        if "close" in style:
            connection.close()

    tls = bot_tls(monkeypatch, tmp_path) if bot_is == "encrypted" else None
    pace = "fast" if bot_is == "unpaced" else "clock"
    with SocketBot(respond, tls) as bot:
        play(server, bot.url, ticks=2, pace=pace, tick_ms=int(TICK_S * 1000))
    assert eventually(lambda: sum((found := outcomes(server)).values()) == 2 and found) == {"ok": 2}
