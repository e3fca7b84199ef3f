"""What the rules, bots and codecs cost with no server around them.

Many worlds take turns, as in a server, so each has left the processor's cache by its next step.
Inputs are seeded, so two checkouts do the same work.
"""

import argparse
import gc
import random
import statistics
import time
import tracemalloc
from collections.abc import Callable

from protocols.arena.codec import RequestBodies, read_action
from protocols.dynablaster.codec import ACTIONS, Framing, read_command
from protocols.nuggets.codec import DIALECTS, Key
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import Arena
from worlds.contract.world import Role
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.settings import DynablasterSettings
from worlds.dynablaster.world import Dynablaster
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.world import Nuggets

Step = Callable[[float], None]  # Given a number from 0 to 1, which chooses its inputs.
_COMMANDS = [b'{"command":"%b"}' % command.encode() for command in ACTIONS]
_KEYS = [b"KEY %c" % key for key in b"hjklyubn"]
_REPLIES = [reply.encode() for reply in "LRUDLRUD 3"]


def dynablaster(seed: int) -> Step:
    """A tick with three bots and one human, and its frame."""
    world = Dynablaster.create(DynablasterSettings(max_humans=1), seed)
    human, _ = world.join("", Role.PLAYER)
    bots = [(seat, DynablasterBot(seat, seed + int(seat))) for seat in "234"]
    framing = Framing(names_seat=False)

    def tick(chance: float) -> None:
        actions = [(human, ACTIONS[read_command(_COMMANDS[int(chance * len(_COMMANDS))])])]
        for seat, bot in bots:
            for action in bot.decide(world.observe(seat)):
                actions.append((seat, action))
        for _, frame in world.step(actions):
            framing.frame(frame, "", human)
        world.standings()

    return tick


def nuggets(seed: int) -> Step:
    """One key among 26 players, and its datagrams."""
    world, dialect = Nuggets.create(NuggetsSettings(), seed), DIALECTS["original"]
    seats = [world.join("player", Role.PLAYER)[0] for _ in range(26)]

    def press(chance: float) -> None:
        request = dialect.read_request(_KEYS[int(chance * len(_KEYS))])
        assert isinstance(request, Key)
        assert not world.state.over
        for _, news in world.step([(seats[world.state.tick % 26], request.key)]):
            dialect.write_news(news)
        world.standings()

    return press


def arena(seed: int) -> Step:
    """A tick of four polled bots, with their requests and replies."""
    world, bodies = Arena.create(ArenaSettings(), seed, 4), RequestBodies()
    seats = [world.join("bot", Role.PLAYER)[0] for _ in range(4)]

    def tick(chance: float) -> None:
        actions, digits = [], int(chance * 10_000)
        for seat in seats:
            if board := world.view(seat):
                bodies.encode(board, seat)
                digits, digit = divmod(digits, 10)
                actions.append((seat, read_action(_REPLIES[digit])))
        world.step(actions)
        world.standings()

    return tick


GAMES = {game.__name__: game for game in (dynablaster, nuggets, arena)}


def cpu_us_a_step(games: list[Step], rounds: int) -> float:
    chance, began = random.Random(0).random, time.process_time()
    for _ in range(rounds):
        for step in games:
            step(chance())
    return (time.process_time() - began) * 1e6 / rounds / len(games)


def kib_a_game(start: Callable[[int], Step], count: int, rounds: int) -> float:
    """What is freed with the games, and so not the caches that they share."""
    tracemalloc.start()
    cpu_us_a_step(games := [start(seed) for seed in range(count)], rounds)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    games.clear()
    gc.collect()
    held -= tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / 1024 / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=120)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print("| Game | CPU, µs a step | KiB a game |\n|---|---|---|")
    for name, start in GAMES.items():
        cpu_us = statistics.median(
            cpu_us_a_step([start(run << 20 | n) for n in range(options.worlds)], options.rounds)
            for run in range(options.runs)
        )
        print(f"| {name} | {cpu_us:.1f} | {kib_a_game(start, 50, options.rounds):.1f} |")


if __name__ == "__main__":
    main()
