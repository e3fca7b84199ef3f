"""Checks a game before it is served. It needs no server, and works under any test runner."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from tickhall.kit.findings import Finding, limiting_each_call
from tickhall.kit.formats import check_types
from tickhall.kit.locating import OutOfReach, is_only_loading
from tickhall.kit.other_processes import check_in_other_processes
from tickhall.kit.playthrough import Playthrough
from tickhall.kit.replaying import check_replays
from tickhall.plugin import GamePlugin
from worlds.contract.settings import with_changes

__all__ = ["check_game"]
_TICKS = 1000
_NO_END = (
    "the game had not ended after {} ticks, so its ending was not checked."
    " Give check_game more `ticks`, or `settings` that make a shorter game."
)


def check_game(
    plugin: GamePlugin,
    *,
    settings: Mapping[str, Any] | None = None,
    seeds: Iterable[int] = range(8),
    ticks: int = _TICKS,
) -> None:
    """Plays a game for each seed under each version of the rules, and checks the contract.

    `settings` are changes to the defaults. One game in eight is played fairly, for `ticks` at
    most. The others are shorter, and have joins, leaves and actions made up from `action_type`.

    Raises `AssertionError`, which says what to mend and how to repeat the fault. It warns if the
    fair game does not end, or if other processes cannot import the rules to check hash order.
    """
    __tracebackhide__ = True  # For pytest, whose report should end in the game's own code.
    if is_only_loading():
        return
    if not isinstance(plugin, GamePlugin):
        raise TypeError(f"expected a tickhall.GamePlugin, not {plugin!r}")
    if not (seeds := list(seeds)) or ticks < 1:
        raise ValueError("expected at least one seed, and at least one tick")
    with_changes(plugin.defaults, settings := dict(settings or {}))
    arguments = f", settings={settings}" * bool(settings) + f", ticks={ticks}" * (ticks != _TICKS)

    for rules in plugin.rules:
        place, culprits, recordings = f"{plugin.name}, version {rules.version}", seeds, []
        playing = None
        try:
            check_types(rules)
            with limiting_each_call():
                for seed in seeds:
                    culprits, playing = [seed], Playthrough(plugin, rules, settings, seed)
                    playing.play(ticks)
                    recordings.append(playing.recording)
                    if playing.was_cut_short:
                        warnings.warn(f"{place}: {_NO_END.format(ticks)}", stacklevel=2)
                    playing = None
                    check_replays(rules, recordings[-1])
            culprits = seeds
            check_in_other_processes(rules, recordings)
        except Finding as finding:
            raise AssertionError(
                f"{place}{f', {playing.moment}' if playing else ''}: {finding}\n"
                f"To repeat it: tickhall.testing.check_game(plugin, seeds={culprits}{arguments})"
            ) from finding.__cause__
        except OutOfReach as reason:
            warnings.warn(
                f"{place}: hash order and the clock were not checked. That takes other processes,"
                f" which cannot load {rules.__qualname__} because {reason}. Define the class at"
                ' the top level of a file, outside any `if __name__ == "__main__"`.',
                stacklevel=2,
            )
