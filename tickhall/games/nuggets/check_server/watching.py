"""Scenes of spectators. The first of them learns the map."""

from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Client
from tickhall.games.nuggets.check_server.game_map import STRAIGHT, drawn_over, groups
from tickhall.games.nuggets.check_server.joining import (
    ask_to_play,
    judge_grid,
    judge_scatter,
    reach_server,
    seat,
)
from tickhall.games.nuggets.check_server.moving import expect_no_effect, step_aside
from tickhall.games.nuggets.check_server.session import Session

_START_WITHIN_S = 5.0
_FIRST_DISPLAY_S = 1.0


async def first_spectator(session: Session) -> None:
    check, early = session.check, None
    if (spectator := await reach_server(session, _START_WITHIN_S)) is None:
        session.give_up("nothing answers SPECTATE at that address, so is the server running?")
    await _judge_greeting(session, spectator)
    if not await session.exchange.wait(lambda: spectator.displays, _FIRST_DISPLAY_S):
        early = await ask_to_play(session, "PLAY Early Riser")
        if not await session.exchange.wait(lambda: spectator.displays):
            check.fail(rules.OVERVIEW, "No DISPLAY came. A large one needs IP fragments to pass.")
            session.stop("the map could not be learned")
        check.note(rules.OVERVIEW, "The first display came only when a player had joined.")
    if any(sign.isupper() and sign != (early and early.letter) for sign in spectator.board):
        session.give_up("others are playing there, and the checks need a new game to themselves")
    session.learn_map(spectator)
    _judge_map(session, spectator)
    await (seat(session, early) if early else session.judge())


async def _judge_greeting(session: Session, spectator: Client) -> None:
    await session.exchange.wait(lambda: spectator.grid)
    problem = "A spectator was given a letter." if spectator.letter else "No GRID came."
    is_right = spectator.grid and not spectator.letter
    session.check.expect(rules.SPECTATE, is_right, problem, parties=[spectator.party])
    judge_grid(session, spectator)


def _judge_map(session: Session, spectator: Client) -> None:
    check, model, board = session.check, session.model, spectator.board
    if not (model.piles and model.map.floor - model.piles):
        check.fail(rules.OVERVIEW, "The spectator is shown no gold, or no floor.", got=board)
        session.stop("the map could not be learned")
    if model.map.corner_doors:
        check.note(rules.SIGNS, "A + between a room and a passage was taken for a door.")
    *cut_off, _ = sorted(groups(model.map.spots), key=len)
    marked = drawn_over(spectator.rows, {point: "?" for part in cut_off for point in part})
    problem = "The spots shown here as ? cannot be reached."
    if check.expect(rules.CONNECTED, not cut_off, problem, got=marked) and (
        len(list(groups(model.map.spots, STRAIGHT))) > 1
    ):
        check.note(rules.CONNECTED, "Parts of this map are joined only diagonally.")
    if session.spec.plays_cs50:
        problem = f"The game starts with {len(model.piles)} piles."
        check.expect(rules.PILE_COUNT, 10 <= len(model.piles) <= 30, problem, got=board)
    judge_scatter(session, "piles", model.piles)


async def other_spectators(session: Session) -> None:
    exchange, observer = session.exchange, session.observer
    if (old := observer.spectator) is None:
        return
    await expect_no_effect(session, old, [f"KEY {key}" for key in "hjL"], rules.PASSIVE)
    old = observer.spectator or old
    observer.spectator = new = await _spectate(session)
    await exchange.wait(lambda: old.was_sent_away)
    evidence = {"expected": "QUIT", "parties": [old.party, new.party]}
    problem = "The old spectator was not sent QUIT."
    session.check.expect(rules.REPLACED, old.was_sent_away, problem, **evidence)
    if not new.grid:
        observer.spectator = old
        return
    await exchange.pause()
    session.former[old] = old.news
    await step_aside(session)
    if session.check.has_failed(rules.SELF):
        return  # With no spectator, nothing would show where a player is.
    await exchange.send(new, "KEY Q")
    await exchange.wait(lambda: new.was_sent_away, _FIRST_DISPLAY_S)
    session.former[new], observer.spectator = new.news, None
    await step_aside(session)
    observer.spectator = await _spectate(session)
    await step_aside(session)


async def _spectate(session: Session) -> Client:
    await session.exchange.send(spectator := session.new_spectator(), "SPECTATE")
    await _judge_greeting(session, spectator)
    session.expect_game_to_go_on()
    return spectator
