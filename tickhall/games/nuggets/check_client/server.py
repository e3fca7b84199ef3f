"""The server's end of one scene: a UDP port, and what a client's datagrams mean."""

import re
import socket
from contextlib import suppress
from typing import Any, NamedTuple

import trio

from tickhall.conformance.check import Check
from tickhall.games.nuggets.check_client import rules

_MOST_KEPT = 2000
_READS_AT_ONCE = 200
_WELL_FORMED = re.compile(r"PLAY +\S.*|SPECTATE *|KEY +\S *", re.IGNORECASE)
_ANY_KEY = re.compile(r"KEY (.)(\r?\n|\0)?", re.IGNORECASE | re.DOTALL)


class Message(NamedTuple):
    word: str  # In capitals. It is empty if the message is malformed.
    rest: str
    datagram: bytes


def read_message(datagram: bytes, has_comments: bool) -> Message:
    """Forgives what a server may: the end of a line or of a C string."""
    text = datagram.decode(errors="replace")
    if key := _ANY_KEY.fullmatch(text):  # Even Enter or #, which a server just declines.
        return Message("KEY", key[1], datagram)
    text = (text.partition("#")[0] if has_comments else text).rstrip("\r\n\0")
    word, _, rest = text.partition(" ")
    return Message(word.upper() if _WELL_FORMED.fullmatch(text) else "", rest.strip(), datagram)


class Server:
    def __init__(self, check: Check, sock: socket.socket, has_comments: bool) -> None:
        self._check, self._socket, self._has_comments = check, sock, has_comments
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 18)  # macOS allows less at first.
        self.port: int = sock.getsockname()[1]
        self._messages: list[Message] = []
        self._client: Any = None

    @property
    def messages(self) -> list[Message]:
        """All so far, with any that a client sent just as it exited."""
        self._receive_waiting()
        return self._messages

    @property
    def keys(self) -> list[str]:
        return [message.rest for message in self.messages if message.word == "KEY"]

    def send(self, *messages: str) -> None:
        for message in messages:
            self._check.sent(message)
            with suppress(OSError):  # To the client it is a lost datagram.
                self._socket.sendto(message.encode(), self._client)

    async def keep_receiving(self) -> None:
        while len(self.messages) < _MOST_KEPT:
            await trio.lowlevel.wait_readable(self._socket)

    def _receive_waiting(self) -> None:
        with suppress(OSError):
            for _ in range(min(_READS_AT_ONCE, _MOST_KEPT - len(self._messages))):
                self._receive(*self._socket.recvfrom(65_536))

    def _receive(self, datagram: bytes, address: Any) -> None:
        check = self._check
        check.received(datagram)
        message = read_message(datagram, self._has_comments)
        if self._messages:  # The first is judged as the opening.
            problem = "The client sent a malformed message."
            check.expect(rules.FORM, message.word, problem, expected="KEY k", got=datagram)
        if message.word == "KEY" and self._client is not None:
            check.expect(rules.ADDRESS, address == self._client, "A KEY came from another port.")
        elif message.word or self._client is None:
            self._client = address
        if message.word and len(datagram) > len("KEY k") and datagram.endswith((b"\n", b"\0")):
            check.note(rules.FORM, "It ends messages with a newline or NUL, which not all forgive.")
        self._messages.append(message)
