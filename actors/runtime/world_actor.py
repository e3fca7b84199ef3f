"""The task that owns one world.

Nothing else holds its journal, its world or its seats, and it holds no socket. While the game is
live it waits only for requests, and for spare time when it has no deadline. Each turn reads what
has come, plays what is due, publishes a summary, and sends what is new to the store writer.
"""

import math
from functools import partial
from types import MappingProxyType
from typing import Any, assert_never

import trio

from actors.runtime import messages
from actors.runtime.actor_ref import INPUTS, REQUESTS, ActorRef
from actors.runtime.audience import Audience
from actors.runtime.bots import Bots
from actors.runtime.cadence import TURN_S
from actors.runtime.channels import Outbox, drain
from actors.runtime.faults import FaultCount, seats_at_fault
from actors.runtime.kind import BUILT_IN, count_poll
from actors.runtime.messages import Input, Message, Request
from actors.runtime.room import WaitingRoom
from actors.runtime.saving import Saving
from actors.runtime.seat_events import SeatEvents
from actors.runtime.seats import Seats
from actors.runtime.services import Services
from actors.runtime.subscriber import Feed, Subscriber
from actors.runtime.supervision import report_fault
from actors.runtime.updates import Reason, Summary
from actors.storage.formats import GameState, Report
from actors.storage.journal import Journal
from worlds.contract.world import Role, Seat, Updates


