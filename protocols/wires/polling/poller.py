"""One task for each bot, which turns a world's questions into HTTP polls."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol

import trio

from actors.runtime.channels import Outbox
from actors.runtime.handle import Attachment, GameHandle
from actors.runtime.kind import BUILT_IN, Entrant
from actors.runtime.link import Link
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Dismissal, Question
from actors.storage.formats import PollRecord
from protocols.wires.options import WireOptions, trace
from protocols.wires.polling.bot_url import BotUrl, Facts, read_bot_url
from protocols.wires.polling.client import BotClient
from protocols.wires.polling.outcome import BadReply, Outcome
from protocols.wires.seating import is_socket_binding
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role, Seat

_STRANGER = "stranger "  # Before the URL in a binding. No URL has a space.
# Questions pile up only while a poller is connecting. When full, only the newest is kept.
_QUESTION_LIMIT = 64
_SHORT_TICK_MS = 50
_KEPT_BYTES = 64  # Of each reply, in the replay.

Sit = Callable[[Outbox[Any]], Link]  # Takes a seat that is fed questions.


def check_url(url: str, built_in: Iterable[str]) -> None:
    """Raises `BadSetting` unless an admin's bot can be seated by it."""
    if url in (built_in := list(built_in)):
        return
    if url.lower().startswith(BUILT_IN):
        choices = f"; choose from {', '.join(built_in)}" if built_in else ""
        raise BadSetting("url", f"names no built-in bot{choices}")
    try:
        read_bot_url(url)
    except BadSetting as error:
        if not (built_in and url.isidentifier()):
            raise
        raise BadSetting("url", f"{error.reason}, or be one of {', '.join(built_in)}") from None


class PollCodec(Protocol):
    """What one game's polls say."""

    @property
    def after_a_miss(self) -> Any:
        """The action of a bot whose reply does not count. None passes."""

    def write_request(self, question: Question, seat: Seat) -> tuple[bytes, str]:
        """The body, and any header lines of the game's own."""

    def read_action(self, body: bytes) -> Any:
        """Raises `BadReply`."""


class Polling(Attachment):
    """The pollers of one game."""

    def __init__(self, game: GameHandle, options: WireOptions, codec: PollCodec) -> None:
        super().__init__()
        self.game, self._options, self.codec = game, options, codec
        self._replies = {
            outcome.value: game.metrics.bot_replies.labels(outcome) for outcome in Outcome
        }
        for seat, binding in game.summary.bindings.items():
            if not is_socket_binding(binding):
                url = binding.removeprefix(_STRANGER)
                sit = partial(game.take_over, seat, feed=Feed.QUESTIONS)
                self.seat(Entrant("", url, url != binding), sit)

    def add_bot(self, entrant: Entrant) -> Link:
        binding = _STRANGER + entrant.url if entrant.stranger else entrant.url
        join = partial(self.game.join, entrant.name, Role.PLAYER)
        return self.seat(entrant, partial(join, binding=binding, feed=Feed.QUESTIONS))

    def seat(self, entrant: Entrant, sit: Sit) -> Link:
        if "://" not in entrant.url:
            check_url(entrant.url, self.game.kind.bots)
        url = read_bot_url(entrant.url, self._options.guard if entrant.stranger else None)
        return Poller(self, url, sit).link

    def note(self, poll: PollRecord) -> None:
        self._replies[poll.outcome].inc()
        if self._options.trace:
            why = {"refused": poll.detail} if poll.detail else {}
            facts = {"game": self.game.id, "tick": poll.tick, "outcome": poll.outcome, **why}
            trace(self.game.kind.name, poll.seat, poll.start, **facts)


class Poller:
    def __init__(self, polling: Polling, url: BotUrl, sit: Sit) -> None:
        self._polling, self._url, game = polling, url, polling.game
        is_fast = getattr(game.settings, "pace", None) == "fast"
        hurried = is_fast or getattr(game.settings, "tick_ms", 0) < _SHORT_TICK_MS
        connections = game.metrics.connections.labels(game.kind.name)
        self._client = BotClient(url, game.metronome, connections, in_a_hurry=hurried)
        self._last_reply = "none"
        self.link = sit(outbox := Outbox[Question | Dismissal](_QUESTION_LIMIT))
        self._questions = outbox.updates
        game.spawn("poller", self.run)

    async def run(self) -> None:
        try:
            while isinstance(question := await self._questions.receive(), Question):
                if self.link.dismissal is None:
                    await self._poll(question)
        finally:
            self._client.close()

    async def _poll(self, question: Question) -> None:
        codec, link = self._polling.codec, self.link
        action, body, outcome, detail = codec.after_a_miss, b"", Outcome.OK, ""
        asked_at = trio.current_time()
        try:
            if asked_at >= question.deadline:
                raise BadReply(Outcome.LATE, "an earlier poll was still connecting")
            body = await self._client.post(lambda: self._request(question), question.deadline)
            action = codec.read_action(body)
        except BadReply as bad:
            outcome, detail = bad.outcome, bad.detail
            body = self._url.without_url(body or bad.body)
        if outcome is Outcome.OK and not link.is_in_time(question):
            outcome, detail = Outcome.LATE, "the tick had been played"
        self._last_reply = outcome.value
        ms = round((trio.current_time() - asked_at) * 1000)
        poll = PollRecord(question.tick, link.seat, outcome.value, ms, body[:_KEPT_BYTES], detail)
        link.answer(question, action, poll)
        self._polling.note(poll)

    def _request(self, question: Question) -> bytes:
        body, own_headers = self._polling.codec.write_request(question, self.link.seat)
        left_ms = int((question.deadline - trio.current_time()) * 1000)
        facts = Facts(self._polling.game.id, question.tick, own_headers, left_ms, self._last_reply)
        return self._url.request(body, facts)
