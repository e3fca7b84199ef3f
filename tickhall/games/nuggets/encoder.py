"""A Nuggets display as an array: the code of each character, by row and column."""

from typing import Any

import numpy as np

from tickhall.env.encoder import (
    BYTE,
    Array,
    Encoder,
    Message,
    Observations,
    Translator,
    as_bytes,
)
from worlds.contract.world import Seat
from worlds.nuggets.world import Nuggets

_DISPLAY = b"DISPLAY"


class NuggetsEncoder(Encoder[Nuggets]):
    actions = (None, *"hlkjyubnHLKJYUBN")
    high = 127

    def __init__(self, world: Nuggets) -> None:
        super().__init__(world)
        briefing = world.view(None)
        self._text = bytearray(briefing.display.text)
        with_newlines: Array = np.ndarray((briefing.rows, briefing.columns + 1), BYTE, self._text)
        self._array = with_newlines[:, :-1]

    def observe(self) -> Observations:
        seen = {}
        for agent, seat in self.seats:
            self._text[:] = self.world.view(seat).display.text
            seen[agent] = self._array.copy()
        return seen

    def parting_score(self, seat: Seat) -> int | None:
        """Its last move may have been onto gold."""
        departed = reversed(self.world.state.departed)
        return next((one.score for one in departed if one.id == seat), None)

    def translator(self) -> Translator:
        return _Translator(self.actions)


class _Translator(Translator):
    def read(self, message: Message) -> Array | None:
        if not (datagram := as_bytes(message)).startswith(_DISPLAY):
            return None
        rows = datagram[len(_DISPLAY) + 1 :].splitlines()
        if len({len(row) for row in rows}) != 1:
            raise ValueError("the rows of the DISPLAY are not all of one length")
        return np.ndarray((len(rows), len(rows[0])), BYTE, bytearray().join(rows))

    def _write(self, action: Any) -> str | None:
        return None if action is None else f"KEY {action}"
