"""Tickhall's whole server, but a Dynablaster tick does nothing and sends one 330-byte frame."""

from collections.abc import Sequence

from tickhall.cli import main
from worlds.contract.world import Updates
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.view import Frame, Point, Square, Thing
from worlds.dynablaster.world import Dynablaster

_PLAYER = Thing("AIPlayer", "LIVE", None, "2", 1, 0)
FRAME = Frame([Square(Point(x, 0), [_PLAYER]) for x in range(3)], whole=False)


def step(world: Dynablaster, _: Sequence[object]) -> Updates[Frame]:
    world.state.tick += 1
    return [("1", FRAME)]


Dynablaster.step = step  # type: ignore[assignment]
DynablasterBot.decide = lambda *_: ()  # type: ignore[method-assign]
main()
