"""Scenes of coming and going: spectators, players, a full game, and leaving."""

from collections.abc import Collection
from string import ascii_uppercase

import trio

from tickhall.conformance.check import Rule
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Client, describe
from tickhall.games.nuggets.check_server.exchange import PATIENCE_S
from tickhall.games.nuggets.check_server.game_map import drawn_over
from tickhall.games.nuggets.check_server.session import Session
from tickhall.games.nuggets.sightlines import Point

_SEATS = len(ascii_uppercase)
_NAMES = ["Ada", "Basil", "Cleo", "Dario", "Edith", "Farid", "Greta", "Hugo"]
_SURNAMES = ["Quartz", "Flint", "Slate", "van Marl", "Gneiss", "de Chert"]
_ODD_NAMES = ["", "Long" + "o" * 1000, "%s%d%n"]  # A server may refuse these, or seat them.
_ODD_PATIENCE_S = 1.0
_ENOUGH_TO_TELL = 8


async def first_players(session: Session) -> None:
    chance = session.check.random
    names = zip(chance.sample(_NAMES, 3), chance.sample(_SURNAMES, 3), strict=True)
    for spaces, name in zip((1, 3, 1), map(" ".join, names), strict=True):
        if len(session.players) < 3 and has_room(session):
            await join(session, f"PLAY{' ' * spaces}{name}")
    if not session.players:
        session.give_up("the map has no room for a player")


async def full_game(session: Session) -> None:
    check = session.check
    if not session.spec.speaks_cs50 and has_room(session):
        await join(session, "play Lowercase", rules.CASE)
    if has_room(session):
        await _play_a_longer_word(session)
    for name in _ODD_NAMES:
        if has_room(session):
            await join(session, f"PLAY {name}", is_optional=True)
    while len(session.players) < _SEATS and has_room(session):
        is_last = len(session.players) == _SEATS - 1
        if not await join(session, "PLAY Guest", is_optional=is_last):
            if not is_last:
                check.not_reached(rules.FULL, "join.answer failed first")
                return
            check.note(rules.FULL, "The spectator counts as one of the 26 clients.")
            break
    judge_scatter(
        session, "newcomers", [session.model.places[p.letter] for p in session.players[3:]]
    )
    if len(session.players) < _SEATS - 1:
        check.not_reached(rules.FULL, "the map has too few room spots for 26 players")
        return
    late = session.exchange.new_client("player 27")
    await session.exchange.send(late, "PLAY Latecomer")
    await session.exchange.wait(lambda: late.heard)
    await session.exchange.pause()
    session.expect_game_to_go_on()
    is_refused = late.was_refused or (session.spec.speaks_cs50 and late.was_sent_away)
    evidence = {"expected": "NO", "got": late.latest[:80] or "no answer", "parties": [late.party]}
    problem = "The 27th player was not refused."
    if (
        not check.expect(rules.FULL, is_refused and not late.grid, problem, **evidence)
        and late.grid
    ):
        await session.exchange.send(late, "KEY Q")
        await session.exchange.pause()
        session.former[late] = late.news


async def _play_a_longer_word(session: Session) -> None:
    stranger = await ask_to_play(session, "PLAYER Nobody", _ODD_PATIENCE_S)
    problem = "PLAYER was taken for PLAY."
    if not session.check.expect(rules.MALFORMED, not stranger.letter, problem):
        await seat(session, stranger)


def has_room(session: Session) -> bool:
    return len(session.model.map.floor) > len(session.model.first_piles) + len(session.players)


async def ask_to_play(session: Session, message: str, patience_s: float = PATIENCE_S) -> Client:
    exchange = session.exchange
    player = exchange.new_client("newcomer")
    player.name = message[len("PLAY") :].strip() or "nameless"
    await exchange.send(player, message)
    if await exchange.wait(lambda: player.heard, patience_s):
        await exchange.wait(
            lambda: (player.letter and player.grid) or player.was_refused or player.was_sent_away
        )
    if player.letter:
        player.party = f"player {player.letter}"
    return player


