"""What the runtime may ask of any game.

A world changes only through `join`, `leave`, `step` and `end`. The same state and the same calls
give the same state again, and all of that state is in `save()`. A world knows seats, never
addresses. Updates are immutable, so other tasks may keep them.
"""

import enum
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import msgspec
from msgspec import Struct

from worlds.contract.rng import Rng

Seat = str


class Role(enum.Enum):
    PLAYER = "player"
    BOT = "bot"
    SPECTATOR = "spectator"


class Standing(Struct, frozen=True):
    id: Seat
    name: str
    score: int


class Refused(Exception):
    """A join that the rules do not allow. The world is unchanged; the message says why."""


class State(Struct, kw_only=True):
    """Each game adds its own fields, and among them `settings`."""

    rng: Rng
    tick: int = 0
    over: bool = False


class _Saved(Struct):
    version: int
    state: msgspec.Raw


StateT = TypeVar("StateT", bound=State)
ActionT = TypeVar("ActionT")
UpdateT = TypeVar("UpdateT")
Updates = Sequence[tuple[Seat, UpdateT]]


class Bot(Protocol):
    """Plays one seat from what `World.observe` shows it, with a generator of its own."""

    def decide(self, observation: Any, /) -> Sequence[Any]: ...


class World(ABC, Generic[StateT, ActionT, UpdateT]):
    version: ClassVar[int]  # Raise it with any change that alters outcomes.
    state_type: type[StateT]
    action_type: ClassVar[type] = str  # What a stored action is read back as.

    def __init__(self, state: StateT) -> None:
        self.state = state

    @classmethod
    @abstractmethod
    def create(cls, settings: Any, seed: int, expected_players: int = 0) -> Self:
        """The first state. Raises `BadSetting` if no game can be played with these settings."""

    @property
    @abstractmethod
    def ready(self) -> bool:
        """Whether enough players are seated for play to start."""

    @property
    def busy(self) -> bool:
        """Whether a step has work to do even with no actions, having spread it over several."""
        return False

    @property
    def heavy(self) -> bool:
        """Whether a step takes milliseconds, so that other games need time between two."""
        return False

    @property
    def reseats(self) -> bool:
        """Whether a step may change `seats`."""
        return False

    @abstractmethod
    def join(self, name: str, role: Role) -> tuple[Seat, Updates[UpdateT]]:
        """Seats a newcomer, or raises `Refused`. The updates are for the others."""

    @abstractmethod
    def leave(self, seat: Seat) -> Updates[UpdateT]: ...

    @abstractmethod
    def step(self, actions: Sequence[tuple[Seat, ActionT]]) -> Updates[UpdateT]:
        """Plays one tick, and says what each seat is to be told."""

    def end(self) -> Updates[UpdateT]:
        """Stops the game where it stands."""
        self.state.over = True
        return ()

    @abstractmethod
    def view(self, seat: Seat | None) -> UpdateT | None:
        """All that a seat (None: an onlooker) sees now. It stands for any updates before it."""

    def observe(self, seat: Seat) -> object:
        """What the built-in bot in this seat decides from."""
        return self.view(seat)

    @abstractmethod
    def seats(self) -> Mapping[Seat, Role]: ...

    @abstractmethod
    def standings(self) -> list[Standing]: ...

    def save(self) -> bytes:
        return msgspec.json.encode({"version": self.version, "state": self.state})

    @classmethod
    def restore(cls, saved: bytes) -> Self:
        """Raises `ValueError` for anything but a saved state of these rules."""
        try:
            envelope = msgspec.json.decode(saved, type=_Saved)
            if envelope.version != cls.version:
                raise ValueError(f"saved under rules version {envelope.version}, not {cls.version}")
            return cls(msgspec.json.decode(envelope.state, type=cls.state_type))
        except msgspec.DecodeError as error:
            raise ValueError(f"not a saved game: {error}") from None

    def digest(self) -> str:
        return digest_of(self.save())


def digest_of(saved: bytes) -> str:
    return hashlib.blake2b(saved, digest_size=16).hexdigest()


AnyWorld = World[Any, Any, Any]
