"""The head of an HTTP request, before any library sees it, and refusals made at that point."""

import string
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import parse_qsl

import httptools
import msgspec
import trio

from protocols.limits.gate import Gate
from protocols.transport.handshake import END_OF_HEAD
from protocols.transport.moving import ALREADY_OPEN
from protocols.transport.stream import LeanStream

_METHOD_LETTERS, _LONGEST_METHOD = f"{string.ascii_letters}-".encode(), 20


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
        if self._status is HTTPStatus.UNAUTHORIZED:
            lines.append("WWW-Authenticate: Bearer")
        return (
            "\r\n".join([*lines, "Content-Type: application/problem+json\r\n\r\n"]).encode() + body
        )


def head_too_long(gate: Gate) -> Rejection:
    why = gate.refusal("header_bytes", f"the head is over {gate.limits.header_bytes} bytes")
    return Rejection(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, why)


class Head:
    """What the listener needs of a request, as httptools reads it.

    One that httptools cannot read, such as one with an unknown method, is left to hypercorn.
    """

    def __init__(self, data: bytes) -> None:
        self.is_upgrade = self.is_already_open = False
        self.size = len(data)
        self.forwarded_for: list[str] = []
        self.bearer: str | None = None
        self._target, self._is_sound = b"", False
        parser = httptools.HttpRequestParser(self)
        # h11 reads every request after us, and is the judge. It allows folded lines and bare LFs.
        parser.set_dangerous_leniencies(lenient_headers=True, lenient_optional_cr_before_lf=True)
        with suppress(httptools.HttpParserError, httptools.HttpParserUpgrade):
            parser.feed_data(data)
        self._is_sound &= (parser.get_method(), parser.get_http_version()) == (b"GET", "1.1")

    def on_url(self, target: bytes) -> None:
        self._target += target

    def on_header(self, name: bytes, value: bytes) -> None:
        match name.lower():
            case b"upgrade":
                self.is_upgrade |= b"websocket" in value.lower()
            case b"authorization" if value[:7].lower() == b"bearer ":
                self.bearer = value[7:].decode("latin-1").strip()
            case other if other == ALREADY_OPEN:
                self.is_already_open = True
            case b"x-forwarded-for":
                self.forwarded_for.append(value.decode("latin-1"))

    def on_headers_complete(self) -> None:
        self._is_sound = True

    def path_and_query(self) -> tuple[str, dict[str, str]]:
        """Of an upgrade, whose target may be a whole URL."""
        with suppress(httptools.HttpParserInvalidURLError, UnicodeError):
            url = httptools.parse_url(self._target)
            path, query = (url.path or b"/").decode("ascii"), (url.query or b"").decode("ascii")
            if self._is_sound and path.startswith("/"):
                return path, dict(parse_qsl(query, keep_blank_values=True))
        raise Rejection(HTTPStatus.BAD_REQUEST, "an upgrade must be a GET in HTTP/1.1, in ASCII")


async def peek_at_head(stream: LeanStream, gate: Gate) -> Head | None:
    """The request's head, left unread. None if the peer leaves, or never says anything.

    Empty lines before it are dropped, but count towards its length.
    """
    received, dropped, limits = b"", 0, gate.limits
    with trio.move_on_after(limits.handshake_s) as waiting:
        while data := await stream.receive_some():
            kept = data if received else data.lstrip(b"\r\n")
            dropped += len(data) - len(kept)
            searched, received = max(0, len(received) - 2), received + kept
            end = END_OF_HEAD.search(received, searched)  # httptools does not say where it is.
            if not _may_be_http(received):
                raise Rejection(HTTPStatus.BAD_REQUEST, "this port speaks plain HTTP")
            if dropped + (end.end() if end else len(received)) > limits.header_bytes:
                raise head_too_long(gate)
            if end:
                stream.unread(received)
                return Head(received[: end.end()])
    if waiting.cancelled_caught:
        why = gate.refusal("handshake_s", f"the head took over {limits.handshake_s:g} s")
        if received:  # Browsers open connections ahead of need, and would take this for an answer.
            raise Rejection(HTTPStatus.REQUEST_TIMEOUT, why)
    return None


def _may_be_http(start: bytes) -> bool:
    """So that a client which speaks TLS, say, is refused at once."""
    method = start[: _LONGEST_METHOD + 1].partition(b" ")[0]
    return len(method) <= _LONGEST_METHOD and not method.strip(_METHOD_LETTERS)
