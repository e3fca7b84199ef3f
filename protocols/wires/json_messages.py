"""The messages of the stock WebSocket wire. No I/O."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Raw, Struct

from actors.storage.formats import GameState
from protocols.wires.actions import BadAction
from worlds.contract.scene import Scene
from worlds.contract.world import Role, Seat, Standing

_USAGE = 'send {"action": ACTION} or {"leave": true}'


class Command(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """From a client."""

    action: Raw = Raw()
    leave: bool = False


class Seated(Struct, tag="seat"):
    game: str
    seat: Seat


class Player(Standing, frozen=True, gc=False):
    built_in: bool


class Shown(Struct, tag="view", omit_defaults=True):
    tick: int
    state: GameState
    players: Sequence[Player]
    can_act: bool
    view: Any
    scene: Scene | None = None


class Complaint(Struct, tag="error"):
    """A message was refused. The socket stays open."""

    error: str


class Goodbye(Struct, tag="end"):
    """The last message."""

    reason: str
    text: str


ServerMessage = Seated | Shown | Complaint | Goodbye

encode = msgspec.json.Encoder().encode
_decode_command = msgspec.json.Decoder(Command).decode


def players_of(standings: Sequence[Standing], roles: Mapping[Seat, Role]) -> list[Player]:
    return [Player(one.id, one.name, one.score, roles.get(one.id) is Role.BOT) for one in standings]


def read_command(message: bytes) -> Command:
    try:
        command = _decode_command(message)
    except msgspec.ValidationError:
        raise BadAction(_USAGE) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise BadAction(f"the message is not JSON; {_USAGE}") from None
    if bool(command.action) == command.leave:
        raise BadAction(_USAGE)
    return command
