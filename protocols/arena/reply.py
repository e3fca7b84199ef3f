"""Reads one HTTP reply from a bot, about as forgivingly as curl. No I/O.

httptools does the parsing. A head that it refuses is cut down to its status and framing, and
parsed again.
"""

import re

import httptools

from protocols.arena.codec import BadReply, Outcome

MAX_BODY_BYTES = 4096
MAX_REPLY_BYTES = 64 * 1024

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"\s*HTTP/\d(?:\.\d)?[ \t]+(\d{3})", re.IGNORECASE)
_LENGTH = re.compile(rb"\ncontent-length:[ \t]*(\d+)", re.IGNORECASE)
_CHUNKED = re.compile(rb"\ntransfer-encoding:[^\n]*chunked", re.IGNORECASE)


class Reply:
    def __init__(self) -> None:
        self.body = b""
        self.complete = False
        self.reusable = False  # Whether the connection is fit for another request.
        self.status = 0
        self._raw = b""
        self._tidied = False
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
            self._parse_tidied()
        if len(self.body) > MAX_BODY_BYTES or len(self._raw) > MAX_REPLY_BYTES:
            raise BadReply(Outcome.TOO_LONG, f"the body is over {MAX_BODY_BYTES} bytes")

    def _parse(self, parser: httptools.HttpResponseParser, data: bytes) -> None:
        try:
            parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade):
            self._parser, self.reusable = None, False
            if self._tidied and not self.complete:
                raise BadReply(Outcome.INVALID, "the chunks of the body are malformed") from None
        if self.complete:
            self._parser = None  # It refers back to us, and the cycle would wait for the collector.

    def _parse_tidied(self) -> None:
        head, *rest = self._split_head()
        status = _STATUS.match(head)
        if not status and (rest or b"\n" in head):
            raise BadReply(Outcome.INVALID, "the reply does not start with an HTTP status line")
        if not status or not rest:
            return
        lines = [b"HTTP/1.1 %b " % status[1], b"Connection: close"]
        if _CHUNKED.search(head):
            lines.append(b"Transfer-Encoding: chunked")
        elif length := _LENGTH.search(head):
            lines.append(b"Content-Length: " + length[1])
        self._tidied, self.body, self.status = True, b"", 0
        self._parser = parser = httptools.HttpResponseParser(self)
        parser.set_dangerous_leniencies(
            lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )
        self._parse(parser, b"\r\n".join([*lines, b"", rest[0]]))

    def _split_head(self) -> list[bytes]:
        """The final head, past any `100 Continue`, and what follows it if it has ended."""
        parts = _END_OF_HEAD.split(self._raw.lstrip(), 1)
        while len(parts) == 2 and (found := _STATUS.match(parts[0])) and found[1].startswith(b"1"):
            parts = _END_OF_HEAD.split(parts[1].lstrip(), 1)
        return parts

    def _hang_up(self) -> None:
        head = self._split_head()[0]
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
