"""Tickhall's whole server, but a Dynablaster tick does nothing and sends one 330-byte frame."""

from collections.abc import Sequence

from benchmarks.peers.frame import FRAME
from tickhall.cli import main
from worlds.contract.world import Updates
from worlds.dynablaster.bot import DynablasterBot
from worlds.dynablaster.view import Frame
from worlds.dynablaster.world import Dynablaster


def step(world: Dynablaster, _: Sequence[object]) -> Updates[Frame]:
    world.state.tick += 1
    return [("1", FRAME)]


Dynablaster.step = step  # type: ignore[assignment]
DynablasterBot.decide = lambda *_: ()  # type: ignore[method-assign]
main()
