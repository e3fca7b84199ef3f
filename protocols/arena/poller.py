"""The arena's wire: one task for each bot, which turns the world's questions into HTTP polls."""

from collections.abc import Callable
from functools import partial

import trio
from msgspec import Struct

from actors.runtime.handle import Game
from actors.runtime.kind import Entrant, Wire
from actors.runtime.link import Link, Outbox
from actors.runtime.mailbox import Mailbox
from actors.runtime.messages import Dismissal, Question
from actors.storage.formats import PollRecord
from protocols.arena.codec import BadReply, Outcome, RequestBodies, read_action
from protocols.arena.opponents import OPPONENTS, Opponent
from protocols.wires.options import WireOptions, trace
from protocols.wires.polling.bot_url import BotUrl, Facts, read_bot_url
from protocols.wires.polling.client import BotClient
from protocols.wires.polling.guard import AddressGuard
from worlds.arena.world import STAND
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role, Seat

BUILT_IN = "builtin"  # In place of a URL.
_STRANGER = "stranger "  # Before the URL in a binding. No URL has a space.
# Questions pile up only while a poller is connecting. When full, only the newest is kept.
_QUESTION_LIMIT = 64
_SHORT_TICK_MS = 50
_KEPT_BYTES = 64  # Of each reply, in the replay.


def check_url(url: str) -> None:
    """Raises `BadSetting` unless an admin's bot can be seated by it."""
    if url == BUILT_IN or url in OPPONENTS:
        return
    if url.lower().startswith(BUILT_IN):
        raise BadSetting("url", f"names no built-in bot; choose from {', '.join(OPPONENTS)}")
    read_bot_url(url)


class Misses(Struct, frozen=True):
    """The polls of one seat that did not count."""

    count: int
    latest: str


class ArenaWire(Wire):
    def __init__(self, options: WireOptions, guard: AddressGuard, game: Game) -> None:
        self.game, self._options, self._guard = game, options, guard
        self.bodies = RequestBodies()
        self.misses: dict[Seat, Misses] = {}
        self.latest: dict[Seat, PollRecord] = {}
        self._replies = {
            outcome.value: game.metrics.bot_replies.labels(outcome) for outcome in Outcome
        }
        for seat, binding in game.record.bindings.items():
            url = binding.removeprefix(_STRANGER)
            self._seat(Entrant("", url, url != binding), partial(game.take_over, seat))

    def add_bot(self, entrant: Entrant) -> Link:
        if entrant.url == BUILT_IN:
            return self.game.add_built_in_bot(entrant.name)
        binding = _STRANGER + entrant.url if entrant.stranger else entrant.url
        join = partial(self.game.join, entrant.name, Role.PLAYER, binding=binding)
        return self._seat(entrant, join)

    def _seat(self, entrant: Entrant, sit: Callable[[Outbox], Link]) -> Link:
        if entrant.url in OPPONENTS:
            return Opponent(self.game, OPPONENTS[entrant.url], sit).link
        if entrant.url.startswith(BUILT_IN):
            check_url(entrant.url)
        target = read_bot_url(entrant.url, self._guard if entrant.stranger else None)
        return Poller(self, target, sit).link

    def record(self, reply: PollRecord) -> None:
        seat, outcome, detail = reply.seat, reply.outcome, reply.detail
        self.game.journal.add(reply)
        self.latest[seat] = reply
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
    def __init__(self, wire: ArenaWire, target: BotUrl, sit: Callable[[Outbox], Link]) -> None:
        self._wire, self._url = wire, target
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
            body = self._url.without_url(body or bad.body)
        if not self.link.answer(question, action) and outcome is Outcome.OK:
            outcome, detail = Outcome.LATE, "the tick had been played"
        self._last_reply = outcome.value
        ms = round((trio.current_time() - asked_at) * 1000)
        start = body[:_KEPT_BYTES]
        self._wire.record(
            PollRecord(question.tick, self.link.seat, self._last_reply, ms, start, detail)
        )

    def _request(self, question: Question) -> bytes:
        letter = self.link.seat
        body = self._wire.bodies.encode(question.view, letter)
        left_ms = int((question.deadline - trio.current_time()) * 1000)
        game, score = self._wire.game.id, question.view.scores[letter]
        return self._url.request(
            body, Facts(game, question.tick, letter, score, left_ms, self._last_reply)
        )
