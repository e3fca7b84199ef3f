"""The head of an HTTP request, before any library sees it, and refusals made at that point."""

import re
from http import HTTPStatus
from urllib.parse import parse_qsl

import msgspec
import trio

from protocols.limits.gate import Gate
from protocols.transport.frames import END_OF_HEAD
from protocols.transport.stream import LeanStream

_METHOD_SO_FAR = re.compile(rb"[A-Za-z-]{0,20}(?: |\Z)")
_REQUEST_LINE = re.compile(rb"GET (/[!->@-~]*)\??([!-~]*) HTTP/1\.1\r?\n")
_UPGRADE = re.compile(rb"\nupgrade:[ \t]*websocket", re.IGNORECASE)
_FORWARDED_FOR = re.compile(rb"\nx-forwarded-for:([^\n]*)", re.IGNORECASE)


class Rejection(Exception):
    """A request that is answered here, and whose connection is then closed."""

    def __init__(self, status: HTTPStatus, detail: object) -> None:
        super().__init__(detail)
        self._status = status

    def reply(self) -> bytes:
        code, title = self._status.value, self._status.phrase
        problem = {"type": "about:blank", "title": title, "status": code, "detail": str(self)}
        body = msgspec.json.encode(problem) + b"\n"
        lines = [f"HTTP/1.1 {code} {title}", "Connection: close", f"Content-Length: {len(body)}"]
        if self._status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            lines.append("Retry-After: 1")
        return (
            "\r\n".join([*lines, "Content-Type: application/problem+json\r\n\r\n"]).encode() + body
        )


def head_too_long(gate: Gate) -> Rejection:
    why = gate.refusal("header_bytes", f"the head is over {gate.limits.header_bytes} bytes")
    return Rejection(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, why)


async def peek_at_head(stream: LeanStream, gate: Gate) -> bytes:
    """The request's head, left unread. Empty if the peer leaves, or never says anything."""
    received, limits = b"", gate.limits
    with trio.move_on_after(limits.handshake_s) as waiting:
        while data := await stream.receive_some():
            searched, received = max(0, len(received) - 2), received + data
            end = END_OF_HEAD.search(received, searched)
            if not _METHOD_SO_FAR.match(received):
                raise Rejection(HTTPStatus.BAD_REQUEST, "this port speaks plain HTTP")
            if (end.end() if end else len(received)) > limits.header_bytes:
                raise head_too_long(gate)
            if end:
                stream.unread(received)
                return received[: end.end()]
    if waiting.cancelled_caught:
        why = gate.refusal("handshake_s", f"the head took over {limits.handshake_s:g} s")
        if received:  # Browsers open connections ahead of need, and would take this for an answer.
            raise Rejection(HTTPStatus.REQUEST_TIMEOUT, why)
    return b""


def is_upgrade(head: bytes) -> bool:
    return bool(_UPGRADE.search(head))


def path_and_query(head: bytes) -> tuple[str, dict[str, str]]:
    if not (line := _REQUEST_LINE.match(head)):
        raise Rejection(HTTPStatus.BAD_REQUEST, "an upgrade must be a GET in HTTP/1.1, in ASCII")
    return line[1].decode(), dict(parse_qsl(line[2].decode(), keep_blank_values=True))


def forwarded_for(head: bytes) -> list[str]:
    return [value.decode("latin-1") for value in _FORWARDED_FOR.findall(head)]
