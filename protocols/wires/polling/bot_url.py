"""A bot's URL, taken apart. Errors never repeat it, since it may hold a secret."""

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from msgspec import Struct

from protocols.limits.address_guard import AddressGuard
from protocols.transport.addresses import host_and_port
from protocols.transport.host_names import encode_host
from worlds.contract.settings import BadSetting

_PORTS = {"http": 80, "https": 443}
_PRINTABLE = bytes(range(0x21, 0x7F))


class Facts(Struct, gc=False):
    """What a request says in its headers."""

    game: str
    tick: int
    own_headers: str  # Whole lines.
    deadline_ms: int
    last_reply: str


@dataclass(frozen=True, slots=True)
class BotUrl:
    host: str = field(repr=False)
    port: int = field(repr=False)
    tls: bool
    head: bytes = field(repr=False)  # The lines that every request starts with.
    secrets: tuple[bytes, ...] = field(repr=False)
    guard: AddressGuard | None = None  # A stranger's bot has one.

    def request(self, body: bytes, facts: Facts) -> bytes:
        """In one piece, since simple bots read just once."""
        headers = (
            f"Content-Length: {len(body)}\r\n"
            f"X-Tickhall-Game: {facts.game}\r\n"
            f"X-Tickhall-Tick: {facts.tick}\r\n"
            f"{facts.own_headers}"
            f"X-Tickhall-Deadline-Ms: {facts.deadline_ms}\r\n"
            f"X-Tickhall-Last-Reply: {facts.last_reply}\r\n\r\n"
        )
        return self.head + headers.encode() + body

    def without_url(self, body: bytes) -> bytes:
        """An error page may repeat the URL, and replays are open to all."""
        for secret in self.secrets:
            body = body.replace(secret, b"[url]")
        return body


def read_bot_url(url: str, guard: AddressGuard | None = None) -> BotUrl:
    if re.search(r"[\x00-\x20\x7f]", url):
        raise BadSetting("url", "must not contain spaces or control characters")
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        if not host.isascii():  # As written, since `hostname` lowers a final sigma to another name.
            host = parts.netloc.rpartition("@")[2].partition(":")[0]
        host = encode_host(host)
        port = parts.port
        # All after the host goes out as written, a bare `?` included.
        path = quote(url.partition("#")[0][len(f"{parts.scheme}://{parts.netloc}") :], _PRINTABLE)
    except ValueError:
        raise BadSetting("url", "has a malformed host or port") from None
    if parts.scheme not in _PORTS or not host:
        raise BadSetting("url", "must start with http:// or https:// and name a host")
    if not re.fullmatch(r"[!-~]+", host):  # Encoding turns some of Unicode's spaces into ours.
        raise BadSetting("url", "has a malformed host or port")
    port = _PORTS[parts.scheme] if port is None else port
    authority = host_and_port(host, port).removesuffix(f":{_PORTS[parts.scheme]}")
    lines = [
        f"POST {path if path.startswith('/') else '/' + path} HTTP/1.1",
        f"Host: {authority}",
        "User-Agent: tickhall",
        "Content-Type: application/json",
    ]
    if parts.username is not None:
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        lines.append(f"Authorization: Basic {base64.b64encode(login).decode()}")
    pieces = {authority, host, parts.netloc, parts.password, *re.split("[/?&=]", path)}
    pieces |= {unquote(piece) for piece in pieces if piece}
    secrets = [piece.encode() for piece in pieces if piece and len(piece) > 2]
    head = "\r\n".join([*lines, ""]).encode()
    longest_first = tuple(sorted(secrets, key=len, reverse=True))
    return BotUrl(host, port, parts.scheme == "https", head, longest_first, guard)
