"""The two ways to reach a user's bot from a worker: a function call, and an HTTP request."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import cache, partial
from typing import Any

import msgspec
import trio

from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from protocols.transport.addresses import host_and_port
from protocols.wires.polling.bot_url import Facts, read_bot_url
from protocols.wires.polling.client import BotClient
from protocols.wires.polling.outcome import BadReply, Outcome
from protocols.wires.polling.response import MAX_BODY_BYTES
from tickhall.offline.functions import MAIN_GUARD, Ask, BotFunction, encode_answer
from tickhall.offline.modules import BotModules
from tickhall.offline.plan import Cause, Failed
from tickhall.offline.watchdog import Miss, Watchdog

_LOAD_WITHIN_S, _MAKE_WITHIN_S = 60, 5
_ANY_URL = read_bot_url("http://localhost/")  # Only to write headers with.
_CAUSES = {
    Outcome.LATE: Cause.LATE,
    Outcome.REFUSED: Cause.REFUSED,
    Outcome.BAD_STATUS: Cause.BAD_STATUS,
    Outcome.REDIRECTED: Cause.BAD_STATUS,
}


def _headers(facts: Facts) -> Mapping[str, str]:
    lines = _ANY_URL.request(b"", facts).decode().splitlines()
    return dict(line.split(": ", 1) for line in lines if line.startswith("X-"))


class FunctionCaller:
    def __init__(
        self,
        reference: str,
        entrant: int,
        deadline_ms: int,
        watchdog: Watchdog,
        modules: BotModules,
    ) -> None:
        """Raises `Failed`."""
        self._reference, self._deadline_s = reference, deadline_ms / 1000
        self._entrant, self._watchdog, self._modules = entrant, watchdog, modules
        self._ask: Ask | None = None
        try:
            loaded = self._call(0, _LOAD_WITHIN_S, self._load)
        except Miss as miss:
            reason = f"{reference} did not load: {miss.detail}. {MAIN_GUARD}"
            raise Failed(reason, miss.traceback) from None
        if isinstance(loaded, Failed):
            raise loaded
        self._function: BotFunction | None = loaded

    def _call(self, turn: int, allowed_s: float, code: Callable[[], Any]) -> Any:
        self._modules.switch_to(self._entrant)
        return self._watchdog.call(self._entrant, turn, allowed_s, code)

    def _load(self) -> BotFunction | Failed:
        try:
            return BotFunction(self._reference)
        except Failed as failed:
            return failed

    def end_game(self) -> None:
        self._ask = None

    def restart(self) -> None:
        """Forgets all that a process would on being killed."""
        self._function = self._ask = None
        self._modules.forget(self._entrant)

    def ask(self, turn: int, sent: Any, headers: Callable[[], Mapping[str, str]] = dict) -> Any:
        """Raises `Miss`."""
        if self._function is None:
            self._function = self._call(turn, _LOAD_WITHIN_S, partial(BotFunction, self._reference))
        if self._ask is None:
            allowed_s = max(_MAKE_WITHIN_S, self._deadline_s)
            self._ask = self._call(turn, allowed_s, self._function.for_a_seat)
        return self._call(turn, self._deadline_s, partial(self._ask, sent, headers))

    def post(self, turn: int, body: bytes, facts: Facts, *, is_text: bool) -> bytes:
        """The reply's body. Raises `Miss`."""
        answer = self.ask(turn, msgspec.json.decode(body), partial(_headers, facts))
        try:
            reply = encode_answer(answer, is_text=is_text)
        except ValueError as error:
            raise Miss(Cause.INVALID, str(error)) from None
        if len(reply) > MAX_BODY_BYTES:
            raise Miss(Cause.INVALID, f"the answer is over {MAX_BODY_BYTES} bytes", body=reply)
        return reply


@cache
def _event_loop() -> tuple[trio.lowlevel.TrioToken, Metronome]:
    """A thread for the server's own HTTP client. The main one is left to the bots' functions."""
    started = Future[tuple[trio.lowlevel.TrioToken, Metronome]]()

    async def run() -> None:
        started.set_result((trio.lowlevel.current_trio_token(), metronome := Metronome(Metrics())))
        await metronome.run()

    threading.Thread(target=trio.run, args=(run,), daemon=True).start()
    return started.result()


class UrlCaller:
    def __init__(self, url: str) -> None:
        """Raises `Failed` if nothing listens there."""
        self._url, (self._token, metronome) = read_bot_url(url), _event_loop()
        connections = metronome.metrics.connections.labels("simulation")
        self._client = BotClient(self._url, metronome, connections, in_a_hurry=True)
        try:
            trio.from_thread.run(self._client.connect, trio_token=self._token)
        except BadReply as bad:
            place = host_and_port(self._url.host, self._url.port)
            raise Failed(f"the bot at {place} cannot be reached: {bad.detail}") from None
        self.end_game()

    def end_game(self) -> None:
        trio.from_thread.run_sync(self._client.close, trio_token=self._token)

    def post(self, body: bytes, facts: Facts) -> bytes:
        """The reply's body. Raises `Miss`."""

        async def post() -> bytes:
            deadline = trio.current_time() + facts.deadline_ms / 1000
            return await self._client.post(partial(self._url.request, body, facts), deadline)

        try:
            return trio.from_thread.run(post, trio_token=self._token)
        except BadReply as bad:
            cause = _CAUSES.get(bad.outcome, Cause.INVALID)
            raise Miss(cause, bad.detail, body=self._url.without_url(bad.body)) from None
