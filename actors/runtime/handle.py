"""A live game, as every task but its world actor holds it."""

from collections.abc import Awaitable, Callable
from typing import Any

import trio

from actors.runtime import messages
from actors.runtime.actor_ref import ActorRef
from actors.runtime.channels import LazyEvent, Outbox, Recipient, drain
from actors.runtime.kind import Entrant
from actors.runtime.link import Link
from actors.runtime.services import Services
from actors.runtime.subscriber import Feed
from actors.runtime.supervision import TaskGroup
from actors.runtime.updates import Reason, Summary
from actors.storage.formats import GameState, Identity, Report
from actors.storage.journal import Journal
from worlds.contract.settings import BadSetting
from worlds.contract.world import Role, Seat


class Attachment:
    """One wire's side of one game, with the addresses at which it can be joined."""

    dialect: str | None = None  # For a wire that has several, if this is not the usual one.

    def __init__(self, udp_port: int | None = None, websocket_path: str | None = None) -> None:
        self.udp_port, self.websocket_path = udp_port, websocket_path

    def add_bot(self, entrant: Entrant) -> Link | None:
        """None if this wire calls no bots. Raises `BadSetting` for a bad URL."""
        return None


class GameHandle:
    """It holds the send ends of the actor's channels, and facts that never change.

    Requests take effect in the order sent, and none waits: `settled` waits for them.
    """

    def __init__(self, actor: ActorRef, services: Services, journal: Journal) -> None:
        """It only copies from the journal."""
        self._actor, self.kind = actor, services.kind
        self.id, self.number = journal.header.id, journal.header.number
        self.seed, self.label = journal.record.seed, journal.record.label
        self.had_room = journal.record.room is not None
        self.access = journal.record.access
        self.rules = type(journal.world)
        self.settings: Any = journal.world.state.settings
        self.metrics, self.kind_metrics = services.metrics, services.kind_metrics
        self.metronome, self.spare = services.metronome, services.spare
        self.attachments: list[Attachment] = []  # Until it has ended.
        self.clients: dict[Link, str] = {}  # Their addresses, for bans. Until it has ended.
        self.tasks = TaskGroup(services.metrics, self.id)
        self.over = LazyEvent()  # Set when the world has stopped.
        self.closed = LazyEvent()  # Set when its wires have stopped too.

    @property
    def summary(self) -> Summary:
        return self._actor.summary

    @property
    def wakes_on_input(self) -> bool:
        """If not, an input does nothing until the next tick."""
        return self._actor.wakes_on_input

    @property
    def ending(self) -> Reason | None:
        """None while the game is live."""
        return self._actor.summary.ending

    def join(
        self,
        name: str,
        role: Role,
        outbox: Recipient,
        binding: str = "",
        feed: Feed = Feed.UPDATES,
        player: Identity | None = None,
    ) -> Link:
        """The outbox gets its feed, or a dismissal that says why not.

        `binding` is what the wire will need, after a restart, to find this client again.
        """
        link = Link(self._actor, outbox, feed)
        player_id = player.id if player else ""
        self._actor.request(messages.Join(link.subscriber, name, role, binding, player_id))
        return link

    def add_bot(self, entrant: Entrant) -> Link:
        """A built-in bot's link only reports its seat, or why it has none. Raises `BadSetting`."""
        if entrant.url in self.kind.bots:
            return self.join(entrant.name, Role.BOT, Outbox(1), entrant.url)
        for attachment in self.attachments:
            if link := attachment.add_bot(entrant):
                return link
        choices = ", ".join(self.kind.bots)
        raise BadSetting("url", f"{self.kind.name} takes only its built-in bots: {choices}")

    def take_over(
        self, previous: Link | Seat, outbox: Recipient, feed: Feed = Feed.UPDATES
    ) -> Link:
        """From another link, or a recovered game's seat by its name."""
        link = Link(self._actor, outbox, feed)
        holder = previous.subscriber if isinstance(previous, Link) else previous
        self._actor.request(messages.TakeOver(link.subscriber, holder))
        return link

    def watch(self, outbox: Recipient, feed: Feed) -> Link:
        """As an onlooker, who has no seat. The feed is of views or of drawings."""
        link = Link(self._actor, outbox, feed)
        self._actor.request(messages.Watch(link.subscriber))
        return link

    def remove(self, seat: Seat, occupant: str | None = None) -> None:
        """With an `occupant` from the summary, it removes nobody who has come since."""
        self._actor.request(messages.Remove(seat, occupant))

    async def try_to_remove(self, seat: Seat, occupant: str) -> bool:
        """False if they were no longer there, or the game ended first."""
        reply, answer = trio.open_memory_channel[bool](1)  # It gets one answer at most.
        self._actor.request(messages.Remove(seat, occupant, reply))
        await self.settled()
        return any(drain(answer))

    async def copy(self) -> bytes | None:
        """The world, for `rules.restore`. None if the game ended first."""
        reply, answer = trio.open_memory_channel[bytes](1)  # It gets one answer at most.
        self._actor.request(messages.Copy(reply))
        await self.settled()
        return next(iter(drain(answer)), None)

    def note_client(self, link: Link, address: str) -> None:
        """Says where a link's client is, so that a ban of that address can remove it."""
        if self.ending is None:
            self.clients = {one: at for one, at in self.clients.items() if one.dismissal is None}
            self.clients[link] = address

    def pause(self, paused: bool) -> None:
        self._actor.request(messages.Pause(paused))

    def hold(self, held: bool) -> None:
        self._actor.request(messages.Hold(held))

    def begin(self) -> None:
        """Starts the countdown of its waiting room, if enough players are there."""
        self._actor.request(messages.Begin())

    def choose_bots(self, name: str) -> None:
        """One of `kind.bots`, for all the built-in bots of a game that is in its waiting room."""
        self._actor.request(messages.ChooseBots(name))

    def set_note(self, note: str) -> None:
        """Stores what a wire will need after a restart, such as its port."""
        self._actor.request(messages.SetNote(note))

    def end(self, reason: Reason = Reason.FINISHED) -> None:
        """With `Reason.SHUTDOWN` the game only stops here, and goes on from the store."""
        self._actor.request(messages.End(reason))

    async def settled(self) -> Summary:
        """Waits until all that was sent so far has been handled. Cancelling withdraws nothing."""
        reply, answer = trio.open_memory_channel[Summary](1)  # It gets one answer.
        self._actor.request(messages.Settle(reply))
        return await answer.receive()

    def spawn(self, part: str, job: Callable[[], Awaitable[None]]) -> None:
        """Runs a wire's task behind a boundary. It is cancelled soon after the game ends."""
        if self.ending is None:
            self.tasks.start(part, job)

    def report(self) -> Report:
        summary = self.summary
        attached = self.attachments if summary.ending is None else []
        port = next((one.udp_port for one in attached if one.udp_port), None)
        path = next((one.websocket_path for one in attached if one.websocket_path), None)
        facts = self.id, self.kind.name, summary.state, summary.tick, list(summary.players)
        dialect = next((one.dialect for one in attached if one.dialect), None)
        is_full = summary.is_full and summary.ending is None
        return Report(
            *facts, None, port, path, access=self.access, dialect=dialect, is_full=is_full
        )

    @property
    def paused_until(self) -> float:
        """The last moment, up to now, at which the game was paused or in its waiting room."""
        summary = self.summary
        is_paused = summary.state is GameState.PAUSED or summary.room is not None
        return trio.current_time() if is_paused else summary.resumed_at

    @property
    def excuses_silence(self) -> bool:
        """Whether its players have nothing to do for now."""
        return self.summary.paused_by_operator or self.summary.room is not None

    @property
    def is_tied_here(self) -> bool:
        """Whether it has a client that could not find its seat again on another node."""
        return not self.label and "" in self.summary.bindings.values()


Attach = Callable[[GameHandle], Attachment]  # For a recovered game it also takes up stored seats.