async def join(
    session: Session, message: str, rule: Rule = rules.JOIN, *, is_optional: bool = False
) -> Client | None:
    player = await ask_to_play(session, message, _ODD_PATIENCE_S if is_optional else PATIENCE_S)
    if not player.heard:
        await session.expect_server_to_answer()
    if is_optional and not (player.letter or player.grid):
        return None
    return await seat(session, player, rule)


async def seat(session: Session, player: Client, rule: Rule = rules.JOIN) -> Client | None:
    """Judges the answer to a PLAY, and adds the player to the game."""
    check, model = session.check, session.model
    got = f"{'OK' if player.letter else 'no OK'} and {'GRID' if player.grid else 'no GRID'}"
    evidence = {"expected": "OK and GRID", "got": got}
    check.expect(rule, player.letter and player.grid, "A newcomer was not let in.", **evidence)
    if not player.letter:
        if player.grid or player.displays or not session.players:
            session.stop("a player was given no letter")
        return None
    problem = f"A second player was given the letter {player.letter}."
    is_new = player.letter not in model.places
    if model.places and not check.expect(rules.LETTERS, is_new, problem):
        session.stop("players could not be told apart")
    judge_grid(session, player)
    piles = await _land(session, player)
    session.observer.add(player)
    await session.judge(player, piles)
    return player


def judge_grid(session: Session, client: Client) -> None:
    first = next((one.grid for one in session.exchange.clients if one.grid), None)
    if first and client.grid:
        wanted, got = ("GRID {} {}".format(*grid) for grid in (first, client.grid))
        problem = f"{client.party} was given another size than the first client."
        session.check.expect(rules.SIZE, wanted == got, problem, expected=wanted, got=got)


async def _land(session: Session, player: Client) -> int:
    """Finds the newcomer on the map. Returns 1 if it has landed on a pile, and taken it."""
    check, model, spectator = session.check, session.model, session.observer.spectator

    def place() -> Point | None:
        return player.find("@") or (spectator.find(player.letter) if spectator else None)

    await session.exchange.wait(place)
    session.expect_game_to_go_on()
    if (spot := place()) is None:
        check.fail(rules.UPDATES, f"No display shows where {player.party} has landed.")
        session.stop("a player could not be found on the map")
    is_free = spot in model.map.floor and spot not in model.places.values()
    board = drawn_over(model.board().splitlines(), {spot: "@"})
    problem = f"{player.party} landed in {describe(spot)}, shown here as @."
    check.expect(rules.LANDING, is_free, problem, got=board)
    if spot in model.places.values():
        session.stop("two players stood on one spot")
    model.places[player.letter] = spot
    if spot not in model.piles:
        return 0
    check.note(rules.LANDING, "A newcomer may land on a pile.")
    if not await session.exchange.wait(lambda: any(g.found for g in player.golds), _ODD_PATIENCE_S):
        return 0
    model.piles.remove(spot)
    return 1


def judge_scatter(session: Session, what: str, places: Collection[Point]) -> None:
    """Chance cannot be proved. It can be ruled out, where they fill the map in reading order."""
    model = session.model
    free = model.map.floor - model.occupants().keys()
    if not _ENOUGH_TO_TELL <= len(places) <= len(free) // 2:
        return
    in_order = sorted(free.union(places), key=lambda point: point[::-1])
    ranks = [in_order.index(place) for place in places]
    problem = f"The {what} lie one after another."
    is_spread = max(ranks) - min(ranks) >= len(places)
    session.check.expect(rules.SCATTERED, is_spread, problem, got=model.board())


async def reach_server(session: Session, within_s: float) -> Client | None:
    """Returns a spectator that has had an answer. The server may only just be starting."""
    exchange, deadline = session.exchange, trio.current_time() + within_s
    while trio.current_time() < deadline:
        exchange.is_port_closed = False
        await exchange.send(spectator := session.new_spectator(), "SPECTATE")
        if await exchange.wait(lambda: spectator.heard):
            return spectator
        exchange.network.try_next_address()
        await trio.sleep(0.25)
    return None
