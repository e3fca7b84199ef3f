"""Dynablaster's commands and frames. No I/O."""

import msgspec
from msgspec import Struct

from worlds.dynablaster.state import Action
from worlds.dynablaster.view import Frame, Square

ACTIONS = {f"ACT_{action.name}": action for action in Action}
COMMANDS = ("START", "QUIT", "GETMAP", *ACTIONS)


class BadCommand(Exception):
    """The message is for the client."""


class _Command(Struct):
    command: str


class Envelope(Struct, omit_defaults=True, rename="camel", gc=False):
    objects: list[Square]
    error: str | None = None
    game_id: str | None = None
    player_id: str | None = None
    message: str | None = None


_decode_command = msgspec.json.Decoder(_Command).decode
_encode = msgspec.json.Encoder().encode
_USUAL_SPELLINGS: dict[str | bytes, str] = {
    f'{{"command":{gap}"{command}"}}'.encode(): command for command in COMMANDS for gap in ("", " ")
}


def read_command(message: str | bytes) -> str:
    if command := _USUAL_SPELLINGS.get(message):
        return command
    try:
        command = _decode_command(message).command
    except msgspec.ValidationError:
        raise BadCommand('send an object with a "command", such as {"command": "START"}') from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise BadCommand("the message is not JSON") from None
    if command not in COMMANDS:
        raise BadCommand(f"unknown command {command[:40]!r}; choose from {', '.join(COMMANDS)}")
    return command


def write_command(command: str) -> str:
    return _encode(_Command(command)).decode()


class Framing:
    """The spec's frames. With `names_seat`, whole maps also say whose they are."""

    def __init__(self, *, names_seat: bool) -> None:
        self._names_seat = names_seat

    def frame(self, frame: Frame, game_id: str, seat: str) -> bytes:
        if frame.whole and self._names_seat:
            return _encode(Envelope(frame.squares, None, game_id, seat))
        return _encode(Envelope(frame.squares))

    def error(self, why: str, game_id: str, seat: str) -> bytes:
        return _encode(Envelope([], why))


class BrowserFraming(Framing):
    """For the original browser client, which reads the frame from a string inside it."""

    def frame(self, frame: Frame, game_id: str, seat: str) -> bytes:
        message = _encode(Envelope(frame.squares)).decode()
        return _encode(Envelope(frame.squares, None, game_id, seat, message))

    def error(self, why: str, game_id: str, seat: str) -> bytes:
        return _encode(Envelope([], why, game_id, seat, ""))
