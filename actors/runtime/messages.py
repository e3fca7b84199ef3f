"""What is sent to a world actor, and what it sends besides its world's own updates."""

import enum
from typing import TYPE_CHECKING, Any

import trio
from msgspec import Struct

from worlds.contract.world import Role, Seat

if TYPE_CHECKING:
    from actors.runtime.link import Link


class Reason(enum.Enum):
    """Why a link ended. The values are shown to clients."""

    REFUSED = "refused"
    LEFT = "you left the game"
    REMOVED = "the operator removed you from the game"
    UNSEATED = "you are out of the game"
    REPLACED = "another connection took your seat"
    FINISHED = "the game has ended"
    FAILED = "the game ended with an error on the server"
    SHUTDOWN = "the server is shutting down"


class Dismissal(Struct, frozen=True):
    """The last message that a link gets."""

    reason: Reason
    text: str


class Question(Struct, frozen=True):
    """Asks a seat for its action in the coming tick."""

    view: Any
    tick: int
    deadline: float


class Act(Struct):
    link: "Link"
    action: Any


class Join(Struct):
    link: "Link"
    name: str
    role: Role
    binding: str


class TakeOver(Struct):
    link: "Link"
    previous: "Link | Seat"


class Watch(Struct):
    link: "Link"


class Refresh(Struct):
    link: "Link"


class Leave(Struct):
    link: "Link"


class Remove(Struct):
    seat: Seat


class Pause(Struct):
    paused: bool


class Hold(Struct):
    """A pause that is the node's doing, and is not stored."""

    held: bool


class End(Struct):
    reason: Reason


class Settle(Struct):
    done: trio.Event


Request = Join | TakeOver | Watch | Refresh | Leave | Remove | Pause | Hold | End | Settle
Message = Act | Request
