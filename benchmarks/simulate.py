"""Games a minute from `tickhall simulate`, between built-in bots and with a function in one seat.

The functions below move at random, so their rows show what the wire and the deadline cost.
"""

import argparse
import json
import random
import resource
import subprocess
import sys


def arena(request: object) -> str:
    return random.choice("LRUD3")


def dynablaster(frames: object) -> object:
    return {"command": "ACT_" + random.choice(["LEFT", "RIGHT", "UP", "DOWN", "BOMB"])}


def nuggets(messages: object) -> str:
    return "KEY " + random.choice("hjklyubn")


def measure(game: str, bots: list[str], games: int, jobs: int | None) -> tuple[float, float]:
    """Games a minute by the clock, and for each minute of CPU time. Both count the start."""
    options = [f"--bot={bot}" for bot in bots] + ([f"--jobs={jobs}"] if jobs else [])
    options += [f"--games={games}", "--seed=1", "--keep=0", "--deadline-ms=10000", "--json"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.check_output(
        [sys.executable, "-m", "tickhall", "simulate", game, *options]
    )
    cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    report = json.loads(printed)
    return 60 * report["games"] / report["seconds"], 60 * report["games"] / cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--jobs", type=int, help="the default is one a core")
    options = parser.parse_args()
    print("| Game | Bots | Games a minute | For each minute of CPU |\n|---|---|---|---|")
    for function in (arena, dynablaster, nuggets):
        game = function.__name__
        for name, bot in (("easy", "builtin:easy"), ("a function", f"{__file__}:{game}")):
            rates = measure(game, [bot, "builtin:medium"], options.games, options.jobs)
            print(f"| {game} | {name} and medium | {rates[0]:,.0f} | {rates[1]:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
