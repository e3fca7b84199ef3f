"""Posts events to one webhook's URL, signed as Standard Webhooks specifies."""

import base64
import hmac
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus

import trio

from actors.events.delivery import Undelivered
from actors.events.public import EncodedEvent
from actors.events.webhooks import SECRET_PREFIX, Webhook
from actors.runtime.spare_time import SpareTime
from protocols.limits.address_guard import REFUSAL
from protocols.transport.dialling import Forbidden, dial, dial_guarded, explain, start_tls
from protocols.transport.stream import GONE, LeanStream
from protocols.wires.polling.bot_url import read_bot_url
from protocols.wires.polling.outcome import BadReply
from protocols.wires.polling.response import HttpResponse

ANSWER_WITHIN_S = 15.0
_BODY_WITHIN_S = 0.5  # Only the status counts. The body is read so as to keep the connection.


def signed_headers(secret: str, message_id: str, timestamp: int, body: bytes) -> dict[str, str]:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


class HttpReceiver:
    def __init__(self, webhook: Webhook, permits: Callable[[str], bool], spare: SpareTime) -> None:
        """`permits` is the address guard, which each connection of a guarded webhook passes."""
        self._webhook, self._url = webhook, read_bot_url(webhook.url)
        self._permits, self._spare = permits, spare
        self._tcp: LeanStream | None = None
        self._stream: trio.abc.Stream | None = None

    async def post(self, event: EncodedEvent) -> None:
        await self._spare.turn()
        status = 0
        try:
            with trio.fail_after(ANSWER_WITHIN_S):
                # The receiver may close a kept connection just as we use it.
                if self._stream is not None and self._tcp is not None and self._tcp.is_quiet():
                    status = await self._exchange(self._stream, event)
                status = status or await self._exchange(await self._connect(), event)
        except Forbidden:
            raise Undelivered(REFUSAL) from None
        except trio.TooSlowError:
            raise Undelivered(f"no answer came in {ANSWER_WITHIN_S:g} s") from None
        except (OSError, trio.BrokenResourceError) as error:
            raise Undelivered(explain(error)) from None
        if not 200 <= status < 300:
            raise Undelivered(_explain_status(status), for_good=status == HTTPStatus.GONE)

    def close(self) -> None:
        if self._tcp is not None:
            self._tcp.close()
        self._tcp = self._stream = None

    async def _connect(self) -> trio.abc.Stream:
        self.close()
        url = self._url
        if self._webhook.guarded:
            self._tcp = await dial_guarded(url.host, url.port, self._permits)
        else:
            self._tcp = await dial(url.host, url.port)
        self._stream = await start_tls(self._tcp, url.host) if url.tls else self._tcp
        return self._stream

    async def _exchange(self, stream: trio.abc.Stream, event: EncodedEvent) -> int:
        """The status of the answer, or 0 if what came was none."""
        headers = signed_headers(
            self._webhook.secret, str(event.number), int(time.time()), event.json
        )
        headers["Content-Length"] = str(len(event.json))
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        answer = HttpResponse()
        with suppress(BadReply, *GONE):
            await stream.send_all(b"%b%b\r\n%b" % (self._url.head, lines.encode(), event.json))
            while not answer.status:
                answer.feed(bytes(await stream.receive_some()))
            with trio.move_on_after(_BODY_WITHIN_S):
                while not answer.complete:
                    answer.feed(bytes(await stream.receive_some()))
        if not answer.reusable:
            self.close()
        return answer.status


def _explain_status(status: int) -> str:
    if not status:
        return "the connection closed with no HTTP answer"
    if 300 <= status < 400:
        return f"the status was {status}, and redirects are not followed"
    return f"the status was {status}"
