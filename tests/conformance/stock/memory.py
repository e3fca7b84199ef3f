"""A WebSocket in memory, so that scenes can play on the mock clock."""

import math
import random
from contextlib import asynccontextmanager, suppress
from unittest import mock

import trio
import trio.testing
from trio_websocket import CloseReason, ConnectionClosed


class End:
    """Messages keep their order, and each takes `delay()` seconds on the way."""

    def __init__(self, outgoing, incoming, delay):
        self._outgoing, self._incoming, self._delay = outgoing, incoming, delay
        self._reason = None

    def send(self, message):
        self._outgoing.send_nowait((trio.current_time() + self._delay(), message))

    def close(self, code=1000):
        self.send(CloseReason(code, ""))

    async def send_message(self, message):
        await trio.lowlevel.checkpoint()
        self.send(message)

    async def get_message(self):
        if self._reason is None:
            due, message = await self._incoming.receive()
            if due > trio.current_time():
                await trio.sleep_until(due)
            if not isinstance(message, CloseReason):
                return message
            self._reason = message
        raise ConnectionClosed(self._reason)


def connector(nursery, serve, delay=lambda: 0):
    """`serve(socket, url)` runs in the nursery for each connection."""

    async def serve_until_closed(socket, url):
        with suppress(ConnectionClosed):
            await serve(socket, url)

    @asynccontextmanager
    async def connect(url):
        up, down = (trio.open_memory_channel(math.inf) for _ in range(2))
        nursery.start_soon(serve_until_closed, End(down[0], up[1], delay), url)
        client = End(up[0], down[1], delay)
        try:
            yield client
        finally:
            client.close(1006)

    return connect


def on_mock_clock(function):
    """Runs `function(nursery)`, and then ends what it has started there."""

    async def main():
        async with trio.open_nursery() as nursery:
            result = await function(nursery)
            nursery.cancel_scope.cancel()
        return result

    # Trio shuffles its tasks. These are the hooks that it keeps for Hypothesis.
    repeatable = {"_ALLOW_DETERMINISTIC_SCHEDULING": True, "_r": random.Random(0)}
    with mock.patch.multiple("trio._core._run", **repeatable):
        return trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))


def named(report, outcome):
    return {one.name for one in report.checks if one.outcome == outcome}
