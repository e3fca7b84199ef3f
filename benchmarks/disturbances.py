"""Heavy things to do beside a bystander. Each checks that its own work got done."""

import socket
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial

import trio

from benchmarks.bystander import beside, bystander, call, new_arena, open_request
from benchmarks.meter import Cost, Program, start_redis, start_tickhall
from benchmarks.plug_ins import installed
from protocols.transport.websocket import open_websocket

_LASTS_S = 15
_CROWD = 1000


def _tournament(url: str, bots: int, **order: object) -> dict[str, object]:
    entrants = [{"name": f"bot {number}", "url": url} for number in range(bots)]
    return {"name": "benchmark", "entrants": entrants, **order}


async def _read_a_large_tournament(server: Program) -> None:
    """2,600 matches of 26 bots are played, and read all the while and after they have ended."""
    order = _tournament("builtin", 26, players_per_match=26, rotations=100, settings={"ticks": 1})
    order["matches_per_bot"] = 16
    path = f"tournaments/{(await call(server, 'POST', 'tournaments', order))['id']}"
    with trio.fail_after(600):
        while (await call(server, "GET", path))["state"] == "running":  # noqa: ASYNC110
            await trio.sleep(1)
    for suffix in ("", "/standings", "/matches", ""):
        await call(server, "GET", path + suffix)


async def _play_a_round_robin(server: Program) -> None:
    made = await call(server, "POST", "tournaments", _tournament("builtin:hard", 16))
    await trio.sleep(_LASTS_S)
    if not (await call(server, "GET", f"tournaments/{made['id']}"))["matches_done"]:
        raise RuntimeError("no match was played")


async def _play_a_huge_arena(server: Program) -> None:
    open_floor = "\n".join(["#" * 64, *["#" + " " * 62 + "#"] * 62, "#" * 64])
    huge = new_arena(["builtin:hard"] * 26, pace="fast", power=64, map=open_floor)
    made = await call(server, "POST", "games", huge)
    await trio.sleep(_LASTS_S)
    await call(server, "POST", "games", new_arena([]))  # It must not be refused.
    if (await call(server, "GET", f"games/{made['id']}"))["tick"] < 5:
        raise RuntimeError("the huge arena hardly played")


async def _post_brackets(server: Program) -> None:
    with trio.move_on_after(_LASTS_S):
        while True:
            for body in (b"[" * 2**20, b"[" + b"[]," * (2**20 // 3 - 1) + b"0]"):
                await call(server, "POST", "bots", body, 400)


async def _create_all_at_once(server: Program) -> None:
    async def create(send: Callable[[], Awaitable[tuple[int, bytes]]]) -> None:
        if (answer := await send())[0] != 201:
            raise RuntimeError(answer)

    order = {"game": "dynablaster"}
    requests = [await open_request(server, "POST", "games", order) for _ in range(_CROWD)]
    async with trio.open_nursery() as nursery:
        for send in requests:
            nursery.start_soon(create, send)


async def _join_all_at_once(server: Program) -> None:
    """Four to a game. Then they all drop at once."""
    unseated, seated = set(range(_CROWD)), trio.Event()

    async def note(number: int, frame: bytes) -> None:
        if b'"error"' in frame:
            raise RuntimeError(frame)
        unseated.discard(number)
        if not unseated:
            seated.set()

    async with AsyncExitStack() as stack:
        sockets = []
        for _ in range(_CROWD // 4):
            game = await call(server, "POST", "games", {"game": "dynablaster"})
            for _ in range(4):
                opening = open_websocket(game["endpoints"]["websocket"], 30)
                sockets.append(await stack.enter_async_context(opening))
        async with trio.open_nursery() as nursery:
            for number, one in enumerate(sockets):
                nursery.start_soon(one.read, partial(note, number))
                await one.send([b'{"command":"START"}'])
            with trio.fail_after(60):
                await seated.wait()
            nursery.cancel_scope.cancel()
        for one in sockets:
            one.tcp.socket.shutdown(socket.SHUT_RDWR)
    await trio.sleep(2)


async def _create_a_hundred_a_second(server: Program) -> None:
    """Until the server refuses them, and on."""
    answers = []

    async def create() -> None:
        arena = new_arena(["builtin"] * 4, tick_ms=100)
        answers.append(await call(server, "POST", "games", arena, 503))

    async with trio.open_nursery() as nursery:
        began = trio.current_time()
        for number in range(100 * _LASTS_S):
            await trio.sleep_until(began + number / 100)
            nursery.start_soon(create)
    if not 50 < sum("id" in answer for answer in answers) < len(answers):
        raise RuntimeError("the server took hardly any games, or never filled up")


async def _adopt_large_games() -> Cost:
    settings = {"map": "random", "map_rows": 250, "map_columns": 250}
    async with start_redis() as url, start_tickhall(more=[f"--store={url}"]) as leaving:
        for _ in range(40):
            made = await call(leaving, "POST", "games", {"game": "nuggets", "settings": settings})
            with trio.socket.socket(type=socket.SOCK_DGRAM) as player:
                port = int(made["endpoints"]["udp"].rpartition(":")[2])
                await player.sendto(b"PLAY benchmark", ("127.0.0.1", port))
                await player.recv(16)
        async with start_tickhall(more=[f"--store={url}"]) as server, bystander(server) as cost:
            leaving.process.terminate()
            await leaving.process.wait()
            with trio.fail_after(60):
                query = "games?game=nuggets&state=running"
                while len((await call(server, "GET", query))["games"]) < 40:  # noqa: ASYNC110
                    await trio.sleep(0.5)
    return cost


async def _let_slow_bots_think() -> Cost:
    """Beside 200 other games, since a busy thread slows each of the loop's system calls."""

    async def play(server: Program) -> None:
        for _ in range(200):
            await call(server, "POST", "games", new_arena(["builtin"] * 2, tick_ms=250))
        bots = [{"name": "slow", "url": "builtin"}] * 3
        made = await call(server, "POST", "games", {"game": "hunt", "bots": bots})
        await trio.sleep(_LASTS_S)
        game = await call(server, "GET", f"games/{made['id']}")
        if not any(player["score"] for player in game["players"]):
            raise RuntimeError("the slow bots never scored")

    with installed("hunt", "benchmarks.peers.slow_bot"):
        return await beside(play)


DISTURBANCES: dict[str, Callable[[], Awaitable[Cost]]] = {
    "beside a large tournament": partial(beside, _read_a_large_tournament),
    "beside a round robin": partial(beside, _play_a_round_robin),
    "beside a huge arena": partial(beside, _play_a_huge_arena),
    "beside brackets": partial(beside, _post_brackets),
    "beside 1,000 creations": partial(beside, _create_all_at_once),
    "beside 1,000 joins": partial(beside, _join_all_at_once),
    "beside 100 arenas a second": partial(beside, _create_a_hundred_a_second),
    "beside an adoption": _adopt_large_games,
    "beside slow bots": _let_slow_bots_think,
}
