"""Searches for the most games that a server holds, keeping the mix of kinds."""

from collections.abc import Awaitable, Callable

from tickhall.load.plan import Levels
from tickhall.load.results import Capacity, LevelResult
from tickhall.load.verdict import server_admits_overload

_PRECISION = 0.1
_AIM_PERCENT = 95


async def find_capacity(
    measure: Callable[[Levels], Awaitable[LevelResult]],
    mix: Levels,
    most_games: int,
    found: Capacity,
) -> None:
    """Raises the load until a step fails, then halves the gap. `found` is kept up to date."""
    unit = sum(mix.values())
    held, failed, total = 0, None, min(unit, most_games)
    while True:
        step = await measure({kind: max(1, round(mix[kind] * total / unit)) for kind in mix})
        if not step.overloaded_by:
            held, found.games = total, step.levels
        else:
            failed = total
            unfair = step.generator_is_the_limit and not server_admits_overload(step)
            limit = "generator" if unfair else "server"
        if failed is None and total >= most_games:
            found.limited_by = "max-games"
            return
        if failed is None:
            total = min(most_games, max(total + 1, int(total * _growth(step))))
        elif failed - held <= max(1, held * _PRECISION):
            found.limited_by = limit
            return
        else:
            total = (held + failed) // 2


def _growth(step: LevelResult) -> float:
    """Double, but less near a full core: a server far past its limit takes long to recover."""
    busiest = max(step.server_cpu_percent or 0, step.generator_cpu_percent, 1)
    return max(1.25, min(2, _AIM_PERCENT / busiest))
