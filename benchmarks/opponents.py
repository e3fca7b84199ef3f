"""How often `builtin:hard` wins, and what a decision costs: python -m benchmarks.opponents"""

import argparse
import statistics
import sys
import time

from tests.worlds.arena.rivals import any_of, example_bot, fleeing, matches, play, starter, wins
from worlds.arena.strengths import STRENGTHS

EASY, MEDIUM, HARD = STRENGTHS.values()
_LEAST_SHARE_WON = 0.85
_FIRST_SEED = 1_000_000  # Tune on lower ones.
_MUST_BEAT = {
    "The starter bot": [starter],
    "`tickhall bot`": [example_bot],
    "`builtin:medium`": [MEDIUM],
    "`builtin:easy`": [EASY],
    "Always `1`": [any_of("1")],
    "Always `2`": [any_of("2")],
    "Always `9`": [any_of("9")],
    "Random digits": [any_of("123456789")],
    "Stands still": [any_of(" ")],
    "Walks at random": [any_of(" LRUD")],
}
_ONLY_REPORTED = {
    "Flees, and sets no bomb": [fleeing],
    "Three of `builtin:medium`": [MEDIUM] * 3,
    "The starter, `builtin:medium` and always `1`": [starter, MEDIUM, any_of("1")],
}
_OPEN = "\n".join([" " * 64] * 64)
_PILLARS = "\n".join([" " * 64, " #" * 32] * 32)


def _strewing(board, seat, settings, rng):
    """Keeps as many bombs on the board as a player can."""
    is_on_a_bomb = any(bomb.cell == board.players[seat] for bomb in board.bombs)
    return rng.choice("LRUD") if is_on_a_bomb else "9"


_COST_CASES = {  # Hard bots, their other rivals, and settings.
    "A duel": (2, [], {}),
    "Four players": (4, [], {}),
    "26 players on an open 64×64, `power` 64": (26, [], {"map": _OPEN, "power": 64}),
    "22 of 26 strew bombs on 64×64, `power` 64": (
        4,
        [_strewing] * 22,
        {"map": _PILLARS, "power": 64},
    ),
    "22 of 26 strew bombs on 21×21, `power` 1": (4, [_strewing] * 22, {"power": 1}),
}


def report_wins(games: int) -> list[str]:
    """The rivals that it has not beaten often enough."""
    print(f"| Against | Won of {games}, no penalty | Mean score | Won, penalty 1 | Mean score |")
    print("|---|---|---|---|---|")
    seeds, missed = range(_FIRST_SEED, _FIRST_SEED + games), []
    for name, rivals in (_MUST_BEAT | _ONLY_REPORTED).items():
        cells = [name]
        for penalty in (0, 1):
            results = list(matches([HARD, *rivals], seeds, suicide_penalty=penalty))
            ours = statistics.mean(scores[0] for scores in results)
            best_other = statistics.mean(max(scores[1:]) for scores in results)
            cells += str(wins(results)), f"{round(ours)} to {round(best_other)}"
            if name in _MUST_BEAT and wins(results) < _LEAST_SHARE_WON * games:
                missed.append(f"{name}, with suicide_penalty {penalty}")
        print(f"| {' | '.join(cells)} |", flush=True)
    return missed


def report_costs() -> None:
    print("\n| CPU time of a decision, ms | Mean | Worst |\n|---|---|---|")
    spent_ms: list[float] = []

    def timed(*position):
        began = time.thread_time()
        action = HARD(*position)
        spent_ms.append((time.thread_time() - began) * 1000)
        return action

    for name, (count, others, settings) in _COST_CASES.items():
        spent_ms.clear()
        play([timed] * count + others, _FIRST_SEED, **settings)
        print(f"| {name} | {statistics.mean(spent_ms):.2f} | {max(spent_ms):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="for each rival and scoring")
    games = parser.parse_args().games
    if games < 1:
        parser.error("--games must be at least 1")
    missed = report_wins(games)
    report_costs()
    if missed:
        sys.exit(f"MISSED {_LEAST_SHARE_WON:.0%} against: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
