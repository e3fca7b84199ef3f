"""One socket of a scene. It judges what every message must satisfy, whichever scene reads it."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal

import msgspec
import trio
from trio_websocket import ConnectionClosed

from protocols.wires.json_messages import Complaint, Goodbye, Seated, Shown
from tickhall.conformance.check import Check, Rule
from tickhall.conformance.websocket import Socket
from tickhall.stock_checks import rules

PATIENCE_S = 6
# As documented, and not taken from the wire's own code, which this may be judging.
_CLOSE_CODES = dict.fromkeys(("refused", "finished", "left", "removed", "unseated"), 1000) | {
    "replaced": 4001,
    "shutdown": 1001,
    "failed": 1011,
}


class RawShown(Shown, tag="view"):
    state: Literal["waiting", "running", "paused"]  # type: ignore[assignment]
    view: msgspec.Raw


_decode = msgspec.json.Decoder(Seated | RawShown | Complaint | Goodbye).decode
_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)


class Client:
    shown: RawShown  # The latest, once it `has_view`.

    def __init__(self, check: Check, socket: Socket, party: str, view_type: Any) -> None:
        self._check, self._socket, self.party, self._view_type = check, socket, party, view_type
        self.game = self.seat = self.reason = self.last_error = ""
        self.view: Any = None
        self.errors = 0
        self.has_view = self.is_closed = False

    def expect(self, rule: Rule, holds: object, problem: str, **evidence: Any) -> bool:
        return self._check.expect(rule, holds, problem, parties=[self.party], **evidence)

    def require(self, rule: Rule, holds: object, problem: str, **evidence: Any) -> None:
        self._check.require(rule, holds, problem, parties=[self.party], **evidence)

    async def send(self, message: str) -> None:
        self._check.sent(message, self.party)
        with suppress(ConnectionClosed):  # The next read finds it.
            await self._socket.send_message(message)

    async def until(self, has_happened: Callable[[], object], within_s: float = PATIENCE_S) -> bool:
        with trio.move_on_after(within_s):
            while not (has_happened() or self.is_closed):
                await self._read()
        if self.reason and not self.is_closed:
            await self._await_close()
        return bool(has_happened())

    async def take_seat(self) -> bool:
        """False if it is refused."""
        await self.until(lambda: self.has_view or self.reason)
        problem = f"No seat, view or refusal came within {PATIENCE_S} s."
        self.require(rules.SEAT, self.has_view or self.reason == "refused", problem)
        return self.has_view

    def stop_if_over(self) -> None:
        """A short game may end by its rules in the midst of a scene."""
        if self.reason in ("finished", "unseated"):
            self._check.skip("the game ended too soon")

    async def _await_close(self) -> None:
        with trio.move_on_after(PATIENCE_S):
            await self._read()
        self.require(rules.END, self.is_closed, "The socket stayed open after `end`.")

    async def _read(self) -> None:
        try:
            message = await self._socket.get_message()
        except ConnectionClosed as closed:
            self._see_close(closed.reason.code if closed.reason else 1006)
            return
        self._check.received(message, self.party)
        if self.reason:
            self.require(rules.END, False, "A message came after `end`.")
        try:
            news = _decode(message)
        except _UNREADABLE as error:
            self.require(
                rules.FORM, False, f"A message cannot be read: {error}.", got=message[:300]
            )
        self._check.passed(rules.FORM)
        match news:
            case Seated():
                self.require(rules.SEAT, not self.seat, "A second `seat` came.")
                self.game, self.seat = news.game, news.seat
            case RawShown():
                self._see_view(news)
            case Complaint():
                self.errors, self.last_error = self.errors + 1, news.error
            case Goodbye():
                problem = f"An `end` has the unknown reason {news.reason[:40]!a}."
                self.require(rules.FORM, news.reason in _CLOSE_CODES, problem)
                self.reason = news.reason

    def _see_view(self, shown: RawShown) -> None:
        self.require(rules.SEAT, self.seat, "A view came before `seat`.")
        try:
            self.view = msgspec.json.decode(shown.view, type=self._view_type)
        except _UNREADABLE as error:
            self.require(rules.VIEW, False, f"A view does not fit: {error}.", got=bytes(shown.view))
        self._check.passed(rules.VIEW)
        problem = f"`can_act` is true in a game that is {shown.state}."
        self.expect(rules.CAN_ACT, shown.state == "running" or not shown.can_act, problem)
        self.shown, self.has_view = shown, True

    def _see_close(self, code: int) -> None:
        self._check.event(f"closed by the server, with code {code}", self.party)
        self.is_closed = True
        if not self.reason:
            return
        due, problem = _CLOSE_CODES[self.reason], f"`{self.reason}` came with the wrong close code."
        self.expect(rules.END, code == due, problem, expected=str(due), got=str(code))
        if self.reason in ("failed", "shutdown", "removed"):
            self._check.interrupt(f"the server ended a game, with the reason `{self.reason}`")
