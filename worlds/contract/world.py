"""What the runtime may ask of any game.

A world changes only through `join`, `leave`, `step` and `end`. The same state and the same calls
give the same state again, and all of that state is in `state`. A world knows seats, never
addresses. Nothing that it hands out may change afterwards, since other tasks keep it.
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


class Standing(Struct, frozen=True, gc=False):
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


_T = TypeVar("_T")
StateT = TypeVar("StateT", bound=State)
ActionT = TypeVar("ActionT")
UpdateT = TypeVar("UpdateT")
Updates = Sequence[tuple[Seat, UpdateT]]


class Bot(Protocol):
    """Plays one seat from its view. It is made from the seat, a seed and the game's settings."""

    def decide(self, observation: Any, /) -> Sequence[Any]: ...


class World(ABC, Generic[StateT, ActionT, UpdateT]):
    """One version of a game's rules.

    The stock wires send each seat its `view` after every change. A wire of the game's own may send
    smaller updates instead, which `join`, `leave`, `step` and `end` then return.
    """

    version: ClassVar[int]  # Raise it with any change that alters outcomes or the state's fields.
    state_type: type[StateT]
    action_type: ClassVar[Any] = str  # What a client's action, or a stored one, is read as.
    view_type: ClassVar[Any] = Any  # What `view` returns.
    shows_bots_its_state: ClassVar[bool] = False  # If so, they must think between two steps.

    def __init__(self, state: StateT) -> None:
        self.state = state

    @classmethod
    def create(cls, settings: Any, seed: int, expected_players: int = 0) -> Self:
        """The first state. Raises `BadSetting` if no game can be played with these settings."""
        fields = {"rng": Rng(seed), "settings": settings}
        return cls(cls.state_type(**fields))

    @property
    @abstractmethod
    def ready(self) -> bool:
        """Whether enough players are seated for play to start."""

    @property
    def is_full(self) -> bool:
        """Whether `join` would refuse a player now. Lists of games then offer no seat."""
        return False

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
    def join(self, name: str, role: Role) -> Seat | tuple[Seat, Updates[UpdateT]]:
        """Seats a newcomer, or raises `Refused`. Any updates are for the others."""

    @abstractmethod
    def leave(self, seat: Seat) -> Updates[UpdateT] | None: ...

    @abstractmethod
    def step(self, actions: Sequence[tuple[Seat, ActionT]]) -> Updates[UpdateT] | None:
        """Plays one tick and counts it in `state.tick`. It ignores actions that are not allowed."""

    def end(self) -> Updates[UpdateT] | None:
        """Stops the game where it stands."""
        self.state.over = True
        return ()

    def can_act(self, seat: Seat) -> bool:
        """Whether to ask this seat for an action now, and to wait for its answer."""
        return True

    @abstractmethod
    def view(self, seat: Seat | None) -> UpdateT | None:
        """All that a seat (None: an onlooker) sees now. It stands for any updates before it."""

    def replay_view(self) -> UpdateT | None:
        """What a replay shows. The game has ended by then, so it may give secrets away."""
        return self.view(None)

    def observe(self, seat: Seat) -> object:
        """What the built-in bot in this seat decides from."""
        return self.view(seat)

    @abstractmethod
    def seats(self) -> Mapping[Seat, Role]: ...

    @abstractmethod
    def standings(self) -> list[Standing]: ...

    def save(self) -> bytes:
        """It changes nothing."""
        return msgspec.json.encode({"version": self.version, "state": self.saved_state()})

    def saved_state(self) -> StateT:
        """For rules that keep part of their state in a quicker form while they play."""
        return self.state

    @classmethod
    def restore(cls, saved: bytes) -> Self:
        """Raises `ValueError` for anything but a saved state of these rules."""
        envelope = _decode(saved, _Saved)
        if envelope.version != cls.version:
            raise ValueError(f"saved under rules version {envelope.version}, not {cls.version}")
        return cls(_decode(envelope.state, cls.state_type))

    def digest(self) -> str:
        return digest_of(self.save())


def _decode(data: bytes | msgspec.Raw, kind: type[_T]) -> _T:
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.DecodeError as error:
        raise ValueError(f"not a saved game: {error}") from None


def version_of(saved: bytes) -> int:
    return _decode(saved, _Saved).version


def digest_of(saved: bytes) -> str:
    return hashlib.blake2b(saved, digest_size=16).hexdigest()


AnyWorld = World[Any, Any, Any]
