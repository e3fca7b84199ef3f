"""What a bystander, an arena with a 100 ms tick, sees while the server does something heavy."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio

from benchmarks.meter import PYTHON, Cost, Program, start_peer, start_tickhall

_TICK_S = 0.1


async def open_request(
    server: Program, method: str, path: str, body: object = b""
) -> Callable[[], Awaitable[tuple[int, bytes]]]:
    """Connects, and returns what sends the request. A thousand library clients would be slower."""
    stream = await trio.open_tcp_stream("127.0.0.1", server.port)
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    token = "" if isinstance(body, bytes) else f"Authorization: Bearer {server.target.token}\r\n"
    head = f"{method} /api/v1/{path} HTTP/1.0\r\nHost: x\r\n{token}Content-Length: {len(data)}"

    async def send() -> tuple[int, bytes]:
        async with stream:
            with suppress(trio.BrokenResourceError):
                await stream.send_all(f"{head}\r\n\r\n".encode() + data)
            answer = b"".join([piece async for piece in stream])
        return int(answer.split()[1]), answer.partition(b"\r\n\r\n")[2]

    return send


async def call(server: Program, method: str, path: str, body: object = b"", *statuses: int) -> Any:
    """A body of bytes is sent with no token. Any status but those given, or success, raises."""
    status, answer = await (await open_request(server, method, path, body))()
    if status >= 300 and status not in statuses:
        raise RuntimeError(f"{method} {path}: {answer[:200]!r}")
    return json.loads(answer)


def new_arena(urls: list[str], **settings: object) -> dict[str, object]:
    bots = [{"name": f"bot {number}", "url": url} for number, url in enumerate(urls)]
    return {"game": "arena", "settings": {"ticks": 10**6, **settings}, "bots": bots}


@asynccontextmanager
async def bystander(server: Program) -> AsyncIterator[Cost]:
    """The cost is filled in when the block ends."""
    cost = Cost(0, 0)
    async with start_peer(*PYTHON, "benchmarks.peers.timing_bot") as bot:

        async def read() -> list[float]:
            assert bot.process.stdin is not None
            await bot.process.stdin.send_all(b"\n")
            return list(json.loads(await anext(bot.lines)))

        url = f"http://127.0.0.1:{bot.port}/"
        await call(server, "POST", "games", new_arena([url], tick_ms=round(_TICK_S * 1000)))
        await trio.sleep(2)
        await read()
        yield cost
        await trio.sleep(1)
        ticks, seconds, latest_s = await read()
    due = round(seconds / _TICK_S)
    cost.details |= {"lost_percent": 100 * (due - ticks) / due, "latest_ms": 1000 * latest_s}


async def beside(disturb: Callable[[Program], Awaitable[None]]) -> Cost:
    async with start_tickhall() as server, bystander(server) as cost:
        await disturb(server)
    return cost
