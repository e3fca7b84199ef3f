"""The arena's wire: one task for each bot, which turns the world's questions into HTTP polls."""

from collections.abc import Callable
from functools import partial

import trio
from msgspec import Struct

from actors.game import Game
from actors.kind import Entrant, Wire
from actors.link import Link, Outbox
from actors.mailbox import Mailbox
from actors.messages import Dismissal, Question
from actors.storage.formats import Reply
from protocols.arena.client import BotClient
from protocols.arena.codec import BadReply, Outcome, RequestBodies, read_action
from protocols.arena.target import Target, read_target
from protocols.options import WireOptions, trace
from worlds.arena.world import STAND
from worlds.world import Role, Seat

BUILT_IN = "builtin"  # In place of a URL.
# Questions pile up only while a poller is connecting. When full, only the newest is kept.
_QUESTION_LIMIT = 64
_SHORT_TICK_MS = 50
_KEPT_BYTES = 64  # Of each reply, in the replay.


class Misses(Struct, frozen=True):
    """The polls of one seat that did not count."""

    count: int
    latest: str


class ArenaWire(Wire):
    def __init__(self, options: WireOptions, game: Game) -> None:
        self.game, self._options = game, options
        self.bodies = RequestBodies()
        self.misses: dict[Seat, Misses] = {}
        self._replies = {
            outcome.value: game.metrics.bot_replies.labels(outcome) for outcome in Outcome
        }
        for seat, url in game.record.bindings.items():
            Poller(self, read_target(url), partial(game.take_over, seat))

    def add_bot(self, entrant: Entrant) -> Link:
        if entrant.url == BUILT_IN:
            return self.game.add_built_in_bot(entrant.name)
        join = partial(self.game.join, entrant.name, Role.PLAYER, binding=entrant.url)
        return Poller(self, read_target(entrant.url), join).link

    def record(self, reply: Reply, detail: str) -> None:
        seat, outcome = reply.seat, reply.outcome
        self.game.journal.add(reply)
        self._replies[outcome].inc()
        if outcome != Outcome.OK:
            count = self.misses[seat].count if seat in self.misses else 0
            said = f" ({reply.start!r})" if reply.start else ""
            self.misses[seat] = Misses(count + 1, f"{outcome}: {detail}{said}")
        if self._options.trace:
            why = {"refused": detail} if detail else {}
            facts = {"game": self.game.id, "tick": reply.tick, "outcome": outcome, **why}
            trace("arena", seat, reply.start, **facts)


class Poller:
    def __init__(self, wire: ArenaWire, target: Target, sit: Callable[[Outbox], Link]) -> None:
        self._wire, self._target = wire, target
        game, connections = wire.game, wire.game.metrics.connections.labels("arena")
        hurried = game.settings.pace == "fast" or game.settings.tick_ms < _SHORT_TICK_MS
        self._client = BotClient(target, game.metronome, connections, in_a_hurry=hurried)
        self._questions: Mailbox[Question | Dismissal] = Mailbox(_QUESTION_LIMIT)
        self._last_reply = "none"
        self.link = sit(self._questions)
        game.spawn("poller", self.run)

    async def run(self) -> None:
        try:
            while self.link.dismissal is None:
                for question in await self._questions.take():
                    if isinstance(question, Question) and self.link.dismissal is None:
                        await self._poll(question)
        finally:
            self._client.close()

    async def _poll(self, question: Question) -> None:
        action, body, outcome, detail = STAND, b"", Outcome.OK, ""
        asked_at = trio.current_time()
        try:
            if asked_at >= question.deadline:
                raise BadReply(Outcome.LATE, "an earlier poll was still connecting")
            body = await self._client.post(lambda: self._request(question), question.deadline)
            action = read_action(body)
        except BadReply as bad:
            outcome, detail = bad.outcome, bad.detail
            body = self._target.without_url(body or bad.body)
        if not self.link.answer(question, action) and outcome is Outcome.OK:
            outcome, detail = Outcome.LATE, "the tick had been played"
        self._last_reply = outcome.value
        ms = round((trio.current_time() - asked_at) * 1000)
        reply = Reply(question.tick, self.link.seat, self._last_reply, ms, body[:_KEPT_BYTES])
        self._wire.record(reply, detail)

    def _request(self, question: Question) -> bytes:
        letter = self.link.seat
        body = self._wire.bodies.encode(question.view, letter)
        headers = (
            f"Content-Length: {len(body)}\r\n"
            f"X-Tickhall-Game: {self._wire.game.id}\r\n"
            f"X-Tickhall-Tick: {question.tick}\r\n"
            f"X-Tickhall-Letter: {letter}\r\n"
            f"X-Tickhall-Score: {question.view.scores[letter]}\r\n"
            f"X-Tickhall-Deadline-Ms: {int((question.deadline - trio.current_time()) * 1000)}\r\n"
            f"X-Tickhall-Last-Reply: {self._last_reply}\r\n\r\n"
        )
        return self._target.head + headers.encode() + body  # One write: simple bots read just once.
