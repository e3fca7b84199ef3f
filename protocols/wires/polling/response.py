"""Reads one HTTP reply from a bot, about as forgivingly as curl. No I/O.

httptools reads whatever keeps to the standard. A reply that it refuses, even at its most lenient,
is searched for a status and a body instead, and its connection is not used again.
"""

import re
import zlib
from contextlib import suppress

import httptools

from protocols.transport.refusals import shown_location
from protocols.wires.polling.outcome import BadReply, Outcome

MAX_BODY_BYTES = 4096
MAX_REPLY_BYTES = 64 * 1024

_GZIP = b"\x1f\x8b"
_END_OF_HEAD = re.compile(rb"\n\r*\n")  # Text mode on Windows doubles the carriage returns.
_STATUS = re.compile(rb"\s*HTTP/\d(?:\.\d)?[ \t]+(\d{3})", re.IGNORECASE)
_LENGTH = re.compile(rb"\ncontent-length:[ \t]*(\d{1,18})", re.IGNORECASE)
_LOCATION = re.compile(rb"\nlocation:([^\n]*)", re.IGNORECASE)
_CHUNKED = re.compile(rb"\ntransfer-encoding:[^\n]*chunked", re.IGNORECASE)
_CHUNK_SIZE = re.compile(rb"\s*([0-9a-f]{1,16})[^\n]*\n", re.IGNORECASE)


def _join_chunks(data: bytes) -> tuple[bytes, bool]:
    """The body so far, and whether it has ended."""
    body, at = b"", 0
    while line := _CHUNK_SIZE.match(data, at):
        if not (size := int(line[1], 16)):
            return body, True
        at = min(line.end() + size, len(data))
        body += data[line.end() : at]
    if b"\n" in data[at:].lstrip():
        raise BadReply(Outcome.INVALID, "the chunks of the body are malformed")
    return body, False


def unpacked(body: bytes) -> bytes:
    """Some servers compress though nobody asked. No action starts as gzip does."""
    if not body.startswith(_GZIP):
        return body
    try:
        text = zlib.decompressobj(wbits=31).decompress(body, MAX_BODY_BYTES + 1)
    except zlib.error:
        raise BadReply(Outcome.INVALID, "the body is not valid gzip") from None
    if len(text) > MAX_BODY_BYTES:
        raise BadReply(Outcome.TOO_LONG, f"the body is over {MAX_BODY_BYTES} bytes", text)
    return text


class HttpResponse:
    def __init__(self) -> None:
        self.body = b""
        self.complete = False
        self.reusable = False  # Whether the connection is fit for another request.
        self.status = 0
        self._raw = b""
        self._parser: httptools.HttpResponseParser | None = httptools.HttpResponseParser(self)

    @property
    def started(self) -> bool:
        return bool(self._raw)

    def feed(self, data: bytes) -> None:
        """Empty data is the end of the connection. Raises `BadReply`."""
        if not data:
            self._hang_up()
            return
        self._raw += data
        if self._parser is not None:
            self._parse(self._parser, data)
        if self._parser is None and not self.complete:
            self._salvage()
        if len(self.body) > MAX_BODY_BYTES or len(self._raw) > MAX_REPLY_BYTES:
            if self.status:
                self.check_status()  # An error page is often long, and that is not the fault.
            raise BadReply(Outcome.TOO_LONG, f"the body is over {MAX_BODY_BYTES} bytes", self.body)

    def check_status(self) -> None:
        """Raises `BadReply` unless it is 2xx."""
        detail = f"the status was {self.status}"
        if 300 <= self.status < 400:
            found = _LOCATION.search(self._split_head()[0])
            location = shown_location(found[1]) if found else ""
            raise BadReply(Outcome.REDIRECTED, detail, self.body, location)
        if not 200 <= self.status < 300:
            raise BadReply(Outcome.BAD_STATUS, detail, self.body)

    def _parse(self, parser: httptools.HttpResponseParser, data: bytes) -> None:
        try:
            parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self._parser, self.reusable = None, False
        if self.complete:
            self._parser = None  # It refers back to us, and the cycle would wait for the collector.

    def _salvage(self) -> None:
        head, *rest = self._split_head()
        status = _STATUS.match(head)
        if not status and (rest or b"\n" in head):
            raise BadReply(Outcome.INVALID, "the reply does not start with an HTTP status line")
        if not status or not rest:
            return
        self.status, self.body = int(status[1]), rest[0]
        if self.status == 204:
            self.body, self.complete = b"", True
        elif _CHUNKED.search(head):
            self.body, self.complete = _join_chunks(self.body)
        elif length := _LENGTH.search(head):
            self.complete = len(self.body) >= int(length[1])
            self.body = self.body[: int(length[1])]

    def _split_head(self) -> list[bytes]:
        """The final head, past any `100 Continue`, and what follows it if it has ended."""
        parts = _END_OF_HEAD.split(self._raw.lstrip(), 1)
        while len(parts) == 2 and (found := _STATUS.match(parts[0])) and found[1].startswith(b"1"):
            parts = _END_OF_HEAD.split(parts[1].lstrip(), 1)
        return parts

    def _hang_up(self) -> None:
        head, *rest = self._split_head()
        if not rest and head.endswith(b"\n"):  # The blank line was left out.
            self._raw, self._parser = self._raw + b"\n", None
            self._salvage()
        if self.complete:
            return
        if not self.status or _LENGTH.search(head) or _CHUNKED.search(head):
            raise BadReply(Outcome.INVALID, "the connection closed before the reply ended")
        self.complete, self._parser = True, None

    def on_message_begin(self) -> None:
        self.reusable = False  # If one is complete already, this is a reply to no request.

    def on_headers_complete(self) -> None:
        if self._parser is not None and not self.complete:
            status = self._parser.get_status_code()
            self.status = 0 if 100 <= status < 200 else status

    def on_body(self, body: bytes) -> None:
        if not self.complete:
            self.body += body

    def on_message_complete(self) -> None:
        if self._parser is not None and self.status and not self.complete:
            self.complete, self.reusable = True, self._parser.should_keep_alive()


class PlainReplies:
    """Reads one bot's usual replies. A head just like the last one is not parsed again."""

    __slots__ = ("_head", "_size")

    def __init__(self) -> None:
        self._head, self._size = b"", -1

    def plain_body(self, data: bytes) -> bytes | None:
        """None unless the data is one whole 2xx reply, not packed, that keeps the connection."""
        if len(data) == self._size and data.startswith(self._head):
            body = data[len(self._head) :]
        else:
            with suppress(BadReply):
                (reply := HttpResponse()).feed(data)
            if not (reply.reusable and 200 <= reply.status < 300):
                return None
            body = reply.body
            if (parts := data.partition(b"\r\n\r\n"))[1] and parts[2] == body:
                self._head, self._size = parts[0] + parts[1], len(data)
        return None if body.startswith(_GZIP) or len(body) > MAX_BODY_BYTES else body
