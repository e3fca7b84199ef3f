"""The hunt with parts of its plug-in left out or changed, as the stock load tests may meet it."""

from dataclasses import replace
from typing import Any

from msgspec import Struct, structs

import tickhall
from tests.plugins import hunt
from tests.support.plugins import HUNTS


class TurnView(Struct, frozen=True):
    moves: list[int]  # Empty unless it is one's turn.


class InTurns(hunt.Hunt):
    view_type = TurnView

    def can_act(self, seat):
        return seat == "AB"[self.state.tick % 2]

    def step(self, actions):
        if allowed := [one for one in actions if self.can_act(one[0])]:
            super().step(allowed[:1])
            self.state.over = self.state.tick == 6

    def view(self, seat):
        return TurnView([-1, 1] if self.can_act(seat) else [])


class FirstMove(hunt.Seeker):
    def decide(self, view):
        return [hunt.Walk(view.moves[0])]  # It raises if it is asked out of turn.


class Untyped(hunt.Hunt):
    view_type = Any


class Peeking(hunt.Hunt):
    def observe(self, seat):
        return self.state


class Revealing(hunt.Hunt):
    def replay_view(self):
        return self.view("A" if self.state.hunters else None)


class Sized(hunt.Hunt):
    @classmethod
    def create(cls, settings, seed, expected_players=0):
        players = max(settings.min_players, expected_players)
        return super().create(structs.replace(settings, min_players=players), seed)

    def join(self, name, role):
        if self.ready:
            raise tickhall.Refused("the hunt has begun")
        return super().join(name, role)


class Failing(hunt.Seeker):
    def decide(self, view):
        raise ZeroDivisionError("no idea")


_POLL = [tickhall.HttpPoll()]
_IN_TURNS = {"rules": [InTurns], "bots": {"builtin": FirstMove}, "draw": None}
polled = replace(hunt.on_clock, name="polled", wires=_POLL)
polled_replies = replace(hunt.on_replies, name="polled-replies", wires=_POLL)
polled_turns = replace(hunt.on_input, name="polled-turns", wires=_POLL, **_IN_TURNS)
wireless = replace(hunt.on_clock, name="wireless", wires=[])
wireless_turns = replace(hunt.on_input, name="wireless-turns", wires=[], **_IN_TURNS)
in_turns = replace(hunt.on_input, name="in-turns", **_IN_TURNS)
botless = replace(hunt.on_clock, name="botless", bots={})
untyped = replace(hunt.on_clock, name="untyped", rules=[Untyped])
peeking = replace(hunt.on_clock, name="peeking", rules=[Peeking], bots={"builtin": hunt.Sleeper})
failing = replace(hunt.on_clock, name="failing", bots={"builtin": Failing}, draw=None)
revealing = replace(hunt.on_clock, name="revealing", rules=[Revealing])
sized = replace(hunt.on_clock, name="sized", rules=[Sized])
bare = replace(hunt.on_clock, name="bare", bots={}, draw=None)
unreachable = replace(bare, name="unreachable", wires=[])

ENTRY_POINTS = HUNTS | {
    plugin.name: f"{__name__}:{name}"
    for name, plugin in dict(globals()).items()
    if isinstance(plugin, tickhall.GamePlugin)
}
