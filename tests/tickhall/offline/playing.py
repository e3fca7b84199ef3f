"""Plays a simulation's games in this process, with functions that a test holds."""

from dataclasses import dataclass
from pathlib import Path

from actors.runtime.kind import Entrant
from tickhall.offline import callers, functions
from tickhall.offline.game import offline_settings
from tickhall.offline.modules import BotModules
from tickhall.offline.plan import Job, Plan, Played
from tickhall.offline.report import make_report
from tickhall.offline.simulated_game import SimulatedGame
from tickhall.offline.tally import Tally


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


def report_of(games, order=None, own_bots=()):
    entrants = [Entrant(name, "m:f") for name in "abc"[: len(games[0])]]
    plan = Plan("game", {}, entrants, 100, len(games), 500)
    tally = Tally(plan, 2)
    for number in order or range(len(games)):
        scores = list(games[number])
        lost_by = max(scores) - scores[0]
        replay = b"kept" if lost_by > tally.keep_above else None
        tally.add(Played(number, scores, list(own_bots), "A", lost_by, False, [], [], replay))
    return make_report(plan, tally, Path("losses"), 1, None)
