"""A simulated bot of any game, on the stock polling wire."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import trio

from tickhall.load.nodes import LEAST_MOVE_S
from tickhall.load.player import (
    LATE_REPLIES,
    LATE_SHARE,
    PolledClient,
    Violation,
    read_poll_headers,
)
from tickhall.load.runner import GameRunner
from tickhall.load.stock.choosing import CannotChoose, Chooser, Strategy
from tickhall.load.timing import Beat

_PASS = b"null"


class _Poll(msgspec.Struct):
    seat: str
    view: msgspec.Raw


_decode = msgspec.json.Decoder(_Poll).decode


@dataclass
class PolledGame:
    """What the bots of one game share. Where they take turns, one sees the effect of another."""

    kind: str
    tick_s: float | None  # None: no clock drives it.
    period_s: float  # Between two rounds of polls.
    strategy: Strategy
    chooser: Chooser
    tick: int = -1  # Of the latest poll.
    busy_until: float = 0  # The latest poll, or the end of a reply that is held back.
    unanswered: list[float] = field(default_factory=list)  # When well-behaved bots acted.


class PolledBot(PolledClient):
    """One that `misbehaves` answers a fifth of its polls late."""

    def __init__(self, runner: GameRunner, shared: PolledGame, **options: Any) -> None:
        self.game = shared.kind
        super().__init__(**options)
        self._runner, self._shared = runner, shared
        self._beat = Beat(shared.tick_s) if shared.tick_s else None
        self._tick = -1

    async def answer(self, headers: Mapping[bytes, bytes], body: bytes) -> bytes:
        polled_at = trio.current_time()
        if self._path is not None:
            await self._path.receive()
        shared, now = self._shared, trio.current_time()
        self.recorder.counts[self._messages] += 1
        try:
            tick, allowed, outcome = read_poll_headers(headers)
            self._review(tick, outcome, now)
            poll = _read_poll(body)
            view = shared.strategy.read_view(poll.view)
            actions = shared.chooser.choose(poll.seat, view, None, self.random)
        except Violation as violation:
            self._violated(violation)
            return _PASS
        except CannotChoose as error:
            self._runner.count_error(self.game, str(error))
            return _PASS
        if self._misbehaves and self.random.random() < LATE_SHARE:
            self._count(LATE_REPLIES)
            late_at = now + allowed + shared.period_s / 4
            shared.busy_until = max(shared.busy_until, late_at)
            await trio.sleep_until(late_at)
        elif actions:
            self.recorder.counts[self._actions] += 1
            shared.unanswered += [] if self._misbehaves else [trio.current_time()]
        asked_at = min(now, self._beat.due or now) if self._beat else now
        await self._send_reply(polled_at, asked_at, shared.tick_s or allowed)
        return actions[0] if actions else _PASS  # A reply holds one action.

    def _review(self, tick: int, outcome: str, now: float) -> None:
        if self._tick < 0:
            self.recorder.waits.end_given_up(self.game, now)
        shared, played, self._tick = self._shared, tick - self._tick, tick
        if shared.busy_until:  # Ticks in which nobody can act bring no poll.
            unpolled_s = max(0, tick - shared.tick - 1) * (shared.tick_s or 0)
            self._heard_after(now - shared.busy_until - unpolled_s)
        gap, shared.busy_until = now - shared.busy_until, max(now, shared.busy_until)
        if played < 0 or (played == 0 and self._beat):
            # A game that moves to another node goes on from what was stored.
            if not self._runner.games_may_move:
                raise Violation(f"tick {tick} came after tick {tick - played}")
            self._fail("ticks were played again")
            shared.unanswered.clear()
            shared.tick = tick
        elif self._beat is not None:
            self._ticked(self._beat, now, played)
        if self._runner.games_may_move and gap > shared.period_s + LEAST_MOVE_S:
            shared.unanswered.clear()
        if outcome not in ("ok", "none"):
            self._reply_failed(outcome)
        if tick > shared.tick:
            self._time_replies(tick, now)

    def _time_replies(self, tick: int, now: float) -> None:
        shared, latest = self._shared, now - self._network.conditions.shortest_round_trip_s
        # After ticks in which nobody was polled, the effect is old news.
        for acted_at in shared.unanswered if not self._beat or tick == shared.tick + 1 else ():
            if acted_at <= latest:  # Otherwise this poll had left before the reply came.
                self.recorder.time(self._latency, now - acted_at)
        shared.unanswered.clear()
        shared.tick = tick


def _read_poll(body: bytes) -> _Poll:
    try:
        return _decode(body)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Violation(f"a malformed request: {error}") from None
