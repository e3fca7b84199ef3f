"""The datagrams of Nuggets, in both dialects. No I/O."""

import re
from abc import ABC, abstractmethod

from msgspec import Struct

from worlds.nuggets.news import Briefing, Display, Gold, News, Summary
from worlds.nuggets.world import MOVE_KEYS

QUIT_KEY = "Q"
STILL_PLAYING = "quit playing before you spectate"
_LONGEST_NAME = 50
_LONGEST_REASON = 72  # So that a refusal stays under 80 bytes.
_LONGEST_DATAGRAM = 65_507


class BadMessage(Exception):
    """The message is for the client, and short: a stranger must not get more than it sent for."""


class Play(Struct, frozen=True):
    name: str


class Spectate(Struct, frozen=True):
    pass


class Key(Struct, frozen=True):
    key: str


Request = Play | Spectate | Key
_KEYS = {key.encode(): Key(key) for key in (*MOVE_KEYS, QUIT_KEY)}
_PLAIN_KEYS = {b"KEY " + key: request for key, request in _KEYS.items()}


def read_name(given: bytes) -> str:
    return _printable(given[:_LONGEST_NAME]).decode()


class Dialect(ABC):
    _has_comments: bool
    display_head: bytes
    _refusal: bytes

    def read_request(self, datagram: bytes) -> Request:
        if request := _PLAIN_KEYS.get(datagram):
            return request
        if self._has_comments:
            datagram = datagram.partition(b"#")[0]
        # C clients may send the end of their string too.
        word, _, rest = datagram.rstrip(b"\r\n\0").partition(b" ")
        rest = rest.strip(b" ")
        match word.upper():
            case b"PLAY":
                if not rest:
                    raise BadMessage("PLAY needs a name")
                return Play(read_name(rest))
            case b"SPECTATE":
                return Spectate()
            case b"KEY":
                if rest not in _KEYS:
                    raise BadMessage("unknown key")
                return _KEYS[rest]
        raise BadMessage("unknown message; use PLAY, SPECTATE or KEY")

    def write_news(self, news: News) -> list[bytes]:
        if isinstance(news, Display):
            return [self.display_head + news.text]
        if isinstance(news, Gold):
            return [b"GOLD %d %d %d" % (news.collected, news.purse, news.remaining)]
        if isinstance(news, Briefing):
            greeting = [f"OK {news.letter}".encode()] if news.letter else []
            grid = b"GRID %d %d" % (news.rows, news.columns)
            return [*greeting, grid, *self.write_news(news.gold), *self.write_news(news.display)]
        return self._write_ending(news)

    def write_refusal(self, why: str) -> bytes:
        """Never without a reason: a bare NO makes clients exit."""
        return self._refusal + _reason(why or "not understood")

    @abstractmethod
    def write_full(self) -> list[bytes]: ...

    @abstractmethod
    def write_quit(self, why: str) -> bytes: ...

    @abstractmethod
    def _write_ending(self, summary: Summary) -> list[bytes]: ...


class _Original(Dialect):
    _has_comments, display_head, _refusal = True, b"DISPLAY ", b"NO "

    def write_full(self) -> list[bytes]:
        return [b"NO"]

    def write_quit(self, why: str) -> bytes:
        return b"QUIT"

    def _write_ending(self, summary: Summary) -> list[bytes]:
        return [_write_summary(b"GAMEOVER\n", summary)]


class _Cs50(Dialect):
    """Says some things twice: clients of 2019 know the first form, and later ones the second."""

    _has_comments, display_head, _refusal = False, b"DISPLAY\n", b"ERROR "

    def write_full(self) -> list[bytes]:
        return [b"NO", self.write_quit("the game is full")]

    def write_quit(self, why: str) -> bytes:
        return b"QUIT " + _reason(why or "goodbye")  # Clients look for the space.

    def _write_ending(self, summary: Summary) -> list[bytes]:
        return [_write_summary(head, summary) for head in (b"GAMEOVER\n", b"QUIT GAME OVER:\n")]


DIALECTS: dict[str, Dialect] = {"original": _Original(), "cs50": _Cs50()}


def _printable(text: bytes) -> bytes:
    return re.sub(rb"[^ -~]", b"_", text)


def _reason(why: str) -> bytes:
    return _printable(why.encode(errors="replace")[:_LONGEST_REASON])


def _write_summary(head: bytes, summary: Summary) -> bytes:
    lines = [f"{one.id} {one.score:>6} {one.name}" for one in summary.standings]
    for index, pack in enumerate(summary.packs):
        lines[index] += f" ({', '.join(pack)})" if pack else ""
    text = head + "".join(line + "\n" for line in lines).encode()
    return text[: text.rindex(b"\n", 0, _LONGEST_DATAGRAM) + 1]
