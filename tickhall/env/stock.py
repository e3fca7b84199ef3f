"""The encoder of a plug-in that has an `Encoding`, and its translator for the stock wires."""

import reprlib
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
from msgspec import Raw, Struct

from protocols.wires.actions import BadAction, read_action
from tickhall.env.encoder import Array, Encoder, Message, Observations, Translator, as_bytes
from worlds.contract.encoding import Encoding
from worlds.contract.world import AnyWorld, Seat

_encode = msgspec.json.Encoder().encode


def _as_action(listed: Any, world: AnyWorld) -> Any:
    """As a wire would read it, so that the rules get nothing here that they could not there."""
    try:
        return read_action(_encode(listed), type(world))
    except (BadAction, TypeError) as error:
        raise ValueError(f"encoding: `actions` has {listed!r}: {error}") from None


def _dtype_of(encoding: Encoding) -> np.dtype[Any]:
    try:
        dtype = np.dtype(encoding.dtype)
    except TypeError:
        raise ValueError(f"encoding: numpy has no `dtype` {encoding.dtype!r}") from None
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if encoding.low < limits.min or encoding.high > limits.max:
            bounds = f"{encoding.low} to {encoding.high}"
            raise ValueError(f'encoding: {dtype} cannot hold {bounds}, so set dtype="float32"')
    return dtype


def _as_array(observed: Any) -> Array:
    with suppress(ValueError):  # Its rows differ in length.
        if (array := np.asarray(observed)).size and array.dtype.kind in "biuf":
            return array
    expected = "numbers, in lists of equal length"
    raise ValueError(f"encoding: `observe` must give {expected}, not {reprlib.repr(observed)}")


class StockEncoder(Encoder[AnyWorld]):
    def __init__(self, world: AnyWorld, encoding: Encoding) -> None:
        super().__init__(world)
        self._encoding, listed = encoding, encoding.actions
        listed = listed(world.state.settings) if callable(listed) else listed
        self.actions = (None, *(_as_action(one, world) for one in listed))
        self._dtype = _dtype_of(encoding)
        self.low, self.high = encoding.low, encoding.high
        self.has_masks = encoding.allowed is not None
        # By their JSON, since an action need not be hashable.
        self._numbers = {_encode(action): number for number, action in enumerate(listed, 1)}
        self._views: dict[Seat, Any] = {}
        self._shape: tuple[int, ...] | None = None

    def observe(self) -> Observations:
        self._views = {seat: self.world.view(seat) for _, seat in self.seats}
        return {agent: self.array_of(self._views[seat]) for agent, seat in self.seats}

    def array_of(self, view: Any) -> Array:
        encoding = self._encoding
        array = _as_array(encoding.observe(view))
        for end in array.min(), array.max():  # Before the cast, which would wrap it round.
            if not encoding.low <= end <= encoding.high:
                bounds = f"from {encoding.low} to {encoding.high}"
                raise ValueError(f"encoding: `observe` gave {end}, which is not {bounds}")
        if self._shape is None:
            self._shape = array.shape
        elif array.shape != self._shape:
            raise ValueError(f"encoding: `observe` gave {self._shape}, and then {array.shape}")
        cast = array.astype(self._dtype)
        if array.dtype.kind == "f" != self._dtype.kind and (cast != array).any():
            fraction = array[cast != array][0]
            raise ValueError(f'encoding: `observe` gave {fraction}, so set dtype="float32"')
        return cast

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
