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
from actors.runtime.updates import Dismissal, Question, Reason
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
KEPT_BYTES = 64  # Of each reply, in the replay.
_OK = Outcome.OK.value  # An enum's members are slow to look up.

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
    def reads_text(self) -> bool:
        """Whether a reply is plain text, and not JSON."""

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
        self._replies = game.metrics.bot_replies.start(Outcome)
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

    def note_address(self, link: Link, address: str) -> None:
        """Of a stranger's bot. No ban touches one that the admin chose."""
        self.game.note_client(link, address)
        if self._options.gate.bans.of_address(address):
            link.leave(Reason.REMOVED)

    def note(self, poll: PollRecord) -> None:
        self._replies[poll.outcome] += 1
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
        self._outbox = Outbox[Question | Dismissal | None](_QUESTION_LIMIT)  # None only wakes it.
        self.link = sit(self._outbox)
        on_connect = partial(polling.note_address, self.link)
        self._client = BotClient(
            url, game.metronome, connections, in_a_hurry=hurried, on_connect=on_connect
        )
        self._last_reply = "none"
        self._question: Question | None = None  # Until its poll is over.
        self._asked_at = 0.0
        game.spawn("poller", self.run)

    async def run(self) -> None:
        client, receive = self._client, self._outbox.updates.receive
        read_clock = self._polling.game.metronome.now
        try:
            while True:
                message = await receive()
                if self._question is not None:
                    await self._poll(self._question)
                if isinstance(message, Dismissal):
                    return
                if message is None or self.link.subscriber.dismissal is not None:
                    continue
                self._question, self._asked_at = message, (now := read_clock())
                if now >= message.deadline:
                    self._miss(BadReply(Outcome.LATE, "an earlier poll was still connecting"))
                elif client.is_watched:
                    client.post_nowait(self._request(message, now), now, message.deadline, self)
                else:
                    await self._poll(message)
        finally:
            client.close()

    def resume_soon(self) -> None:
        self._outbox.offer(None)

    async def _poll(self, question: Question) -> None:
        try:
            body = await self._client.post(
                lambda: self._request(question, trio.current_time()), question.deadline
            )
        except BadReply as bad:
            self._miss(bad)
        else:
            self.take_reply(body, trio.current_time())

    def take_reply(self, body: bytes, now: float) -> None:
        try:
            action = self._polling.codec.read_action(body)
        except BadReply as bad:
            self._miss(bad, body)
            return
        if self._question is not None and self.link.is_in_time(self._question):
            self._answer(action, _OK, body, "", now)
        else:
            self._answer(action, Outcome.LATE.value, body, "the tick had been played", now)

    def _miss(self, bad: BadReply, body: bytes = b"") -> None:
        action, body = self._polling.codec.after_a_miss, self._url.without_url(body or bad.body)
        self._answer(action, bad.outcome.value, body, bad.detail, trio.current_time())

    def _answer(self, action: object, outcome: str, body: bytes, detail: str, now: float) -> None:
        question, self._question, self._last_reply = self._question, None, outcome
        assert question is not None
        ms, seat = round((now - self._asked_at) * 1000), self.link.subscriber.seat
        poll = PollRecord(question.tick, seat, outcome, ms, body[:KEPT_BYTES], detail)
        self.link.answer(question, action, poll)
        self._polling.note(poll)

    def _request(self, question: Question, now: float) -> bytes:
        polling = self._polling
        body, own_headers = polling.codec.write_request(question, self.link.subscriber.seat)
        left_ms = int((question.deadline - now) * 1000)
        facts = Facts(polling.game.id, question.tick, own_headers, left_ms, self._last_reply)
        return self._url.request(body, facts)
