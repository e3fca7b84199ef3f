"""Checks a bot: polls it as a match does, on set positions, and says what came of each."""

from collections.abc import Sequence
from typing import Annotated

import trio
from msgspec import Meta, Struct

from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from protocols.competition.examiner import Examiner, Position
from protocols.wires.polling.bot_url import BotUrl, Facts
from protocols.wires.polling.client import BotClient
from protocols.wires.polling.curl import curl_command
from protocols.wires.polling.outcome import BadReply, Outcome

_GRACE_S = 1.0  # A check waits this much longer than a match, to say how late a reply is.
_SHOWN_BYTES = 64


class CheckedPosition(Struct):
    position: str
    outcome: Outcome
    ms: int
    reply: str
    action: str | None
    verdict: str
    advice: str
    command: Annotated[str, Meta(description="A shell command that sends it again.")] = ""


class BotCheck(Struct):
    passed: bool
    summary: str
    deadline_ms: int
    advice: list[str]
    positions: list[CheckedPosition]


async def check_bot(
    target: BotUrl, examiner: Examiner, positions: Sequence[Position], deadline_ms: int
) -> BotCheck:
    """It passes if every reply would count in a match, however badly it plays."""
    metronome = Metronome(metrics := Metrics())
    client = BotClient(target, metronome, metrics.connections.labels("check"), in_a_hurry=True)
    checker = _Checker(client, target, examiner, deadline_ms)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(metronome.run)
        try:
            await checker.run(positions)
        finally:
            client.close()
        nursery.cancel_scope.cancel()
    return _sum_up(checker.checked, len(positions), deadline_ms)


class _Checker:
    def __init__(
        self, client: BotClient, target: BotUrl, examiner: Examiner, deadline_ms: int
    ) -> None:
        self._examiner = examiner
        self._client, self._url, self._deadline_ms = client, target, deadline_ms
        self.checked: list[CheckedPosition] = []

    async def run(self, positions: Sequence[Position]) -> None:
        """Stops at a bot that cannot be reached or never answers: more would only take time."""
        started = trio.current_time()
        try:
            await self._client.connect()  # A match keeps its connection, so this is not timed.
        except BadReply as bad:
            self._note(positions[0], self._failure(positions[0], bad, _ms_since(started)))
            return
        for position in positions:
            self._note(position, latest := await self._poll(position))
            if latest.ms >= self._deadline_ms + 900 * _GRACE_S:
                return

    def _note(self, position: Position, result: CheckedPosition) -> None:
        result.command = curl_command(*self._next_poll(position))
        self.checked.append(result)

    def _next_poll(self, position: Position) -> tuple[bytes, Facts]:
        last_reply = self.checked[-1].outcome.value if self.checked else "none"
        facts = Facts("check", position.tick, position.headers, self._deadline_ms, last_reply)
        return position.body, facts

    async def _poll(self, position: Position) -> CheckedPosition:
        request = self._url.request(*self._next_poll(position))
        started, body = trio.current_time(), b""
        try:
            give_up_at = started + self._deadline_ms / 1000 + _GRACE_S
            body = await self._client.post(lambda: request, give_up_at)
            judgement = position.judge(body)
        except BadReply as bad:
            bad.body = body or bad.body
            return self._failure(position, bad, _ms_since(started))
        if (ms := _ms_since(started)) > self._deadline_ms:
            detail = f"it came {ms - self._deadline_ms} ms after the deadline"
            late = self._failure(position, BadReply(Outcome.LATE, detail, body), ms)
            late.advice = f"Answer within {self._deadline_ms} ms, the network's time included."
            return late
        return CheckedPosition(position.title, Outcome.OK, ms, _text(body), *judgement)

    def _failure(self, position: Position, bad: BadReply, ms: int) -> CheckedPosition:
        verdict = f"Does not count: {bad.detail}."
        mend = self._examiner.advice(bad.outcome, bad.detail, bad.body, bad.location)
        said = _text(self._url.without_url(bad.body))
        return CheckedPosition(position.title, bad.outcome, ms, said, None, verdict, mend)


def _ms_since(started: float) -> int:
    return round((trio.current_time() - started) * 1000)


def _text(body: bytes) -> str:
    return body[:_SHOWN_BYTES].decode(errors="replace")


def _sum_up(checked: list[CheckedPosition], positions: int, deadline_ms: int) -> BotCheck:
    failed = [one for one in checked if one.outcome is not Outcome.OK]
    slowest = max(one.ms for one in checked)
    mends = list(dict.fromkeys(one.advice for one in failed))
    if len(checked) < positions:
        summary = f"The check stopped at position {len(checked)}, where the bot gave no reply."
    elif failed:
        summary = f"{len(failed)} of {len(checked)} replies would not count in a match."
    else:
        summary = f"All {len(checked)} replies count. The slowest took {slowest} ms."
        if slowest > deadline_ms / 2:
            mends.append(f"That is close to the deadline of {deadline_ms} ms.")
    return BotCheck(not failed, summary, deadline_ms, mends, checked)
