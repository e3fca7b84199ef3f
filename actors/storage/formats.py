"""What is stored of a game, in MessagePack. Released stores and replays hold exactly these shapes.

A game's history is a row of *parts*, each the entries of about half a second, numbered by their
*position*. Consecutive parts are folded into a chunk, which ends with the hash of the state.
"""

import enum
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw, Struct, field

from actors.storage.access import PUBLIC, Access
from worlds.contract.world import AnyWorld, Role, Seat, Standing

ActionT = TypeVar("ActionT")
# Of all that a store holds. Raise it with a change to these shapes or to a store's layout that an
# older release would misread: a node takes over no game once a newer format has been seen.
VERSION = 1
KEYED = "key "  # Starts the binding of a WebSocket with a key. One without has an empty binding.


class Step(Struct, Generic[ActionT], array_like=True, tag=0, gc=False):
    actions: list[tuple[Seat, ActionT]]


class Join(Struct, array_like=True, tag=1):
    name: str
    role: Role


class Leave(Struct, array_like=True, tag=2):
    seat: Seat


class End(Struct, array_like=True, tag=3):
    pass


class PollRecord(Struct, frozen=True, array_like=True, tag=4, gc=False, omit_defaults=True):
    """How a seat answered a question. It is for people, and changes nothing."""

    tick: int  # Ticks played when it was asked.
    seat: Seat
    outcome: str
    ms: int
    start: bytes
    detail: str = ""  # Why it did not count.


Input = Step[Any] | Join | Leave | End
Entry = Input | PollRecord


class Fault(Struct):
    """What made a game fail."""

    error: str
    part: Raw  # The input that raised, or no entry if it was not the rules that did.


class Chunk(Struct, omit_defaults=True):
    position: int
    parts: list[Raw]
    digest: str  # Empty if a failed game's last state could not be saved.
    start: bytes | None = None  # The state before it: in the first chunk, and after a gap.
    fault: Fault | None = None


class Room(Struct, frozen=True, omit_defaults=True):
    """The terms of a game's waiting room. They hold until the game has `started`."""

    expected: int = 0  # The countdown begins when so many people are seated. 0: when one asks.
    wait_s: float = 3600  # Then the game ends unplayed,
    starts_anyway: bool = False  # or begins with those who have come. They have no say in it.
    countdown_s: float = 3
    bots: str = "builtin"  # Which built-in bot plays the seats that name none.
    counts_down: bool = False
    fill_to: int = 0  # Bots make up this many players, even if the rules need fewer.


class Identity(Struct, frozen=True):
    """A known player."""

    id: str
    name: str


class Holder(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A known player's time in one seat."""

    player: str
    seat: Seat
    score: int = 0  # Set when they leave, or the game ends.
    joined_tick: int = 0
    left_tick: int | None = None
    quit: bool = False  # Whether they left or were removed, and were not put out by the rules.


class Record(Struct, frozen=True, omit_defaults=True):
    """What recovery needs beside the world. It is in no replay, and is deleted at the end."""

    seed: int
    label: str = ""
    started: bool = False
    paused: bool = False
    note: str = field(default="", name="wire")  # A wire's own, such as its port.
    bindings: Mapping[Seat, str] = {}  # Each seat's address, URL or hashed key.
    bots: Mapping[Seat, str] = {}  # Which built-in bot plays a seat, where it is not the usual one.
    room: Room | None = None
    access: Access = PUBLIC
    holders: tuple[Holder, ...] = ()
    custom: bool = False  # Whether it has settings or a seed of its own.
    occupants: Mapping[Seat, str] = {}  # A random name for each join. It is no secret.
    reseated: bool = False  # As in `Report`.


class GameState(enum.StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    FINISHED = "finished"
    FAILED = "failed"


class Report(Struct, frozen=True, omit_defaults=True):
    """A game at one moment. That of an ended game is its result."""

    id: str
    kind: str
    state: GameState
    tick: int
    players: list[Standing]
    seed: int | None = None  # Only once the game has ended: it foretells the game.
    udp_port: int | None = None
    websocket_path: str | None = None
    room: Room | None = None  # In the result of a game that had one: the room for a rematch.
    access: Access = PUBLIC
    holders: tuple[Holder, ...] = ()  # Only in a result, and never in its replay.
    custom: bool = False  # As in `Record`, for a result with holders.
    dialect: str | None = None  # Of its wire, if that is not the usual one.
    is_full: bool = False
    # Only in the result of a game whose seats need an invitation, and never in its replay:
    cut_short: bool = False  # It was ended before its rules ended it.
    reseated: bool = False  # Someone left it, or joined it after its first tick.


encode = msgspec.msgpack.Encoder().encode
_read_standings = msgspec.msgpack.Decoder(tuple[Standing, ...]).decode


def checked_standings(world: AnyWorld) -> tuple[Standing, ...]:
    """Raises if they could not be stored, as for a score of 2**64."""
    stored = _read_standings(encode(standings := tuple(world.standings())))
    return standings if standings == stored else stored  # The same objects are quick to compare.


@cache
def _part_decoder(action_type: Any) -> msgspec.msgpack.Decoder[list[Entry]]:
    step = Step[action_type]
    return msgspec.msgpack.Decoder(list[step | Join | Leave | End | PollRecord])


def read_parts(rules: type[AnyWorld], parts: Iterable[bytes | bytearray | Raw]) -> Iterator[Entry]:
    decode = _part_decoder(rules.action_type).decode
    for part in parts:
        yield from decode(part)


def apply(world: AnyWorld, entry: Entry) -> None:
    if isinstance(entry, Step):
        world.step(entry.actions)
    elif isinstance(entry, Join):
        world.join(entry.name, entry.role)
    elif isinstance(entry, Leave):
        world.leave(entry.seat)
    elif isinstance(entry, End):
        world.end()
