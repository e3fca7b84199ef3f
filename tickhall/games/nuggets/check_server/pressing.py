"""Presses a player's keys, and judges where it ends up."""

from collections.abc import Callable

from tickhall.conformance.check import Rule
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Client, describe
from tickhall.games.nuggets.check_server.exchange import PATIENCE_S
from tickhall.games.nuggets.check_server.game_map import STEPS, drawn_over
from tickhall.games.nuggets.check_server.model import Move
from tickhall.games.nuggets.check_server.session import Session
from tickhall.games.nuggets.sightlines import Point

_SHORT_PATIENCE_S = 0.5  # For a rule that is broken already.


async def press(
    session: Session, player: Client, key: str, form: str = "KEY {}", rule: Rule | None = None
) -> bool:
    """Returns whether the move was right. `rule` is for a `form` that is itself on trial."""
    model, move = session.model, session.model.predict(player.letter, key)
    await session.exchange.send(player, form.format(key))
    end = await _await_end(session, player, move, rule or move.rule, is_run=key.isupper())
    if end is None:
        if (rule or move.rule) is rules.STEP:
            session.broken_keys.add(key)
        await _report(session, player, key, move, rule or move.rule)
        return False
    session.check.passed(rule or move.rule)
    if end != move.ends[-1]:
        session.check.note(rules.RUN_STOPS, "A run may also stop on other passage spots.")
    path = move.path[: move.path.index(end) + 1]
    session.observer.views[player].visit(path)
    await session.judge(player, model.apply(player.letter, path))
    return True


async def walk(session: Session, player: Client, route: str) -> bool:
    for key in route:
        if not await press(session, player, key):
            return False
    return True


def find_route(
    session: Session, player: Client, is_goal: Callable[[Point], object], *, over_gold: bool = True
) -> str | None:
    """To the nearest such place, by the keys that work."""
    keys = [key for key in STEPS if key not in session.broken_keys]
    session.check.random.shuffle(keys)
    routes = session.model.routes(player.letter, "".join(keys), over_gold=over_gold)
    return next((route for place, route in routes if is_goal(place)), None)


def _reported_places(session: Session, player: Client) -> list[Point]:
    """By the player's own display and the spectator's, as far as each can be trusted."""
    has_failed, spectator = session.check.has_failed, session.observer.spectator
    own = None if has_failed(rules.SELF) else player.find("@")
    seen = spectator.find(player.letter) if spectator and not has_failed(rules.OVERVIEW) else None
    return [place for place in (seen, own) if place is not None]


async def _await_end(
    session: Session, player: Client, move: Move, rule: Rule, *, is_run: bool
) -> Point | None:
    """Returns None if the player ends up where it should not."""
    exchange, start = session.exchange, move.path[0]
    takes_the_last = bool(session.model.piles) and session.model.piles <= set(move.path[1:])

    def ends() -> list[Point]:
        if takes_the_last and (player.is_dismissed or any(g.found for g in player.golds)):
            return move.ends[-1:]  # No display need follow.
        return [place for place in _reported_places(session, player) if place in move.ends]

    if move.ends == [start]:
        await exchange.pause()
        is_still = set(_reported_places(session, player)) <= {start}
        return start if is_still or session.check.has_failed(rules.UPDATES) else None
    patience = _SHORT_PATIENCE_S if session.check.has_failed(rule) else PATIENCE_S
    await exchange.wait(lambda: ends() or player.is_dismissed, patience)
    if not (exchange.has_heard or exchange.is_port_closed):
        await session.expect_server_to_answer()
    while is_run:  # It may be shown step by step, and may not have finished.
        before = _reported_places(session, player)
        await (exchange.pause() if move.ends[-1] in before else exchange.pause(_SHORT_PATIENCE_S))
        is_run = before != _reported_places(session, player)
    return max(ends(), key=move.path.index, default=None)


async def _report(session: Session, player: Client, key: str, move: Move, rule: Rule) -> None:
    session.expect_game_to_go_on()
    model, spectator = session.model, session.observer.spectator
    start, end = move.path[0], move.ends[-1]
    if spectator is None or not (places := _reported_places(session, player)):
        session.check.fail(rule, f"After {key!r}, no display shows {player.party} anywhere.")
        session.stop(f"{player.party} was lost from the map")
    wanted = "stay there" if end == start else f"end in {describe(end)}"
    did = "did not move" if places[0] == start else f"ended in {describe(places[0])}"
    passed = {place: model.map.signs.get(place, " ") for place in move.path}
    swapped = {start: model.occupants()[end]} if move.rule is rules.SWAP else {}
    session.check.fail(
        rule,
        f"On {key!r} in {describe(start)}, {player.party} should {wanted}, but {did}.",
        expected=drawn_over(model.board().splitlines(), passed | swapped | {end: player.letter}),
        got=spectator.board,
        parties=[player.party, spectator.party],
    )
    await session.exchange.pause()
    if session.check.has_failed(rules.OVERVIEW):
        session.stop(f"the game could not be followed after {rule.name} failed")
    piles = model.adopt(spectator.cells)
    run = [start, *_line(start, model.places[player.letter], key)]
    session.observer.views[player].visit(run)
    await session.judge(player, piles)


def _line(start: Point, end: Point, key: str) -> list[Point]:
    step_x, step_y = STEPS[key.lower()]
    length = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    return [(start[0] + step_x * n, start[1] + step_y * n) for n in range(1, length + 1)]
