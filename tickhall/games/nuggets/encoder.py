"""A Nuggets display as an array: the code of each character, by row and column."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tickhall.env.encoder import BYTE, Array, Encoder, Message, Translator, as_bytes
from worlds.contract.world import Seat
from worlds.nuggets.world import Nuggets

_DISPLAY = b"DISPLAY"


class NuggetsEncoder(Encoder[Nuggets]):
    actions = (None, *"hlkjyubnHLKJYUBN")
    high = 127

    def __init__(self, world: Nuggets) -> None:
        super().__init__(world)
        briefing = world.view(None)
        self._shape = briefing.rows, briefing.columns
        self._strides = len(briefing.display.text), briefing.columns + 1, 1  # Past each newline.

    def observe(self, seats: Sequence[Seat]) -> Iterable[Array]:
        text = self.world.displays_of(seats)
        return np.ndarray((len(seats), *self._shape), BYTE, text, 0, self._strides)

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
