import random

import outward

GAMES = {"arena": "arena", "dynablaster": "dynablaster", "nuggets": "nuggets"}
GAMES["outward"] = outward.plugin


def play(env, seed, steps):
    """Starts an episode and yields the result of each step, with random legal moves."""
    _, infos = env.reset(seed=seed)
    yield from play_on(env, infos, seed, steps)


def play_on(env, infos, seed, steps):
    chance = random.Random(seed)
    for _ in range(steps):
        if not env.agents:
            return
        result = env.step({agent: choose(env, agent, infos, chance) for agent in env.agents})
        infos = result[-1]
        yield result


def choose(env, agent, infos, chance):
    if "action_mask" in infos[agent]:
        return chance.choice(infos[agent]["action_mask"].nonzero()[0])
    count = env.action_space(agent).n
    return chance.randrange(chance.choice([5, count]))  # The first five stand or walk.


def world_of(env):
    return env._game.world


def observe(env):
    return env._encoder.observe()
