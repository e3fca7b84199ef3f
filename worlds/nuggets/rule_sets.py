"""Where the spec's first draft and the course's later revisions differ."""

from msgspec import Struct


class RuleSet(Struct, frozen=True, kw_only=True):
    small_piles: bool
    players_swap: bool
    runs_stop_early: bool  # On a door, or on something to pick up.
    waits_while_watched: bool  # For new players, once the last has left.
    floor_is_remembered: bool
    sees_down_passages: bool


RULE_SETS = {
    "original": RuleSet(
        small_piles=True,
        players_swap=False,
        runs_stop_early=True,
        waits_while_watched=False,
        floor_is_remembered=False,
        sees_down_passages=True,
    ),
    "cs50": RuleSet(
        small_piles=False,
        players_swap=True,
        runs_stop_early=False,
        waits_while_watched=True,
        floor_is_remembered=True,
        sees_down_passages=False,
    ),
}
