"""The public way to an environment. It imports the optional libraries only when it is called."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from tickhall.plugin import GamePlugin

if TYPE_CHECKING:
    from tickhall.env.environment import Environment

_EXTRA = ("numpy", "gymnasium", "pettingzoo", "PIL")


def parallel_env(
    game: str | GamePlugin,
    /,
    *,
    agents: int | None = None,
    opponents: Sequence[str] | None = None,
    max_cycles: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> "Environment":
    """A PettingZoo `ParallelEnv` that plays this game with no server. See docs/training.md.

    The caller plays `agents` seats: two by default, or one if built-in `opponents` are named.
    Raises `ValueError`, which names the argument or the setting that is wrong.
    """
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        raise ModuleNotFoundError(
            f"tickhall.parallel_env needs Tickhall's extra `train`, and {missing[0]} is missing."
            " In Tickhall's checkout, run: pip install '.[train]'",
            name=missing[0],
        )
    from tickhall.env.environment import Environment

    opponents = () if opponents is None else opponents
    return Environment(game, agents, opponents, max_cycles, render_mode, settings)
