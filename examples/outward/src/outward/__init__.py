"""Outward, a card game for Tickhall."""

import tickhall

from .bot import Bot
from .drawing import draw
from .encoding import encoding
from .rules import Outward

plugin = tickhall.GamePlugin(
    name="outward",
    description="Lay your cards outward from the fives, and empty your hand first.",
    rules=[Outward],
    cadence=tickhall.OnInput,
    wires=[tickhall.JsonSocket(), tickhall.HttpPoll()],
    bots={"builtin": Bot},
    draw=draw,
    encoding=encoding,
)
