"""What an environment needs of a game: observations from its world, and from its wire."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from operator import index
from typing import Any, ClassVar, Generic, SupportsIndex, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from worlds.contract.world import AnyWorld, Seat

Array = NDArray[Any]
Agent = str
Seats = Sequence[tuple[Agent, Seat]]
Observations = dict[Agent, Array]
Message = bytes | str | Mapping[str, Any]  # As it came, or as decoded from JSON.
WorldT = TypeVar("WorldT", bound=AnyWorld)
BYTE = np.dtype("uint8")


class Translator(ABC):
    """Lets a policy play one seat on a server, with the arrays and numbers that it learned on."""

    action_mask: Array | None = None  # For the latest observation, in a game that has masks.

    def __init__(self, actions: Sequence[Any]) -> None:
        self._actions = actions

    @abstractmethod
    def read(self, message: Message) -> Array | None:
        """None if the message shows no board. Raises `ValueError` if it is not of this game."""

    def write(self, action: SupportsIndex) -> str | None:
        """The message that plays this action. None if there is nothing to send."""
        return self._write(self._actions[action_number(action, len(self._actions), "action")])

    @abstractmethod
    def _write(self, action: Any) -> str | None: ...


class Encoder(ABC, Generic[WorldT]):
    """One episode's. Its observations hold only what the seat's wire would send."""

    settings: ClassVar[Mapping[str, Any]] = {}  # Defaults that differ from the game's.
    ends_on_time: ClassVar[bool] = False  # If so, the game's end is a truncation.

    actions: Sequence[Any]  # By number. The first is None, which does nothing.
    low: float = 0
    high: float | Sequence[float]  # One for all, or one for each place along the last axis.
    has_masks = False

    def __init__(self, world: WorldT) -> None:
        self.world = world

    def seat(self, seats: Seats) -> None:
        """Says who is to be observed. It is called again whenever the rules put one of them out."""
        self.seats = seats

    @abstractmethod
    def observe(self) -> Observations:
        """Each is a new array. Ours write bytes, since one call on numpy costs as much as ten."""

    def mask(self, seat: Seat) -> Array:
        """Which actions are legal, as of the latest `observe`. Only if it `has_masks`."""
        raise NotImplementedError

    def parting_score(self, seat: Seat) -> int | None:
        """Of a seat that the rules have just emptied, if the standings no longer have it."""
        return None

    @abstractmethod
    def translator(self) -> Translator: ...


def places_in(shape: tuple[int, int, int]) -> list[list[int]]:
    """By plane and then by `Cell`, the byte that holds it, given rows, columns and planes."""
    rows, columns, planes = shape
    cells = range(rows * (stride := columns + 1))
    return [[(cell - cell // stride) * planes + plane for cell in cells] for plane in range(planes)]


def action_number(action: Any, count: int, whose: str) -> int:
    """Raises `ValueError` for anything but a whole number below `count`."""
    try:
        if 0 <= (number := index(action)) < count:
            return number
    except TypeError:
        pass
    raise ValueError(f"{whose}: expected a whole number from 0 to {count - 1}, not {action!r}")


def as_bytes(message: Message) -> bytes:
    if isinstance(message, str):
        return message.encode()
    return message if isinstance(message, bytes) else msgspec.json.encode(message)
