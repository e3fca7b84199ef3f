"""A simulated arena bot."""

from collections.abc import Mapping
from typing import Any

import trio

from protocols.arena.codec import read_action
from tickhall.games.arena.checks import STEPS, check_tick, read_request, sign_at
from tickhall.load.player import (
    LATE_REPLIES,
    LATE_SHARE,
    LOST_INPUT,
    PolledClient,
    Violation,
    read_poll_headers,
)
from tickhall.load.recorder import Recorder
from tickhall.load.timing import Beat
from tickhall.load.waits import Wait

_DEATH_TICKS = 2.5  # From one poll to the next, with half a tick to spare.


class ArenaPlayer(PolledClient):
    """Walks, bombs and keeps out of line with bombs. Override `choose` for other behaviour.

    It plays one seat, through `open_bot_host`. One that `misbehaves` answers a fifth of polls late.
    """

    game = "arena"

    def __init__(
        self,
        *,
        seed: int = 0,
        tick_ms: int = 500,
        misbehaves: bool = False,
        recorder: Recorder | None = None,
    ) -> None:
        super().__init__(seed, misbehaves, recorder)
        self.tick = -1  # Of the latest request.
        self._beat = Beat(tick_ms / 1000)
        self._last: tuple[dict[str, Any], str] | None = None
        self._answered_at = self._heard_at = 0.0

    def choose(self, request: dict[str, Any]) -> str:
        """The reply to a request, which is the wire's JSON."""
        x, y, bombs = request["x"], request["y"], request["bombs"]
        if len(bombs) < 2 and self.random.random() < 0.1:
            return "4"
        best, least = " ", float("inf")
        for move, (right, down) in STEPS.items():
            sign = sign_at(request, x + right, y + down)
            if sign != "#" and not sign.isdigit():
                risk = self.random.random()
                for bomb in bombs:
                    across, along = abs(bomb["x"] - x - right), abs(bomb["y"] - y - down)
                    risk += not (across and along) and across + along <= bomb["power"]
                if risk < least:
                    best, least = move, risk
        return best

    async def answer(self, headers: Mapping[bytes, bytes], body: bytes) -> bytes:
        """For the bot host: the body of the reply to one poll."""
        now = polled_at = trio.current_time()
        if self._path is not None:
            await self._path.receive()
            now = trio.current_time()
        self.recorder.counts[self._messages] += 1
        try:
            request = read_request(body)
            tick, allowed, outcome = read_poll_headers(headers)
            self._review(request, tick, outcome, now)
        except Violation as violation:
            self._violated(violation)
            self._last = None
            return b" "
        reply = self.choose(request)
        self._last, self._was_timely = (request, reply), False
        if self._misbehaves and self.random.random() < LATE_SHARE:
            self._count(LATE_REPLIES)
            await trio.sleep(allowed + self._beat.interval / 4)
            return reply.encode()
        self._answered_at = trio.current_time()
        self.recorder.counts[self._actions] += 1
        await self._send_reply(polled_at, min(now, self._beat.due or now), self._beat.interval)
        return reply.encode()

    def _wait(self) -> Wait | None:
        """A dead player is not polled, so the silence counts once it has outlasted a death."""
        due, interval = self._beat.due, self._beat.interval
        if self._misbehaves or due is None or trio.current_time() < due + _DEATH_TICKS * interval:
            return None
        return Wait(self.game, self._heard_at, due + interval, interval)

    def _review(self, request: dict[str, Any], tick: int, outcome: str, now: float) -> None:
        played, self.tick = tick - self.tick, tick
        if played < 1:
            raise Violation(f"tick {tick} came after tick {tick - played}")
        if self._heard_at:
            self._heard_after(now - self._heard_at - (played - 1) * self._beat.interval)
        else:
            self.recorder.waits.end_given_up(self.game, now)
        self._heard_at = now
        self._ticked(self._beat, now, played)
        if self._last is None:
            return
        if outcome != "ok":
            self._reply_failed(outcome)
        if played == 1:
            before, reply = self._last
            action = read_action(reply.encode()) if outcome == "ok" else " "
            if not check_tick(before, action, request):
                self._fail(LOST_INPUT)
            elif outcome == "ok":
                self._answered(now - self._answered_at)
