"""What a step of `tickhall.parallel_env` costs, beside the bare rules.

Both sides play the same games, with the same seats and the same moves, which are recorded first, so
no bot thinks on either. Each side lays out its own games. The *bare rules* are `create`, `join`
and `step` on the world, and nothing else: nobody is shown anything, and no score is read. *With
views* adds each seat's `view` after every step, which is the least that a player could act on.
"""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import count, product
from typing import Any, NamedTuple

import tickhall
from benchmarks.meter import Cost
from tickhall.env.environment import Environment
from tickhall.offline.game import OfflineGame
from worlds.contract.world import Role

GAMES = ("arena", "dynablaster", "nuggets")
MOVES = ("random", "skilled")
AGENTS = (2, 4)
RATIO, RATIO_WITH_VIEWS = "beside_bare_rules", "beside_rules_with_views"
_FIGURES = ("steps_a_second", "bare_steps_a_second", RATIO, RATIO_WITH_VIEWS)
_STEPS, _ROUNDS = 2000, 7


class _Episode(NamedTuple):
    seed: int
    numbers: list[dict[str, int]]  # For each step, as the environment takes them.
    ticks: list[list[list[tuple[str, Any]]]]  # For each step, the actions of each of its ticks.
    digest: str


def _record(env: Environment, seed: int, moves: str) -> _Episode:
    """A skilled move is the first that the built-in bot would make."""
    plugin, actions, chance = env._plugin, env._encoder.actions, random.Random(seed)
    game, numbers, ticks = OfflineGame(plugin, env._settings, seed, env._entrants), [], []
    seats = dict(zip(env.possible_agents, game.seats, strict=True))
    bots = {seat: plugin.bots["builtin"](seat, seed, env._settings) for seat in game.seats}

    def choose(seat: str) -> int:
        if moves == "random":
            return chance.randrange(len(actions))
        first = next(iter(bots[seat].decide(game.world.observe(seat))), None)
        return actions.index(first) if first in actions else 0

    while not game.over and len(numbers) < _STEPS:
        numbers.append(chosen := {agent: choose(seat) for agent, seat in seats.items()})
        played = [(seats[agent], actions[number]) for agent, number in chosen.items() if number]
        ticks.append([[one] for one in played] if game.ticks_on_input else [played])
        game.step(played)
    return _Episode(seed, numbers, ticks, game.world.digest())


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


def measure(kind: str, agents: int, moves: str) -> dict[str, float]:
    """The sides take turns. Each round has new games, so no cache has met them before."""
    env, seeds, rounds = tickhall.parallel_env(kind, agents=agents), count(), []
    sides: list[Callable[[_Episode], Any]] = [
        partial(_play_environment, env),
        partial(_play_rules, env, False),
        partial(_play_rules, env, True),
    ]
    for _ in range(_ROUNDS):
        episodes: list[_Episode] = []
        while (steps := sum(len(one.numbers) for one in episodes)) < _STEPS:
            episodes.append(_record(env, next(seeds), moves))
        spent = [0.0] * len(sides)
        for episode, (index, play) in product(episodes, enumerate(sides)):
            began = time.process_time()
            world = play(episode)
            spent[index] += time.process_time() - began
            if world.digest() != episode.digest:
                raise RuntimeError("the two sides did not play the same game")
        ours, bare, with_views = spent
        rounds.append((steps / ours, steps / bare, ours / bare, ours / with_views))
    return dict(zip(_FIGURES, map(statistics.median, zip(*rounds, strict=True)), strict=True))


async def _case(kind: str, agents: int, moves: str) -> Cost:
    return Cost(0, 0, details=measure(kind, agents, moves))


ENVIRONMENTS = {
    f"{kind} environment, {agents} agents, {moves} moves": partial(_case, kind, agents, moves)
    for kind, agents, moves in product(GAMES, AGENTS, MOVES)
}
