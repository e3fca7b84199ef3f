"""One seat's match, tick by tick, from the replay: what it was sent, and what came of its reply."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import msgspec

from actors.storage.formats import PollRecord
from actors.storage.replay import Playback, Replay
from protocols.arena.codec import RequestBodies, seat_headers
from protocols.arena.explaining import advice, effect
from protocols.competition.advice import cause
from protocols.competition.examiner import AccountedTick
from protocols.wires.polling.bot_url import Facts
from protocols.wires.polling.curl import curl_command
from protocols.wires.polling.outcome import Outcome
from worlds.arena.board import Board
from worlds.arena.world import Action, Arena
from worlds.contract.world import Seat


class SeatHistory:
    """Raises `BadReplay`. It is slow for a long match, and is safe in a thread."""

    def __init__(self, replay: Replay, seat: Seat) -> None:
        self._replay, self._seat = replay, seat
        # A tick that was asked for again after a restart has two, and the later one was played.
        self._replies = {
            reply.tick: reply
            for replies in replay.replies(Arena).values()
            for reply in replies
            if reply.seat == seat
        }
        self._last_replies = {
            later.tick: earlier.outcome for earlier, later in pairwise(self._replies.values())
        }
        self.outcomes = dict(Counter(reply.outcome for reply in self._replies.values()))

    def ticks(self, first: int = 0) -> Iterator[AccountedTick]:
        playback, before = Playback(self._replay, Arena), None
        for actions in playback.ticks():
            after = playback.world.view(None)
            assert isinstance(after, Board)
            follows = before is not None and before.tick + 1 == after.tick  # Not across a gap.
            if before and follows and before.tick >= first and self._seat in before.scores:
                tick_ms = playback.world.state.settings.tick_ms
                yield self._account(before, dict(actions).get(self._seat), after, tick_ms)
            before = after

    def _account(
        self, before: Board, action: Action | None, after: Board, tick_ms: int
    ) -> AccountedTick:
        seat, reply = self._seat, self._replies.get(before.tick)
        score = after.scores.get(seat, before.scores[seat])
        request, command, counted, words = None, None, True, "Dead, and so not asked."
        if seat in before.players:
            request = msgspec.json.decode(body := RequestBodies().encode(before, seat))
            headers = seat_headers(seat, before.scores[seat])
            last_reply = self._last_replies.get(before.tick, "none")
            facts = Facts(self._replay.result.id, before.tick, headers, tick_ms, last_reply)
            command = curl_command(body, facts)
            counted, words = _judge(before, seat, action, reply)
            if seat in after.scores and seat not in after.players:
                words += " Dies in fire."
        if change := score - before.scores[seat]:
            words += f" Score {change:+}."
        if reply is None:
            return AccountedTick(
                before.tick, request, None, None, None, action, counted, words, score, command
            )
        action = action if reply.outcome == Outcome.OK else None
        answer = reply.start.decode(errors="replace"), reply.outcome, reply.ms, action
        return AccountedTick(before.tick, request, *answer, counted, words, score, command)


def _judge(
    board: Board, seat: Seat, action: Action | None, reply: PollRecord | None
) -> tuple[bool, str]:
    if reply is not None and reply.outcome != Outcome.OK:
        outcome, detail = Outcome(reply.outcome), reply.detail
        mend = advice(outcome, detail, reply.start)
        return False, f"Stands still: {cause(outcome, detail)}. {mend}"
    if action is None:
        return False, f"Stands still: {cause(Outcome.LATE)}."
    return effect(board, seat, action)
