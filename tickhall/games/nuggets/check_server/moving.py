"""Scenes of play: steps, runs, meetings, messages that should do nothing, and the hunt for gold."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle

from tickhall.conformance.check import Rule
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Client
from tickhall.games.nuggets.check_server.game_map import STEPS, moved
from tickhall.games.nuggets.check_server.model import Move
from tickhall.games.nuggets.check_server.pressing import find_route, press, walk
from tickhall.games.nuggets.check_server.session import Session
from tickhall.games.nuggets.sightlines import BOUNDARIES, Point

_IsWanted = Callable[[Move, Point], object]  # Given a move, and the cell beyond its end.
_NONSENSE: list[str | bytes] = [
    "HELLO",
    "KEY",
    "KEY x",
    "KEY %",
    "KEYS h",
    " ",
    "",
    "DISPLAY %s%n",
    b"\xff\xfe\x00\x01",
    "X" * 1400,
]


async def steps(session: Session) -> None:
    game_map = session.model.map
    for key in session.check.random.sample(list(STEPS), len(STEPS)):
        await _try(session, key, lambda move, _: move.rule is rules.STEP)
        if key not in session.broken_keys:
            await _try(session, key, partial(_is_blocked_by, session, BOUNDARIES))
    every = "".join(key for key in STEPS if key not in session.broken_keys)
    await _try(session, every, partial(_is_blocked_by, session, frozenset(" ")))
    await _try(session, every, lambda move, at: len(move.path) == 1 and game_map.is_outside(at))
    await _try(session, every, lambda move, _: move.rule in (rules.BUMP, rules.SWAP))
    if not session.spec.speaks_cs50:
        await step_aside(session, "key {}", rules.CASE)
        await step_aside(session, "KEY {}#a comment", rules.COMMENT)


def _is_blocked_by(session: Session, signs: frozenset[str], move: Move, beyond: Point) -> bool:
    return move.rule is rules.BLOCKED and session.model.map.signs.get(beyond, " ") in signs


async def runs(session: Session) -> None:
    model = session.model
    keys = "".join(key.upper() for key in STEPS if key not in session.broken_keys)

    async def run(keys: str, is_wanted: _IsWanted) -> None:
        # The rules do not say how a run goes on after a swap.
        await _try(
            session,
            keys,
            lambda move, beyond: (
                len(move.path) > 2
                and not (session.spec.plays_cs50 and beyond in model.places.values())
                and is_wanted(move, beyond)
            ),
        )

    for key in keys:
        await run(key, lambda move, _: move.rule is rules.RUN)
    for stops in (model.piles, model.map.doors):
        await run(keys, partial(_meets_only, session, stops))
    await run(keys, lambda move, beyond: move.rule is rules.RUN and beyond in model.places.values())
    await run(keys, lambda move, _: move.rule is rules.RUN and model.map.passages >= set(move.path))


def _meets_only(session: Session, stops: set[Point], move: Move, _: Point) -> bool:
    met = (session.model.piles | session.model.map.doors).intersection(move.path[1:])
    return move.rule is not rules.RUN and met <= stops


async def _try(session: Session, keys: str, is_wanted: _IsWanted) -> None:
    """Walks someone to where one of the keys would make such a move, and presses it."""
    for over_gold in (False, True):  # The gold is needed for later scenes.
        for player in session.players:
            fitting = partial(_fitting_keys, session, player, keys, is_wanted)
            if (route := find_route(session, player, fitting, over_gold=over_gold)) is not None:
                if await walk(session, player, route) and (found := fitting(None)):
                    await press(session, player, found[0])
                return


def _fitting_keys(
    session: Session, player: Client, keys: str, is_wanted: _IsWanted, start: Point | None
) -> list[str]:
    moves = {key: session.model.predict(player.letter, key, start) for key in keys}
    return [key for key, move in moves.items() if is_wanted(move, moved(move.path[-1], key))]


async def step_aside(session: Session, form: str = "KEY {}", rule: Rule | None = None) -> None:
    """Has someone take one step, so that the server has news for everybody."""
    for over_gold in (False, True):
        for player in session.players:
            start = session.model.places[player.letter]
            if route := find_route(session, player, start.__ne__, over_gold=over_gold):
                await press(session, player, route, form, rule)
                return


async def expect_no_effect(
    session: Session, client: Client, messages: Sequence[str | bytes], rule: Rule
) -> None:
    exchange, model = session.exchange, session.model
    for message in messages:
        spectator, was_seated = session.observer.spectator, bool(client.grid)
        before = spectator.board if spectator else ""
        for _ in range(2):  # Only the second would find that the first has closed the port.
            await exchange.send(client, message)
            await exchange.pause()
        said = f"After {message[:20]!r} from {client.party}"
        if exchange.is_port_closed:
            session.server_has_gone(f"{said}, the server exited or crashed", rule)
        is_let_in = not was_seated and bool(client.grid)
        is_sent_away = client in session.players and client.is_dismissed
        after = spectator.board if spectator else ""
        if after == before or after == model.board():
            is_right = not (is_let_in or is_sent_away)
            did = "was let in" if is_let_in else "was sent away"
            session.check.expect(rule, is_right, f"{said}, it {did}.", parties=[client.party])
        else:
            is_right = False
            session.check.fail(rule, f"{said}, the game changed.", expected=before, got=after)
        if not is_right:
            session.stop(f"the game could not be followed after {rule.name} failed")


async def nonsense(session: Session) -> None:
    stranger = session.exchange.new_client("stranger")
    await expect_no_effect(session, session.players[0], _NONSENSE, rules.MALFORMED)
    await expect_no_effect(session, stranger, [*_NONSENSE, "KEY h", "KEY Q"], rules.MALFORMED)
    if not (stranger.was_refused or session.players[0].was_refused):
        session.check.note(rules.MALFORMED, "Such messages get no answer.")
    await step_aside(session)


async def collect(session: Session, piles_to_leave: int) -> None:
    """The players take turns to fetch the pile that is nearest to them."""
    model, stuck = session.model, 0
    for player in cycle(session.players):
        if len(model.piles) <= piles_to_leave:
            break
        others = model.piles - {model.places[player.letter]}
        if route := find_route(session, player, others.__contains__):
            stuck = 0 if await walk(session, player, route) else stuck + 1
        else:
            stuck += 1
            await step_aside(session)
        if stuck > 4 * len(session.players):
            session.give_up("the players could not get to the rest of the gold")
    await _judge_news_of_others(session)


async def _judge_news_of_others(session: Session) -> None:
    def is_up_to_date() -> bool:
        for player in session.players:
            session.purses.judge(session.check, player)
        return not session.purses.out_of_date(session.players)

    await session.exchange.wait(is_up_to_date)
    session.purses.judge_news_of_others(session.check, session.players)
