"""Scenes of leaving: some of the players, and then all of them."""

from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Client
from tickhall.games.nuggets.check_server.game_map import STRAIGHT
from tickhall.games.nuggets.check_server.joining import ask_to_play, reach_server
from tickhall.games.nuggets.check_server.moving import expect_no_effect, step_aside
from tickhall.games.nuggets.check_server.session import Session
from tickhall.games.nuggets.sightlines import Point

_NEXT_GAME_WITHIN_S = 2.0
_ONE_GAME = "the server plays only one game, so start it again and add --end-by-leaving"


async def some_leave(session: Session) -> None:
    players = session.players
    leavers = players[3:] or players[1:][-1:]
    if not leavers:
        session.check.not_reached(rules.LEAVE, "the map has room for only one player")
        return
    for player in leavers:
        await _quit(session, player)
        session.observer.remove(player)
    await session.exchange.pause()
    await step_aside(session)  # The protocol does not say how soon the others see it.
    await session.exchange.pause()
    session.former |= {player: player.news for player in leavers}
    if not any(player.was_sent_away for player in leavers):
        session.check.note(rules.LEAVE, "KEY Q gets no answer.")
    if not session.check.has_failed(rules.LEAVE):
        keys = [f"KEY {key}" for key in STRAIGHT]
        await expect_no_effect(session, leavers[0], keys, rules.LEAVE)
    await step_aside(session)
    await session.exchange.pause()
    for client, news in session.former.items():
        problem = f"{client.party} had gone, and was sent {client.news - news} more messages."
        session.check.expect(rules.FORGOTTEN, client.news == news, problem, parties=[client.party])


async def _quit(session: Session, player: Client) -> None:
    """Waits a little, since a server may send everyone a display each time."""
    await session.exchange.send(player, "KEY Q")
    await session.exchange.wait(lambda: session.exchange.has_heard, 0.1)


async def all_leave(session: Session) -> None:
    if (spectator := session.observer.spectator) is not None:
        await _desert(session, spectator, session.players)
    session.check.passed(rules.RUNNING)
    session.stop("the game was ended by leaving")


async def all_leave_the_next_game(session: Session) -> None:
    """Some servers start another game when one ends."""
    await session.exchange.pause()
    spectator = await reach_server(session, _NEXT_GAME_WITHIN_S)
    if spectator and await session.exchange.wait(lambda: spectator.grid):
        player = await ask_to_play(session, "PLAY Brief Visitor")
        if player.letter and await session.exchange.wait(lambda: spectator.find(player.letter)):
            await _desert(session, spectator, [player])
            return
    session.check.not_reached(rules.DESERTED, _ONE_GAME)


async def _desert(session: Session, spectator: Client, players: list[Client]) -> None:
    """Nobody need be told of this ending, so it fails only if the same game can be watched."""
    exchange = session.exchange
    for player in players:
        await _quit(session, player)
        session.former[player] = player.news
    if not await exchange.wait(lambda: spectator.is_dismissed, _NEXT_GAME_WITHIN_S):
        await exchange.send(late := session.new_spectator(), "SPECTATE")
        if await exchange.wait(lambda: late.displays) and _piles(late) >= _piles(spectator):
            session.check.fail(rules.DESERTED, "A new spectator is shown the game that all left.")
            return
        session.check.note(rules.DESERTED, "The spectator is not told of this ending.")
    session.check.passed(rules.DESERTED)


def _piles(spectator: Client) -> set[Point]:
    return {point for point, sign in spectator.cells.items() if sign == "*"}
