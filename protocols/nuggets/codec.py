"""The datagrams of Nuggets, in the `original` dialect. No I/O."""

import re

from msgspec import Struct

from worlds.nuggets.news import Briefing, Display, Gold, News
from worlds.nuggets.world import MOVE_KEYS
from worlds.world import Standing

FULL, QUIT = b"NO", b"QUIT"
QUIT_KEY = "Q"
_LONGEST_NAME = 50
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


def read_request(datagram: bytes) -> Request:
    if request := _PLAIN_KEYS.get(datagram):
        return request
    # C clients may send the end of their string too.
    word, _, rest = datagram.partition(b"#")[0].rstrip(b"\r\n\0").partition(b" ")
    rest = rest.strip(b" ")
    match word.upper():
        case b"PLAY":
            if not rest:
                raise BadMessage("PLAY needs a name")
            return Play(re.sub(rb"[^ -~]", b"_", rest[:_LONGEST_NAME]).decode())
        case b"SPECTATE":
            return Spectate()
        case b"KEY":
            if rest not in _KEYS:
                raise BadMessage("unknown key")
            return _KEYS[rest]
    raise BadMessage("unknown message; use PLAY, SPECTATE or KEY")


def write_refusal(why: str) -> bytes:
    return b"NO " + why.encode()


def write_news(news: News) -> list[bytes]:
    if isinstance(news, Display):
        return [b"DISPLAY " + news.text]
    if isinstance(news, Gold):
        return [b"GOLD %d %d %d" % (news.collected, news.purse, news.remaining)]
    if isinstance(news, Briefing):
        greeting = [f"OK {news.letter}".encode()] if news.letter else []
        grid = b"GRID %d %d" % (news.rows, news.columns)
        return [*greeting, grid, *write_news(news.gold), *write_news(news.display)]
    return [_write_summary(news.standings)]


def _write_summary(standings: list[Standing]) -> bytes:
    lines = "".join(f"{one.id} {one.score:>6} {one.name}\n" for one in standings)
    text = b"GAMEOVER\n" + lines.encode()
    return text[: text.rindex(b"\n", 0, _LONGEST_DATAGRAM) + 1]
