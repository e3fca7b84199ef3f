"""A user's bot in one seat of one game. It is told and heard through the game's wire."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from actors.runtime.cadence import OnClock
from actors.runtime.updates import Question
from actors.storage.formats import PollRecord
from protocols.wires.actions import BadAction
from protocols.wires.conversation import Conversation, Request
from protocols.wires.polling.bot_url import Facts
from protocols.wires.polling.outcome import BadReply, Outcome
from protocols.wires.polling.poller import KEPT_BYTES, PollCodec
from tickhall.offline.callers import FunctionCaller, UrlCaller
from tickhall.offline.functions import encode_answer
from tickhall.offline.game import OfflineGame
from tickhall.offline.plan import Cause
from tickhall.offline.watchdog import Miss
from worlds.contract.world import Seat

_MOST_MESSAGES = 16  # In one turn of a game on a clock.
# What a server would have seen of a bot that failed so.
_OUTCOMES = {
    Cause.RAISED: Outcome.BAD_STATUS,
    Cause.CRASHED: Outcome.REFUSED,
    Cause.NOT_ASKED: Outcome.LATE,
}


class Player(ABC):
    def __init__(self, game: OfflineGame, seat: Seat) -> None:
        self.game, self.seat = game, seat

    @property
    def is_asked(self) -> bool:
        return self.game.world.can_act(self.seat)

    @abstractmethod
    def move(self) -> Sequence[Any]:
        """Its actions for this turn. Raises `Miss`."""

    @abstractmethod
    def miss(self, miss: Miss) -> Sequence[Any]:
        """Its actions for a turn that it has lost."""


class PolledPlayer(Player):
    def __init__(
        self,
        game: OfflineGame,
        seat: Seat,
        caller: FunctionCaller | UrlCaller,
        codec: PollCodec,
        game_id: str,
        deadline_ms: int,
    ) -> None:
        super().__init__(game, seat)
        self._caller, self._codec = caller, codec
        self._game_id, self._deadline_ms = game_id, deadline_ms
        self._first_turn = int(issubclass(game.plugin.cadence, OnClock))  # It polls after a tick.
        self._last_reply, self._took_s = "none", 0.0

    @property
    def is_asked(self) -> bool:
        return self.game.turn >= self._first_turn and self.game.world.can_act(self.seat)

    def move(self) -> Sequence[Any]:
        world = self.game.world
        question = Question(world.view(self.seat), world.state.tick, 0)
        body, headers = self._codec.write_request(question, self.seat)
        facts = Facts(self._game_id, question.tick, headers, self._deadline_ms, self._last_reply)
        began = time.monotonic()
        try:
            if isinstance(caller := self._caller, UrlCaller):
                reply = caller.post(body, facts)
            else:
                reply = caller.post(self.game.turn, body, facts, is_text=self._codec.reads_text)
        finally:
            self._took_s = time.monotonic() - began
        try:
            action = self._codec.read_action(reply)
        except BadReply as bad:
            raise Miss(Cause.INVALID, bad.detail, body=reply) from None
        return self._answer(action, "ok", reply, "")

    def miss(self, miss: Miss) -> Sequence[Any]:
        outcome = _OUTCOMES.get(miss.cause, miss.cause).value
        return self._answer(self._codec.after_a_miss, outcome, miss.body, miss.detail)

    def _answer(self, action: Any, outcome: str, body: bytes, detail: str) -> Sequence[Any]:
        game, ms = self.game, round(self._took_s * 1000)
        self._last_reply, self._took_s = outcome, 0.0
        if game.history is not None:
            tick = game.world.state.tick
            game.history.append(PollRecord(tick, self.seat, outcome, ms, body[:KEPT_BYTES], detail))
        return () if action is None else (action,)


class SocketPlayer(Player):
    """Each turn it is given the messages that have come since its last."""

    def __init__(
        self,
        game: OfflineGame,
        seat: Seat,
        caller: FunctionCaller,
        conversation: Conversation,
        updates: list[Any],
    ) -> None:
        super().__init__(game, seat)
        self._caller, self._conversation, self._updates = caller, conversation, updates
        self._refusals: list[Any] = []

    def move(self) -> Sequence[Any]:
        game = self.game
        sent = self._refusals + self._conversation.messages(game.world, self._updates)
        self._refusals.clear()
        self._updates.clear()
        answer = self._caller.ask(game.turn, sent)
        answers = answer if isinstance(answer, list | tuple) else [answer]
        # Where each action is a tick, a bot with more would move faster than the others.
        if len(answers) > (most := 1 if game.ticks_on_input else _MOST_MESSAGES):
            raise Miss(Cause.INVALID, f"it sent {len(answers)} messages, and a turn takes {most}")
        meanings = [self._read(one) for one in answers if one is not None]
        if Request.LEAVE in meanings:
            game.leave(self.seat)
            return ()
        if Request.WHOLE_VIEW in meanings:
            self._updates.append(game.world.view(self.seat))
        return [one for one in meanings if not isinstance(one, Request)]

    def _read(self, answer: object) -> Any:
        conversation = self._conversation
        try:
            message = encode_answer(answer, is_text=True)
        except ValueError as error:
            raise Miss(Cause.INVALID, str(error)) from None
        try:
            return conversation.read(message)
        except BadAction as error:
            self._refusals.append(conversation.refusal(str(error)))
            raise Miss(Cause.INVALID, str(error), body=message) from None

    def miss(self, miss: Miss) -> Sequence[Any]:
        return ()
