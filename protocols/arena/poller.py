"""The arena's wire: one task for each bot, which turns the world's questions into HTTP polls."""

import trio
from msgspec import Struct

from actors.game import Game
from actors.kind import Entrant, Wire
from actors.link import Link
from actors.mailbox import Mailbox
from actors.messages import Dismissal, Question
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


class Misses(Struct, frozen=True):
    """The polls of one seat that did not count."""

    count: int
    latest: str


class ArenaWire(Wire):
    def __init__(self, options: WireOptions, game: Game) -> None:
        self.game, self._options = game, options
        self.bodies = RequestBodies()
        self.misses: dict[Seat, Misses] = {}
        self._replies = {outcome: game.metrics.bot_replies.labels(outcome) for outcome in Outcome}

    def add_bot(self, entrant: Entrant) -> Link:
        if entrant.url == BUILT_IN:
            return self.game.add_built_in_bot(entrant.name)
        poller = Poller(self, entrant.name, read_target(entrant.url))
        self.game.spawn("poller", poller.run)
        return poller.link

    def record(self, seat: Seat, tick: int, body: bytes, outcome: Outcome, detail: str) -> None:
        self._replies[outcome].inc()
        if outcome is not Outcome.OK:
            count = self.misses[seat].count if seat in self.misses else 0
            self.misses[seat] = Misses(count + 1, f"{outcome}: {detail}")
        if self._options.trace:
            why = {"refused": detail} if detail else {}
            trace("arena", seat, body, game=self.game.id, tick=tick, outcome=outcome.value, **why)


class Poller:
    def __init__(self, wire: ArenaWire, name: str, target: Target) -> None:
        self._wire, self._head = wire, target.head
        game, connections = wire.game, wire.game.metrics.connections.labels("arena")
        hurried = game.settings.pace == "fast" or game.settings.tick_ms < _SHORT_TICK_MS
        self._client = BotClient(target, game.metronome, connections, in_a_hurry=hurried)
        self._questions: Mailbox[Question | Dismissal] = Mailbox(_QUESTION_LIMIT)
        self._last_reply = "none"
        self.link = wire.game.join(name, Role.PLAYER, self._questions)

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
        try:
            if trio.current_time() >= question.deadline:
                raise BadReply(Outcome.LATE, "an earlier poll was still connecting")
            body = await self._client.post(lambda: self._request(question), question.deadline)
            action = read_action(body)
        except BadReply as bad:
            outcome, detail = bad.outcome, bad.detail
        if not self.link.answer(question, action) and outcome is Outcome.OK:
            outcome, detail = Outcome.LATE, "the tick had been played"
        self._last_reply = outcome.value
        self._wire.record(self.link.seat, question.tick, body, outcome, detail)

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
        return self._head + headers.encode() + body  # One write: simple bots read just once.
