"""The scenes in their order. Those most likely to crash a server come late."""

from collections.abc import Awaitable, Callable
from functools import partial

from tickhall.conformance.check import Check, CheckScene
from tickhall.games.nuggets.check_server import joining, leaving, moving, rules, watching
from tickhall.games.nuggets.check_server.rules import Spec
from tickhall.games.nuggets.check_server.session import Session

_Play = Callable[[Session], Awaitable[None]]


def scenes(spec: Spec, *, ends_by_leaving: bool = False) -> list[CheckScene]:
    plays: dict[str, _Play] = {
        "the map": watching.first_spectator,
        "three players join": joining.first_players,
        "steps": moving.steps,
        "runs": moving.runs,
        "half the gold": _half_the_gold,
        "spectators": watching.other_spectators,
        "a full game": joining.full_game,
        "leaving": leaving.some_leave,
        "nonsense": moving.nonsense,
    }
    if ends_by_leaving:
        plays["everyone leaves"] = leaving.all_leave
    else:
        plays["the rest of the gold"] = partial(moving.collect, piles_to_leave=0)
    found = [
        CheckScene(name, spec.rules(), partial(_in_game, play)) for name, play in plays.items()
    ]
    if not (ends_by_leaving or spec.plays_cs50):
        found.append(CheckScene("everyone leaves", [rules.DESERTED], _after_game))
    return found


async def _half_the_gold(session: Session) -> None:
    await moving.collect(session, (len(session.model.first_piles) + 1) // 2)


async def _in_game(play: _Play, check: Check, session: Session) -> None:
    if session.why_over:
        check.skip(session.why_over)
    session.exchange.check = check
    await play(session)


async def _after_game(check: Check, session: Session) -> None:
    if session.has_ended_well:
        session.exchange.check = check
        await leaving.all_leave_the_next_game(session)
