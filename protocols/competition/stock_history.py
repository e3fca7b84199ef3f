"""One seat's match on the stock polling wire, from the replay: each request, and its outcome."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from actors.competition.match_games import position_hash
from actors.runtime.updates import Question
from actors.storage import formats
from actors.storage.formats import PollRecord
from actors.storage.replay import Playback, Replay
from protocols.competition.advice import cause
from protocols.competition.examiner import AccountedTick, Examiner
from protocols.wires.polling.bot_url import Facts
from protocols.wires.polling.curl import curl_command
from protocols.wires.polling.outcome import BadReply, Outcome
from protocols.wires.polling.poller import PollCodec
from worlds.contract.world import AnyWorld, Seat

HOLDS_UP = "If the game waits for its move, a bot that keeps answering so forfeits the match."


def request_for(codec: PollCodec, world: AnyWorld, seat: Seat) -> tuple[bytes, str]:
    """The body and the game's own headers, if this seat were asked now."""
    return codec.write_request(Question(world.view(seat), world.state.tick, 0, True), seat)


class StockHistory:
    def __init__(
        self,
        replay: Replay,
        seat: Seat,
        rules: type[AnyWorld],
        codec: PollCodec,
        examiner: Examiner,
        *,
        waits_for_moves: bool,
    ) -> None:
        self._replay, self._seat, self._rules, self._codec = replay, seat, rules, codec
        self._examiner, self._waits_for_moves = examiner, waits_for_moves
        polls = [one for some in replay.replies(rules).values() for one in some if one.seat == seat]
        self.outcomes = dict(Counter(poll.outcome for poll in polls))
        # By tick, each with how the one before it went. A game that waits asks again at one tick.
        self._polls: dict[int, list[tuple[PollRecord, str]]] = {}
        for poll, last in zip(polls, ["none", *(one.outcome for one in polls)], strict=False):
            self._polls.setdefault(poll.tick, []).append((poll, last))

    def ticks(self, first: int = 0) -> Iterator[AccountedTick]:
        asked, before = None, ""
        for world, actions in self._states():
            if asked is not None:
                yield self._with_effect(asked, before, world, dict(actions).get(self._seat))
            asked, tick = None, world.state.tick
            if tick >= first and tick in self._polls and self._seat in world.seats():
                asked = self._asked(world)
                before = position_hash(world) if self._waits_for_moves else ""
        if asked is not None:
            yield asked

    def _states(self) -> Iterator[tuple[AnyWorld, list[tuple[Seat, Any]]]]:
        """The world as bots were shown it, with the actions that led there."""
        if self._replay.result.tick:
            playback = Playback(self._replay, self._rules)
            for actions in playback.ticks():
                yield playback.world, actions
            return
        # A playback shows a game with no ticks only as it was after its end.
        world = self._rules.restore(self._replay.chunks[0].start or b"")
        for entry in formats.read_parts(self._rules, self._replay.chunks[0].parts):
            if isinstance(entry, formats.Join):
                formats.apply(world, entry)
        yield world, []

    def _asked(self, world: AnyWorld) -> AccountedTick:
        tick, game = world.state.tick, self._replay.result.id
        polls = self._polls[tick]
        failed = [one for one in polls if one[0].outcome != Outcome.OK]
        poll, last_reply = (failed or polls)[-1]
        counted, words = self._judge(poll)
        if len(polls) > 1:
            words += f" It was asked {len(polls)} times."
        body, headers = request_for(self._codec, world, self._seat)
        deadline_ms = self._examiner.deadline_ms(world.state.settings)
        facts = Facts(game, tick, headers, deadline_ms, last_reply)
        return AccountedTick(
            tick=tick,
            request=msgspec.json.decode(body),
            reply=poll.start.decode(errors="replace"),
            outcome=poll.outcome,
            ms=poll.ms,
            action=None,
            counted=counted,
            explanation=words,
            score=self._score(world),
            command=curl_command(body, facts),
        )

    def _judge(self, poll: PollRecord) -> tuple[bool, str]:
        if (outcome := Outcome(poll.outcome)) is not Outcome.OK:
            mend = self._examiner.advice(outcome, poll.detail, poll.start)
            return False, f"Does not count: {cause(outcome, poll.detail)}. {mend}"
        with suppress(BadReply):  # Only the start of a long reply is kept.
            if self._codec.read_action(poll.start) is None:
                return (
                    (False, f"Passes. {HOLDS_UP}") if self._waits_for_moves else (True, "Passes.")
                )
        return True, "Counts."

    def _with_effect(
        self, asked: AccountedTick, before: str, after: AnyWorld, action: Any
    ) -> AccountedTick:
        if after.state.tick != asked.tick + 1:  # The replay has a gap.
            return asked
        if action is not None:
            asked.action = msgspec.json.encode(action).decode()
            if asked.counted and before and position_hash(after) == before:
                asked.counted, asked.explanation = False, f"The rules ignore it. {HOLDS_UP}"
        if change := self._score(after, asked.score) - asked.score:
            asked.score += change
            asked.explanation += f" Score {change:+}."
        return asked

    def _score(self, world: AnyWorld, otherwise: int = 0) -> int:
        return next((one.score for one in world.standings() if one.id == self._seat), otherwise)
