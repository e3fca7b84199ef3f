"""A small game for the tests of plug-ins. Players walk a row of cells, each with a secret goal.

It uses only the public interface, and comes in one plug-in for each cadence.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

import tickhall

WIDTH = 8


class HuntSettings(tickhall.Settings, frozen=True, kw_only=True):
    tick_ms: Annotated[int, Meta(ge=10, description="The length of a tick.")] = 50
    bot_step_ms: int = 20
    pace: Literal["clock", "fast"] = "clock"
    min_players: int = 2
    goal_points: int = 1000
    broken: Literal["", "draw", "view"] = ""


class Hunter(Struct):
    name: str
    role: tickhall.Role
    goal: int
    x: int = 0
    score: int = 0


class HuntState(tickhall.State, kw_only=True):
    settings: HuntSettings
    hunters: dict[str, Hunter] = {}


class Walk(Struct, frozen=True, tag="walk"):
    by: Literal[-1, 1]


class Claim(Struct, frozen=True, tag="claim"):
    points: int


class HuntView(Struct, frozen=True):
    places: dict[str, int]
    goal: int | None  # One's own.
    broken: str


class Hunt(tickhall.World):
    version = 1
    state_type = HuntState
    action_type = Walk | Claim
    view_type = HuntView
    points_a_goal = 1

    @property
    def ready(self):
        return len(self.state.hunters) >= self.state.settings.min_players

    def join(self, name, role):
        seat = next((seat for seat in "ABC" if seat not in self.state.hunters), None)
        if seat is None:
            raise tickhall.Refused("the hunt is full")
        self.state.hunters[seat] = Hunter(name, role, self.state.rng.between(1, WIDTH - 1))
        return seat

    def leave(self, seat):
        del self.state.hunters[seat]

    def step(self, actions):
        state = self.state
        state.tick += 1
        for seat, action in actions:
            hunter = state.hunters[seat]
            if isinstance(action, Claim):
                hunter.score += action.points
                continue
            hunter.x = min(max(hunter.x + action.by, 0), WIDTH - 1)
            if hunter.x == hunter.goal:
                hunter.score += self.points_a_goal
                hunter.goal = (hunter.goal + state.rng.between(1, WIDTH - 1)) % WIDTH
        state.over = any(one.score == state.settings.goal_points for one in state.hunters.values())

    def view(self, seat):
        hunters, broken = self.state.hunters, self.state.settings.broken
        places = object() if broken == "view" else {seat: one.x for seat, one in hunters.items()}
        return HuntView(places, hunters[seat].goal if seat else None, broken)

    def seats(self):
        return {seat: one.role for seat, one in self.state.hunters.items()}

    def standings(self):
        hunters = self.state.hunters.items()
        return [tickhall.Standing(seat, one.name, one.score) for seat, one in hunters]


class Hunt2(Hunt):
    version = 2
    points_a_goal = 10


class Seeker:
    def __init__(self, seat, seed, settings):
        self._seat = seat

    def decide(self, view):
        return [Walk(1 if view.goal > view.places[self._seat] else -1)]


class Sleeper(Seeker):
    def decide(self, view):
        return []


def draw(view):
    if view.broken == "draw":
        raise ZeroDivisionError
    goal = [] if view.goal is None else [tickhall.Sprite(view.goal, 1, "$", "yellow")]
    return tickhall.Scene(
        rows=["#" * WIDTH, "." * WIDTH, "#" * WIDTH],
        tiles={"#": tickhall.Tile("brown"), ".": tickhall.Tile("green")},
        sprites=[*goal, *(tickhall.Sprite(x, 1, seat=seat) for seat, x in view.places.items())],
        labels=[tickhall.Label(0, 3, "The hunt <b>is on")],
        status="Watching" if view.goal is None else f"Your goal is cell {view.goal}",
        controls=[
            tickhall.Control("left", "Walk left", Walk(-1)),
            tickhall.Control("right", "Walk right", Walk(1)),
            tickhall.Control("c", "Claim five points", Claim(5)),
        ],
    )


def plugin_for(name, cadence, rules=(Hunt,)):
    return tickhall.GamePlugin(
        name=name,
        description="Walk to your secret goal.",
        rules=list(rules),
        cadence=cadence,
        wires=[tickhall.JsonSocket(), tickhall.HttpPoll()],
        bots={"builtin": Seeker, "builtin:asleep": Sleeper},
        draw=draw,
    )


on_clock = plugin_for("hunt", tickhall.OnClock)
on_input = plugin_for("hunt-turns", tickhall.OnInput)
on_replies = plugin_for("hunt-replies", tickhall.OnReplies)
upgraded = plugin_for("hunt", tickhall.OnClock, [Hunt, Hunt2])
without_version_1 = plugin_for("hunt", tickhall.OnClock, [Hunt2])
