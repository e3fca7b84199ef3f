"""The encoder of a plug-in that has an `Encoding`, and its translator for the stock wires."""

from typing import Any

import msgspec
import numpy as np
from msgspec import Raw, Struct

from tickhall.env.encoder import Array, Encoder, Message, Observations, Translator, as_bytes
from worlds.contract.encoding import Encoding
from worlds.contract.world import AnyWorld, Seat

_encode = msgspec.json.Encoder().encode


class StockEncoder(Encoder[AnyWorld]):
    def __init__(self, world: AnyWorld, encoding: Encoding) -> None:
        super().__init__(world)
        self._encoding, listed = encoding, encoding.actions
        self.actions = (None, *(listed(world.state.settings) if callable(listed) else listed))
        self.low, self.high = encoding.low, encoding.high
        self.has_masks = encoding.allowed is not None
        # By their JSON, since an action need not be hashable.
        self._numbers = {_encode(action): number for number, action in enumerate(self.actions)}
        self._views: dict[Seat, Any] = {}
        self._shape: tuple[int, ...] | None = None

    def observe(self) -> Observations:
        self._views = {seat: self.world.view(seat) for _, seat in self.seats}
        return {agent: self.array_of(self._views[seat]) for agent, seat in self.seats}

    def array_of(self, view: Any) -> Array:
        encoding = self._encoding
        array = np.asarray(encoding.observe(view))
        for end in array.min(), array.max():  # Before the cast, which would wrap it round.
            if not encoding.low <= end <= encoding.high:
                bounds = f"from {encoding.low} to {encoding.high}"
                raise ValueError(f"encoding: `observe` gave {end}, which is not {bounds}")
        if self._shape is None:
            self._shape = array.shape
        elif array.shape != self._shape:
            raise ValueError(f"encoding: `observe` gave {self._shape}, and then {array.shape}")
        return array.astype(encoding.dtype)

    def mask(self, seat: Seat) -> Array:
        return self.mask_of(self._views[seat], self.world.can_act(seat))

    def mask_of(self, view: Any, can_act: bool) -> Array:
        """Doing nothing is legal only when nothing else is, or a policy could stall the game."""
        assert self._encoding.allowed is not None
        mask, is_empty = np.zeros(len(self.actions), np.int8), True
        for action in self._encoding.allowed(view) if can_act else ():
            if (number := self._numbers.get(_encode(action))) is None:
                raise ValueError(f"encoding: `allowed` gave {action!r}, which `actions` lacks")
            mask[number], is_empty = 1, False
        if is_empty:
            mask[0] = 1
        return mask

    def translator(self) -> Translator:
        return _Translator(self)


class _Message(Struct):
    type: str | None = None  # Only a socket's have one.
    view: Raw = Raw()
    can_act: bool = True


class _Translator(Translator):
    def __init__(self, encoder: StockEncoder) -> None:
        super().__init__(encoder.actions)
        self._encoder, self._is_polled = encoder, True

    def read(self, message: Message) -> Array | None:
        encoder, sent = self._encoder, msgspec.json.decode(as_bytes(message), type=_Message)
        self._is_polled = sent.type is None
        if sent.type not in (None, "view"):
            return None
        if not sent.view:
            raise ValueError("the message has no `view`")
        view = msgspec.json.decode(sent.view, type=encoder.world.view_type)
        if encoder.has_masks:
            self.action_mask = encoder.mask_of(view, sent.can_act)
        return encoder.array_of(view)

    def _write(self, action: Any) -> str | None:
        if self._is_polled:
            return _encode(action).decode()
        return None if action is None else _encode({"action": action}).decode()
