"""Plays a simulation's games in this process, with functions that a test holds."""

from dataclasses import dataclass

from actors.runtime.kind import Entrant
from tickhall.offline import callers, functions
from tickhall.offline.game import offline_settings
from tickhall.offline.modules import BotModules
from tickhall.offline.plan import Job, Plan
from tickhall.offline.simulated_game import SimulatedGame


class NoDeadline:
    def call(self, entrant, turn, allowed_s, code):
        return code()


@dataclass
class Finished:
    world: object
    played: object


def play(plugin, bots, seed=7, max_turns=None, **changes):
    """Each bot is a built-in one's name, or a function. They are named `bot 0` and so on."""
    urls = [one if isinstance(one, str) else "json:dumps" for one in bots]
    entrants = [Entrant(f"bot {index}", url) for index, url in enumerate(urls)]
    plan = Plan(plugin.name, changes, entrants, seed, 1, 60_000, max_turns)
    own, shared = {}, (NoDeadline(), BotModules())
    for index, bot in enumerate(bots):
        if callable(bot):
            own[index] = caller = callers.FunctionCaller(urls[index], index, 60_000, *shared)
            caller._ask = functions._adapt(bot)
    game = SimulatedGame(plan, plugin, offline_settings(plugin, changes), own, Job(0, -1, []))
    played = game.play()
    return Finished(game.game.world, played)