class WorldActor:
    __slots__ = (
        *("_audience", "_bots", "_cadence", "_cut_short", "_ending", "_faults", "_held"),
        *("_in_hand", "_journal", "_quiet_inputs", "_requests", "_resumed_at", "_room"),
        *("_saving", "_seats", "_spare", "_state", "_unread"),
        *("inputs", "metrics", "metronome", "ref", "running", "wake"),
    )

    def __init__(self, journal: Journal, services: Services) -> None:
        self._journal, self._spare, kind = journal, services.spare, services.kind
        self.metronome, self.metrics = services.metronome, services.kind_metrics
        self._cadence = kind.cadence(journal.world.state.settings)
        to_requests, self._requests = trio.open_memory_channel[Any](REQUESTS)
        to_inputs = self._quiet_inputs = None
        if not self._cadence.wakes_on_input:
            to_inputs, self._quiet_inputs = trio.open_memory_channel[Any](INPUTS)
        self.ref = ActorRef(to_requests, to_inputs, self.metrics)
        self.wake = self.ref.wake
        self.inputs: list[Input] = []
        self._audience = Audience(journal, services)
        self._bots = Bots(journal, kind, services.bot_threads)
        self._seats = Seats(journal, self._audience, self._bots, SeatEvents(journal, services))
        self._room = None
        if journal.record.room is not None and not journal.record.started:
            self._room = WaitingRoom(journal, kind, self._bots, self.metronome, self.wake)
        self._unread: list[Message] = []
        self._saving = Saving(journal, services, self.wake)
        self._in_hand: Request | None = None
        self._faults = FaultCount()
        self._state, self._resumed_at = GameState.WAITING, -math.inf
        self._ending: Reason | None = None
        self._held = self._cut_short = self.running = False
        self._publish()

    async def run(self) -> None:
        """Returns when the game ends. However it stops, every client and request is answered."""
        self.metrics.games[self._state].inc()
        try:
            while self._ending is None:
                try:
                    await self._play()
                except Exception as error:
                    self._restart(error)
        except Exception as error:  # The world cannot even be put back.
            self._report_fault("world", error)
            self._end(Reason.FAILED)
        finally:
            self._close(self._ending or Reason.SHUTDOWN)

    async def save_the_end(self) -> Report | None:
        """Returns the result, or None if the game goes on later. The wires must be done."""
        for message in drain(self._requests):
            if isinstance(message, Input):
                self._read_input(message)  # A poll that outlasted the game belongs in its replay.
        self._read_quiet_inputs()
        result = None
        if self._ending is not Reason.SHUTDOWN:
            on_fault = partial(self._report_fault, "world")
            result = self._journal.finish(self._ending is Reason.FAILED, on_fault)
        await self._saving.send_the_rest()
        return result

    async def _play(self) -> None:
        ref, requests, unread, saving = self.ref, self._requests, self._unread, self._saving
        self._seats.review()
        self._tell(())
        while True:
            if self._can_wait():
                await self._spare.turn()
            unread += drain(requests)
            ref.requests_sent = 0
            if has_read_all := not unread or self._read_requests():
                self._read_quiet_inputs()
                self._advance()
            self._audience.show_changes(self._publish())
            # Stored without its first joins, a game would come back from a crash to wait for ever.
            if self._ending is None and (has_read_all or saving.settles or self._journal.is_open):
                saving.send_news(ref.summary)
            while self._ending is None:
                message = await requests.receive()
                if not self._take_the_usual_turn(message):
                    break
            else:
                return
            if message is not None:
                unread.append(message)

    def _take_the_usual_turn(self, message: Message) -> bool:
        """A shorter turn, if a running game has only been sent its beat or one input."""
        ref, cadence = self.ref, self._cadence
        if ref.requests_sent != 1 or not self.running or self._unread or cadence.is_unpaced:
            return False
        if message is None:
            self._read_quiet_inputs()
        elif type(message) is Input:
            self._read_input(message)
        else:
            return False
        ref.requests_sent = 0
        cadence.advance(self)
        summary = self._publish()
        if self._audience.viewers:
            self._audience.show_changes(summary)
        if self._ending is None:
            self._saving.send_news(summary)
        return True

    def _can_wait(self) -> bool:
        """Whether this turn has no deadline, and no player is waiting for it to answer a move."""
        if self._cadence.is_unpaced or not self._journal.record.started:
            return True
        first = self._unread[0] if self._unread and self._cadence.wakes_on_input else None
        return isinstance(first, messages.Join | messages.TakeOver)

    def _read_requests(self) -> bool:
        """False if this turn has taken long enough, and the rest is left for the next."""
        unread, done, stop_at = self._unread, 0, math.inf
        try:
            while done < len(unread) and self._ending is None:
                if (message := unread[done]) is None:
                    done += 1
                elif isinstance(message, Input):
                    done += 1
                    self._read_input(message)
                elif (now := trio.current_time()) > (stop_at := min(stop_at, now + TURN_S)):
                    self._update_state()
                    self.wake()
                    return False
                elif self.inputs and self._cadence.wakes_on_input and self._advance():
                    continue  # So that a last key counts before its sender leaves.
                else:
                    self._in_hand, done = message, done + 1
                    self._obey(message)
                    self._in_hand = None
        finally:
            del unread[:done]
        return True

    def _read_quiet_inputs(self) -> None:
        ref, channel = self.ref, self._quiet_inputs
        while ref.inputs_sent and channel is not None:
            ref.inputs_sent -= 1
            self._read_input(channel.receive_nowait())

    def _read_input(self, one: Input) -> None:
        sender = one.sender
        if one.poll is not None:
            self._journal.add(one.poll)
            count_poll(self._audience.polls, one.poll)
        if one.tick is None or one.tick == self._journal.world.state.tick:
            sender.awaited = False
            if one.action is not None and sender.dismissal is None:
                self.inputs.append(one)
                return
        sender.inputs_done += 1

    def _obey(self, request: Request) -> None:  # noqa: C901
        match request:
            case messages.Join(sender, name, role, binding, player):
                self._tell(self._seats.join(sender, name, role, binding, player))
                self._audience.refresh(sender)
            case messages.TakeOver(sender, previous):
                self._seats.take_over(sender, previous)
                self._audience.refresh(sender)
            case messages.Watch(sender):
                self._audience.add(sender)
            case messages.Refresh(sender):
                self._audience.refresh(sender)
            case messages.Leave(sender, reason):
                self._tell(self._seats.leave(sender, reason))
            case messages.Remove():
                self._remove(request)
            case messages.Copy(reply):
                reply.send_nowait(self._journal.world.save())
            case messages.Pause(paused):
                self._journal.change_record(paused=paused)
            case messages.Hold(held):
                self._held = held
            case messages.Begin():
                if self._room is not None:
                    self._room.begin()
            case messages.ChooseBots(name):
                if self._room is not None:
                    self._room.choose_bots(name)
            case messages.SetNote(note):
                self._journal.change_record(note=note)
            case messages.End(reason):
                self._cut_short = True
                if reason is Reason.FINISHED:
                    self._tell(self._journal.end())
                self._end(reason)
            case messages.Decision():
                self._bots.take(request)
            case messages.Settle():
                self._saving.settles.append(request)
            case _:
                assert_never(request)

    def _remove(self, request: messages.Remove) -> None:
        if is_there := self._seats.is_occupied_by(request.seat, request.occupant):
            self._tell(self._seats.free(request.seat, Reason.REMOVED))
        if request.reply is not None:
            request.reply.send_nowait(is_there)

    def _advance(self) -> bool:
        """Plays what is due, and says whether that took any input."""
        if self._room is not None and self._ending is None:
            self._mind_the_room(self._room)
        self._update_state()
        if not self.running:  # No tick will clear away what those who have left had sent.
            self.inputs = [one for one in self.inputs if one.sender.dismissal is None]
            return False
        waiting = len(self.inputs)
        self._cadence.advance(self)
        return len(self.inputs) < waiting

    def _mind_the_room(self, room: WaitingRoom) -> None:
        for one in self.inputs:  # Or the first tick would play all that was sent before it.
            one.sender.inputs_done += 1
        self.inputs.clear()
        room.review()
        if room.is_abandoned:
            self._obey(messages.End(Reason.FINISHED))
        elif room.has_counted_down:
            room.fill(self._seat_bot)
            if not self._journal.world.ready:  # Its rules take no bots after all.
                self._obey(messages.End(Reason.FINISHED))
                return
            self._journal.change_record(started=True)
            self._room, self._resumed_at = None, trio.current_time()

    def _seat_bot(self, name: str) -> bool:
        bot = Subscriber(Outbox(1), Feed.UPDATES)
        self._tell(self._seats.join(bot, name, Role.BOT, BUILT_IN))
        return bot.dismissal is None

    def _update_state(self) -> None:
        record = self._journal.record
        state = GameState.RUNNING if record.started else GameState.WAITING
        if record.paused or self._held:
            state = GameState.PAUSED
        if state is not self._state:
            if self._state is GameState.PAUSED:
                self._resumed_at = trio.current_time()
            self.metrics.games[self._state].dec()
            self.metrics.games[state].inc()
            self._state = state
            self.running = state is GameState.RUNNING and self._ending is None
            self._audience.tell(())
            if self.running:
                self._cadence.start(self)

    def _tell(self, updates: Updates[object] | None) -> None:
        if updates is None:
            return
        self._audience.tell(updates)
        if self._journal.world.state.over:
            self._end(Reason.FINISHED)

    def _end(self, reason: Reason) -> None:
        self._ending, self.running = reason, False

    def _report_fault(self, part: str, error: Exception) -> None:
        report_fault(self.metronome.metrics, part, error, self._journal.header.id)

    def _publish(self) -> Summary:
        journal, record = self._journal, self._journal.record
        self.ref.summary = summary = Summary(
            self._state,
            journal.tick,
            journal.standings,
            record.started,
            record.paused,
            self._resumed_at,
            record.note,
            MappingProxyType(record.bindings),
            self._ending,
            self._cut_short,
            None if self._room is None else self._room.status,
            record.holders,
            journal.is_full,
            record.occupants,
        )
        return summary

    def _restart(self, error: Exception) -> None:
        """Goes back to the last good state, and on without the request or input that raised."""
        self._report_fault("world", error)
        request, self._in_hand = self._in_hand, None
        self.ref.turn_away(request, Reason.FAILED)
        actions = self._journal.rewind(error)
        if self._faults.is_one_too_many(self._journal.tick) or isinstance(request, messages.End):
            self._end(Reason.FAILED)
            return
        if actions:
            self._drop_inputs(actions, seats_at_fault(self._journal, actions))
        self._bots.forget()
        self._unread += map(messages.Refresh, self._audience.seated.values())

    def _drop_inputs(self, actions: list[tuple[Seat, Any]], seats: set[Seat]) -> None:
        """Those of these seats that were in the tick. All others still wait their turn."""
        for seat, _ in actions:
            if seat in seats and (client := self._audience.seated.get(seat)):
                self.inputs.remove(next(one for one in self.inputs if one.sender is client))
                client.inputs_done += 1

    def _close(self, reason: Reason) -> None:
        self._end(reason)
        self._publish()
        self.metrics.games[self._state].dec()
        self._audience.dismiss_all(reason)
        for message in (*self._saving.settles, *self._unread, *drain(self._requests)):
            self.ref.turn_away(message, reason)

    # What follows is for the cadence, which knows this actor as a `Ticker`.

    @property
    def busy(self) -> bool:
        return self._journal.world.busy

    @property
    def heavy(self) -> bool:
        return self._journal.world.heavy

    @property
    def has_bots(self) -> bool:
        return bool(self._bots.players or self._audience.polled)

    def bot_actions(self) -> list[tuple[Seat, Any]]:
        return self._bots.actions()

    def tick(self, inputs: int, bot_actions: list[tuple[Seat, Any]]) -> None:
        journal, played = self._journal, self.inputs[:inputs]
        actions = [(one.sender.seat, one.action) for one in played if not one.sender.dismissal]
        updates = journal.step(actions + bot_actions)
        del self.inputs[:inputs]  # Only now, so that they outlive a step that raises.
        for one in played:
            one.sender.inputs_done += 1
        self.metrics.ticks.played += 1
        self._audience.tell(updates)
        if journal.world.state.over:
            self._end(Reason.FINISHED)
        elif journal.world.reseats and self._ending is None:
            self._seats.review()

    def ask(self, deadline: float, *, for_this_tick: bool) -> None:
        if self._ending is None:
            if self._bots.may_have_slow:
                self._bots.ask_the_slow(self.ref.request)
            if self._audience.polled:
                self._audience.ask(deadline, for_this_tick, self.inputs)

    def awaits_built_in_bots(self) -> bool:
        bindings = self._journal.record.bindings
        awaited = (one.seat for one in self._audience.polled if one.awaited)
        return self._bots.are_thinking or any(bindings[s].startswith(BUILT_IN) for s in awaited)

    def await_all(self) -> list[Subscriber]:
        awaited = self._audience.await_all()
        for one in self.inputs:  # What came before the first question counts as its answer.
            one.sender.awaited = False
        return awaited
