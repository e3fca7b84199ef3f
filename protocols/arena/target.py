"""A bot's URL, taken apart. Errors never repeat it, since it may hold a secret."""

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from protocols.addresses import host_and_port
from worlds.settings import BadSetting

_PORTS = {"http": 80, "https": 443}
_PRINTABLE = bytes(range(0x21, 0x7F))


@dataclass(frozen=True, slots=True)
class Target:
    host: str = field(repr=False)
    port: int = field(repr=False)
    tls: bool
    head: bytes = field(repr=False)  # The lines that every request starts with.
    secrets: tuple[bytes, ...] = field(repr=False)

    def without_url(self, body: bytes) -> bytes:
        """An error page may repeat the URL, and replays are open to all."""
        for secret in self.secrets:
            body = body.replace(secret, b"[url]")
        return body


def read_target(url: str) -> Target:
    if re.search(r"[\x00-\x20\x7f]", url):
        raise BadSetting("url", "must not contain spaces or control characters")
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
        port = parts.port
        # All after the host goes out as written, a bare `?` included.
        path = quote(url.partition("#")[0][len(f"{parts.scheme}://{parts.netloc}") :], _PRINTABLE)
    except ValueError:
        raise BadSetting("url", "has a malformed host or port") from None
    if parts.scheme not in _PORTS or not host:
        raise BadSetting("url", "must start with http:// or https:// and name a host")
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
    return Target(host, port, parts.scheme == "https", head, longest_first)
