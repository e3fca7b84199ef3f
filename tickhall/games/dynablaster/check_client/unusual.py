"""Frames that are legal, but that a client's author may never have seen."""

from collections.abc import Awaitable, Callable

from tickhall.conformance.check import Rule
from tickhall.games.dynablaster.check_client import rules
from tickhall.games.dynablaster.check_client.board import OWN_ID, frame, player, thing
from tickhall.games.dynablaster.check_client.server import Server

_LONG_ID = "7b0c5f0e-3a41-4c59-9d1e-52f6a8c0b7d3"


async def _empty_frame(server: Server) -> None:
    await server.change({})


async def _duplicates(server: Server) -> None:
    step = server.board.step(server.board.any("&"))
    await server.change(step)
    await server.change(step)
    await server.change({server.board.any("."): []})


async def _deaths(server: Server) -> None:
    board = server.board
    own, bot, bomb = board.any("@"), board.any("&"), board.any(".")
    seat = board.cells[bot][0]["id"]
    await server.change({bomb: [thing("Bomb", owner=OWN_ID)]})
    await server.change({bomb: [thing("Bomb", "DEAD", owner=OWN_ID)]})
    await server.change({bomb: [], own: [player(OWN_ID, "DEAD")], bot: [player(seat, "DEAD")]})
    await server.change({own: [player(OWN_ID)], bot: [player(seat)]})


async def _crowd(server: Server) -> None:
    board = server.board
    own, bots = board.any("@"), board.where("&")
    before = {point: board.cells[point] for point in (own, *bots)}
    seats = [OWN_ID, *(board.cells[point][0]["id"] for point in bots)]
    flames = [thing("Fire", owner=owner) for owner in (OWN_ID, _LONG_ID)]
    players = [player(seat, score=1_000_000) | {"bombCount": 120} for seat in seats]
    crowd = [*players[:2], thing("Bomb", owner=_LONG_ID), *flames, *players[2:]]
    await server.change({point: [] for point in bots} | {own: crowd})
    await server.change(before)


async def send_new_map(server: Server) -> None:
    server.board.deal()
    await server.send(frame(server.board.cells))


# With words to follow "after".
LEGAL: dict[Rule, tuple[str, Callable[[Server], Awaitable[None]]]] = {
    rules.EMPTY_FRAME: ("a frame with no cells", _empty_frame),
    rules.DUPLICATES: ("a repeated frame", _duplicates),
    rules.DEAD: ("DEAD objects", _deaths),
    rules.CROWD: ("a crowded cell", _crowd),
}
