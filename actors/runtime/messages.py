"""What is sent to a world actor: players' inputs, and requests."""

from typing import Any

import trio
from msgspec import Struct

from actors.runtime.subscriber import Subscriber
from actors.runtime.updates import Reason, Summary
from actors.storage.formats import PollRecord
from worlds.contract.world import Bot, Role, Seat


class Input(Struct, frozen=True, gc=False):
    sender: Subscriber
    action: Any  # None: an answer that asks for nothing.
    tick: int | None = None  # If given, it counts only while this many ticks have been played.
    poll: PollRecord | None = None  # For the replay.


class Join(Struct, frozen=True):
    sender: Subscriber
    name: str
    role: Role
    binding: str  # For a built-in bot, its name in the plug-in.
    player: str = ""  # The id of a known one.


class TakeOver(Struct, frozen=True):
    sender: Subscriber
    previous: Subscriber | Seat


class Watch(Struct, frozen=True):
    sender: Subscriber


class Refresh(Struct, frozen=True):
    sender: Subscriber


class Leave(Struct, frozen=True):
    sender: Subscriber
    reason: Reason = Reason.LEFT


class Remove(Struct, frozen=True):
    seat: Seat
    occupant: str | None = None  # If given, nobody else is removed.
    reply: trio.MemorySendChannel[bool] | None = None  # Whether anyone was.


class Copy(Struct, frozen=True):
    """Asks for the world as it is saved. A game that ends first does not answer."""

    reply: trio.MemorySendChannel[bytes]


class Pause(Struct, frozen=True):
    paused: bool


class Hold(Struct, frozen=True):
    """A pause that is the node's doing, and is not stored."""

    held: bool


class SetNote(Struct, frozen=True):
    note: str


class Begin(Struct, frozen=True):
    """Starts a waiting room's countdown, if enough players are there."""


class ChooseBots(Struct, frozen=True):
    """For a waiting room."""

    name: str


class End(Struct, frozen=True):
    reason: Reason


class Decision(Struct, frozen=True):
    """Of a built-in bot that has thought in a thread."""

    bot: Bot
    actions: tuple[Any, ...]
    took_s: float
    error: Exception | None = None


class Settle(Struct, frozen=True):
    """Is answered once all that came before it is done, and is on its way to the store."""

    reply: trio.MemorySendChannel[Summary]


_FromClient = Join | TakeOver | Watch | Refresh | Leave
_ForRoom = Begin | ChooseBots
_ForOperator = Remove | Copy | Pause
Request = _FromClient | _ForRoom | _ForOperator | Hold | SetNote | End | Decision | Settle
Message = Request | Input | None  # None only wakes the actor.
