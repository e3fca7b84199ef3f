"""Plays one game on each wire, to name whatever stands between us and the server."""

import random

import trio
from msgspec.structs import replace

from tickhall.games.nuggets.simulated import NO_DISPLAY
from tickhall.load.plan import Behaviour, Levels, Target
from tickhall.load.tables import NOT_POLLED, REFUSED, Tables, open_tables
from tickhall.system.errors import CommandError

_MESSAGES_ENOUGH = 6
_WITHIN_S = 20


async def check_wires(target: Target, levels: Levels) -> None:
    """Raises `CommandError`. Violations are left for the run itself to find and show."""
    for url in target.urls:
        try:
            await _check_node(replace(target, url=url, other_urls=()), levels)
        except CommandError as error:
            raise CommandError(f"{url}: {error}" if target.other_urls else str(error)) from None


async def _check_node(target: Target, levels: Levels) -> None:
    behaviour = Behaviour(players=1, actions_per_second=10, tick_ms=200)
    async with open_tables(target, behaviour, 0) as tables, trio.open_nursery() as nursery:
        for kind in levels:
            nursery.start_soon(_play_briefly, tables, kind)
    counts = tables.recorder.counts
    failed = [kind for kind in levels if counts[f"{kind}.messages"] < _MESSAGES_ENOUGH]
    if failed and not tables.recorder.violations:
        causes = [one for one in tables.recorder.errors if one.startswith(failed[0])]
        cause = causes[0] if causes else f"{failed[0]}: the game does not go on"
        raise CommandError(f"{cause}. {_advice(cause, target)}")


async def _play_briefly(tables: Tables, kind: str) -> None:
    async def play() -> None:
        await tables.play(kind, random.Random(0))
        nursery.cancel_scope.cancel()

    with trio.move_on_after(_WITHIN_S):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(play)
            while tables.recorder.counts[f"{kind}.messages"] < _MESSAGES_ENOUGH:  # noqa: ASYNC110
                await trio.sleep(0.05)
            nursery.cancel_scope.cancel()


def _advice(cause: str, target: Target) -> str:
    if REFUSED in cause:
        return "Check --token." if "401" in cause else f"Check the server at {target.url}."
    if NOT_POLLED in cause:
        return (
            f"The server cannot call this machine at {target.bot_host}: check --bot-host, "
            "and open the ports from --bot-port in the firewall."
        )
    if NO_DISPLAY in cause:
        return "The network drops IP fragments; let them pass, or serve the map cellar."
    if cause.startswith("nuggets"):
        return "Open the server's --udp-port-range in the firewall, and check --public-udp-host."
    return "Check that any proxy passes WebSocket upgrades, and the server's --public-url."
