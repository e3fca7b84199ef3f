"""A game that shows whatever scenes it is given, one a tick. An action is the points to add."""

import enum
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

import tickhall
from protocols.console.artwork import Artwork
from tickhall.plugin import Extras


class Mood(enum.Enum):
    CALM = "calm"
    WILD = "wild"


# Named as one of the API's own schemas is, so that this game's get a prefix.
class Player(tickhall.Settings, frozen=True, kw_only=True):
    scenes: list[dict[str, Any]] = []
    gravity: Annotated[float, Meta(gt=0, le=10)] = 1.5
    decks: Literal[1, 2] = 1
    mood: Mood = Mood.CALM
    limit: int | None = None


class SlidesState(tickhall.State, kw_only=True):
    settings: Player
    names: dict[str, str] = {}
    score: int = 0


class Slides(tickhall.World):
    version = 1
    state_type = SlidesState
    action_type = int
    view_type = dict[str, Any]

    @property
    def ready(self):
        return bool(self.state.names)

    @property
    def is_full(self):
        return len(self.state.names) == self.state.settings.limit

    def join(self, name, role):
        if self.is_full:
            raise tickhall.Refused("the game is full")
        self.state.names[seat := f"player{len(self.state.names) + 1}"] = name
        return seat

    def leave(self, seat):
        del self.state.names[seat]

    def step(self, actions):
        self.state.tick += 1
        self.state.score += sum(points for _, points in actions)

    def view(self, seat):
        scenes = self.state.settings.scenes or [{}]
        return scenes[self.state.tick % len(scenes)]

    def seats(self):
        return dict.fromkeys(self.state.names, tickhall.Role.PLAYER)

    def standings(self):
        names = self.state.names.items()
        return [tickhall.Standing(seat, name, self.state.score) for seat, name in names]


class BrokenArtwork(Artwork):
    scripts = Path(__file__).with_name("broken_artwork")


def plugin_for(name, **parts):
    return tickhall.GamePlugin(
        name=name,
        description="See <b>what</b> you are shown.",
        rules=[Slides],
        cadence=tickhall.OnInput,
        draw=lambda view: tickhall.Scene(**view),
        **parts,
    )


plugin = plugin_for("slides", wires=[tickhall.JsonSocket()])
unwired = plugin_for("unwired", extras=Extras(artwork=BrokenArtwork))
