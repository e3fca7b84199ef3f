"""Scenes about getting a seat, keeping it and giving it up."""

import secrets

import trio

from actors.runtime.kind import BUILT_IN
from protocols.wires.json_socket import SEAT_HOLD_MS
from tickhall.plugin import GamePlugin
from tickhall.stock_checks import rules
from tickhall.stock_checks.client import PATIENCE_S, Client
from tickhall.stock_checks.session import Session
from worlds.contract.world import Refused, Role

_NAME = "Ada " + "é" * 56
_PAUSE_S = 0.2
_SHORTEST_HOLD_MS = 5000  # A slow connection might outlast a shorter one.


async def play_solo(session: Session) -> None:
    async with session.seated(name=_NAME) as client:
        names = [one.name for one in client.shown.players if one.id == client.seat]
        if names:
            problem = "The client is listed by another name."
            client.expect(
                rules.NAME, names == [_NAME[:50]], problem, expected=_NAME[:50], got=names[0]
            )
        else:
            session.check.not_reached(
                rules.NAME, "the game's standings leave the client's seat out"
            )
        if BUILT_IN in session.plugin.bots:
            has_begun = await client.until(lambda: client.shown.state == "running")
            client.stop_if_over()
            client.expect(rules.SOLO, has_begun, f"The game had not begun after {PATIENCE_S} s.")
        await client.send('{"leave": true}')
        await client.until(lambda: client.reason)
        client.stop_if_over()
        problem, got = "`leave` got the wrong answer.", client.reason or "no `end`"
        client.expect(rules.LEAVE, client.reason == "left", problem, expected="left", got=got)


async def join_by_id(session: Session) -> None:
    async with session.seated(game="new") as first, session.open(game=first.game) as second:
        if not await second.take_seat() and not _seats_two(session.plugin):
            session.check.not_reached(rules.JOIN, "the game has room for only one")
            return
        holds = second.game == first.game and second.seat != first.seat
        expected = f"a seat other than {first.seat} in game {first.game}"
        problem = "The second client did not join the first."
        session.check.expect(rules.JOIN, holds, problem, expected=expected, got=_place(second))


def _seats_two(plugin: GamePlugin) -> bool:
    """A game that begins with one player may close to others at any moment."""
    world = plugin.versions.newest.create(plugin.defaults, 0)
    try:
        world.join("first", Role.PLAYER)
    except Refused:
        return False
    return not world.ready


def _place(client: Client) -> str:
    return f"seat {client.seat} in game {client.game}" if client.seat else "a refusal"


async def join_no_game(session: Session) -> None:
    async with session.open(game=f"{session.check.random.getrandbits(64):016x}") as client:
        is_seated = await client.take_seat()
        client.expect(rules.UNKNOWN, not is_seated, "A made-up id got a seat.", got=_place(client))


async def desert(session: Session) -> None:
    async with session.seated(game="new") as first:
        pass
    # Each look takes a seat and drops it, so the server is given longer every time.
    for pause_s in (_PAUSE_S, 1, PATIENCE_S):
        await trio.sleep(pause_s)
        async with session.open(game=first.game) as second:
            if not await second.take_seat() or second.game != first.game:
                session.check.passed(rules.DESERTED)
                return
    session.check.fail(rules.DESERTED, "The game can still be joined.", got=_place(second))


async def come_back(session: Session) -> None:
    key = secrets.token_hex(16)  # Not from the seed, or two runs would take each other's seats.
    async with session.seated(game="new", seat=key) as first, session.seated(seat=key) as second:
        if _place(second) == _place(first):
            await first.until(lambda: first.reason)
        else:
            await first.until(lambda: first.reason, _PAUSE_S)
        first.stop_if_over()
        expected = f"{_place(first)}, and the reason replaced"
        got = f"{_place(second)}, and the reason {first.reason or 'missing'}"
        problem = "The key did not move the seat to the new connection."
        session.check.require(rules.TAKEN, got == expected, problem, expected=expected, got=got)
    if getattr(session.plugin.defaults, "seat_hold_ms", SEAT_HOLD_MS) < _SHORTEST_HOLD_MS:
        session.check.skip("the game holds a seat too briefly to try")
    await trio.sleep(_PAUSE_S)
    async with session.seated(seat=key) as third:
        expected, got = _place(first), _place(third)
        if got != expected and second.shown.state == "running":
            session.check.skip("the game may have ended by its rules meanwhile")
        problem = "The key did not get its seat back."
        session.check.expect(rules.HELD, got == expected, problem, expected=expected, got=got)
        await third.send('{"leave": true}')  # Or the game would be kept for the key.
        await third.until(lambda: third.reason)
