"""Words for an answer that was not the one asked for, which is often a proxy's. No I/O."""

from contextlib import suppress
from http import HTTPStatus
from urllib.parse import quote

import msgspec
from trio_websocket import ConnectionRejected

NO_SUCH_SOCKET = "no WebSocket is served at this path"
_PRINTABLE = bytes(range(0x21, 0x7F))
_LONGEST_SHOWN = 200


class _Problem(msgspec.Struct):
    detail: str


def shown_location(location: bytes) -> str:
    return quote(location.strip(), _PRINTABLE)[:_LONGEST_SHOWN]


def answered(status: int, headers: list[tuple[bytes, bytes]]) -> str:
    location = next((value for name, value in headers if name.lower() == b"location"), None)
    if location and 300 <= status < 400:
        return f"answered {status}, a redirect to {shown_location(location)}"
    return f"answered {status}"


def explain_rejection(rejection: ConnectionRejected) -> str:
    status, detail = rejection.status_code, ""
    said = f"it {answered(status, list(rejection.headers or ()))}, not with a WebSocket"
    with suppress(ValueError):
        detail = msgspec.json.decode(rejection.body or b"", type=_Problem).detail
    # These are what a request gets that has lost its upgrade on the way.
    if status in (HTTPStatus.OK, HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
        if detail == NO_SUCH_SOCKET:
            return f"{said}: {detail}"
        return f"{said}: a proxy on the way must pass on the Upgrade header"
    return said
