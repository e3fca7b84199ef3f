"""What a step of `tickhall.parallel_env` costs, beside the bare rules.

Both sides play the same games, with the same seats and the same moves, which are recorded first, so
no bot thinks on either. Each side lays out its own games. The *bare rules* are `create`, `join`
and `step` on the world, and nothing else: nobody is shown anything, and no score is read. *With
views* adds each seat's `view` after every step, which is the least that a player could act on.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import tickhall
from actors.runtime.cadence import OnInput
from benchmarks.meter import Cost
from tickhall.config.plugins import find_plugin
from tickhall.env.environment import Environment
from worlds.contract.world import Role

GAMES = ("arena", "dynablaster", "nuggets")
MOVES = ("random", "skilled")
AGENTS = 4
_STEPS, _ROUNDS = 2000, 5


class _Episode(NamedTuple):
    seed: int
    numbers: list[dict[str, int]]  # For each step, as the environment takes them.
    ticks: list[list[list[tuple[str, Any]]]]  # For each step, the actions of each of its ticks.
    digest: str


def _record(kind: str, env: Environment, seed: int, moves: str) -> _Episode:
    """A skilled move is the first that the built-in bot would make."""
    plugin, chance, numbers, ticks = find_plugin(kind), random.Random(seed), [], []
    env.reset(seed=seed)
    world, actions = env._game.world, env._encoder.actions
    seats = dict(zip(env.agents, env._game.seats, strict=True))
    bots = {one: plugin.bots["builtin"](one, seed, world.state.settings) for one in seats.values()}

    def choose(seat: str) -> int:
        if moves == "random":
            return chance.randrange(len(actions))
        first = next(iter(bots[seat].decide(world.observe(seat))), None)
        return actions.index(first) if first in actions else 0

    while env.agents and len(numbers) < _STEPS:
        numbers.append(chosen := {agent: choose(seat) for agent, seat in seats.items()})
        played = [(seats[agent], actions[number]) for agent, number in chosen.items() if number]
        ticks.append([[one] for one in played] if plugin.cadence is OnInput else [played])
        env.step(chosen)
    return _Episode(seed, numbers, ticks, world.digest())


def _play_environment(env: Environment, episode: _Episode) -> Any:
    env.reset(seed=episode.seed)
    for numbers in episode.numbers:
        env.step(numbers)
    return env._game.world


def _play_rules(env: Environment, shows_views: bool, episode: _Episode) -> Any:
    names = env.possible_agents
    world = type(env._game.world).create(env._settings, episode.seed, len(names))
    seats = [world.join(name, Role.PLAYER)[0] for name in names]
    for ticks in episode.ticks:
        for actions in ticks:
            if not world.state.over:
                world.step(actions)
        if shows_views:
            for seat in seats:
                world.view(seat)
    return world


def measure(kind: str, moves: str, agents: int = AGENTS) -> dict[str, float]:
    """The sides take turns, and each figure is the median of the rounds'."""
    env, episodes, steps = tickhall.parallel_env(kind, agents=agents), [], 0
    while steps < _STEPS:
        episodes.append(_record(kind, env, len(episodes), moves))
        steps += len(episodes[-1].numbers)
    sides: list[Callable[[_Episode], Any]] = [
        partial(_play_environment, env),
        partial(_play_rules, env, False),
        partial(_play_rules, env, True),
    ]
    rounds = []
    for _ in range(_ROUNDS):
        spent = [0.0] * len(sides)
        for episode, (index, play) in product(episodes, enumerate(sides)):
            began = time.process_time()
            world = play(episode)
            spent[index] += time.process_time() - began
            if world.digest() != episode.digest:
                raise RuntimeError("the two sides did not play the same game")
        rounds.append(spent)
    return {
        "steps_a_second": statistics.median(steps / ours for ours, _, _ in rounds),
        "bare_steps_a_second": statistics.median(steps / bare for _, bare, _ in rounds),
        "beside_bare_rules": statistics.median(ours / bare for ours, bare, _ in rounds),
        "beside_rules_with_views": statistics.median(ours / views for ours, _, views in rounds),
    }


async def environment(kind: str, moves: str) -> Cost:
    return Cost(0, 0, details=measure(kind, moves))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, nargs="+", default=[2, AGENTS], choices=[2, 3, 4])
    options = parser.parse_args()
    print("| Game | Agents | Moves | Steps a second | Bare rules' | Cost beside | With views |")
    print("|---" * 7 + "|")
    for kind, agents, moves in product(GAMES, options.agents, MOVES):
        ours, bare, ratio, with_views = measure(kind, moves, agents).values()
        figures = f"{ours:,.0f} | {bare:,.0f} | {ratio:.2f} | {with_views:.2f}"
        print(f"| {kind} | {agents} | {moves} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
