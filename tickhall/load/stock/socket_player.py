"""A simulated player of any game, on the stock WebSocket wire."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import msgspec
import trio

from actors.storage.formats import GameState
from protocols.transport.websocket import SocketClosed
from protocols.wires.json_messages import Complaint, Goodbye, Seated, Shown
from protocols.wires.json_socket import path_of
from tickhall.load.delayed_socket import Socket, open_socket
from tickhall.load.nodes import RECONNECT_AFTER_S, websocket_url
from tickhall.load.player import DROPPED, NO_ANSWER, PATIENCE_S, Player, Violation
from tickhall.load.runner import GameRunner
from tickhall.load.stock.choosing import CannotChoose, Chooser, Strategy
from tickhall.load.timing import Beat, Schedule
from tickhall.load.waits import Wait

NO_MOVE = "no player has a move"
_MISBEHAVE_EVERY_S = 8.0
_SLOW_READ_S = (1, PATIENCE_S - 1)  # Others may be waiting for our move.
_OVERDUE_S = 0.1


class _Shown(Shown, tag="view"):
    view: msgspec.Raw


_decode = msgspec.json.Decoder(Seated | _Shown | Complaint | Goodbye).decode


@dataclass
class SocketGame:
    """What the players of one game share."""

    kind: str
    id: str
    tick_s: float | None  # None: no clock drives it.
    period_s: float  # Between two actions of one player.
    strategy: Strategy
    chooser: Chooser
    address: str | None = None  # On a server whose API we do not use.
    has_started: bool = False
    has_finished: bool = False


class SocketPlayer(Player):
    """It comes back for its seat through the next node, if there are several.

    The wire does not acknowledge actions, so one counts as answered by the next view or, with a
    clock, by that of the next tick. One that `misbehaves` now and then stops reading, or drops its
    connection and comes back.
    """

    def __init__(self, runner: GameRunner, shared: SocketGame, name: str, **options: Any) -> None:
        self.game = shared.kind
        super().__init__(**options)
        self._runner, self._shared = runner, shared
        self._query = {"seat": secrets.token_hex(8), "name": name}
        self._query |= {"scenes": ""} if shared.strategy.needs_scenes else {}
        self.seat = ""
        self.refusal: str | None = None
        self.has_tried = trio.Event()  # Set at its first view, or when it gives up.
        self._shown: _Shown | None = None
        self._view: Any = None
        self._beat: Beat | None = None
        self._unanswered: list[float] = []  # When each action was meant to go.
        self._connection = trio.CancelScope()
        self._heard_at = self._shown_at = self._began = trio.current_time()
        self._deaf_until = 0.0
        self._is_done = self._has_dropped = False

    async def play(self) -> None:
        """Plays until the game ends or fails. What goes wrong is recorded, not raised."""
        try:
            with self._network.connection(self._drop), self.recorder.waits.including(self._wait):
                while True:
                    self.refusal, self._has_dropped = None, False
                    await self._connect_and_play()
                    if not await self._should_return():
                        return
        finally:
            self.has_tried.set()

    async def _should_return(self) -> bool:
        if self._is_done or (self.refusal and not self.seat):
            return False
        if self._has_dropped:
            return True
        if not self._runner.may_yet_move(self._shown_at):
            return False
        await trio.sleep(RECONNECT_AFTER_S * (0.5 + self.random.random()))
        return not (self.refusal and await self._runner.has_ended(self._shared.id))

    async def _connect_and_play(self) -> None:
        shared, nodes, node = self._shared, self._runner.service.nodes, None
        url = shared.address or websocket_url(node := nodes.in_turn()[0], path_of(shared.kind))
        url += f"{'&' if '?' in url else '?'}{urlencode({'game': shared.id, **self._query})}"
        self._shown = None
        self._heard_at = self._began = trio.current_time()
        try:
            async with (
                open_socket(url, PATIENCE_S, self._path) as socket,
                trio.open_nursery() as nursery,
            ):
                self._connection = nursery.cancel_scope
                nursery.start_soon(self._act, socket)
                with suppress(SocketClosed):
                    await socket.read(self._receive)
                self._hang_up("the server closed the connection")
        except ConnectionError as error:
            self._runner.count_error(self.game, f"cannot connect: {error}")
        finally:
            self._time_what_is_overdue()
            self._shown = None
        if node and self._heard_at == self._began:
            nodes.failed(node)

    def _wait(self) -> Wait | None:
        shown, beat = self._shown, self._beat
        if self._misbehaves or shown is None or shown.state is not GameState.RUNNING:
            return None
        if beat is not None:
            due = (beat.due or self._shown_at) + beat.interval
            return Wait(self.game, self._shown_at, due, beat.interval)
        return Wait(self.game, self._unanswered[0]) if self._unanswered else None

    def _time_what_is_overdue(self) -> None:
        now, allowed = trio.current_time(), 2 * (self._shared.tick_s or _OVERDUE_S)
        allowed += self._network.conditions.longest_round_trip_s
        for turn in self._unanswered:
            if now - turn > allowed:
                self._answered(now - turn)
        self._unanswered.clear()

    async def _act(self, socket: Socket) -> None:
        period_s, turns_used = self._shared.period_s, 0
        schedule = Schedule(period_s, self.random.random(), self.recorder)
        with suppress(SocketClosed):
            while True:
                turn = await schedule.turn()
                self._mind_silence(turn)
                if turns_used:  # Several actions at once use up as many turns.
                    turns_used -= 1
                elif actions := self._choose():
                    turns_used = len(actions) - 1
                    self._unanswered += [turn] * len(actions)
                    self.recorder.counts[self._actions] += len(actions)
                    await socket.send([b'{"action":%b}' % action for action in actions])
                if self._misbehaves and self.random.random() < period_s / _MISBEHAVE_EVERY_S:
                    self._misbehave(turn)

    def _choose(self) -> list[bytes]:
        if (shown := self._shown) is None or not shown.can_act:
            return []
        try:
            chooser = self._shared.chooser
            return chooser.choose(self.seat, self._view, shown.scene, self.random)
        except CannotChoose as error:
            self._runner.count_error(self.game, str(error))
            return []

    def _mind_silence(self, now: float) -> None:
        """A frozen node closes nothing, and nor does a game in which nobody can move."""
        shared, shown = self._shared, self._shown
        if shown is not None and shown.state is not GameState.RUNNING:
            return
        allowed = PATIENCE_S + 2 * ((shared.tick_s or 0) + shared.period_s)
        if now > max(self._heard_at, self._deaf_until) + allowed:
            is_owed_a_view = shown is None or shared.tick_s or self._unanswered
            self._hang_up(NO_ANSWER if is_owed_a_view else NO_MOVE)

    def _misbehave(self, now: float) -> None:
        if self._shown is None or now < self._deaf_until + _SLOW_READ_S[0]:
            return
        if self.random.random() < 0.5:
            self._count("slow_reads")
            self._deaf_until = now + self.random.uniform(*_SLOW_READ_S)
        else:
            self._drop()

    def _drop(self) -> None:
        if self._shown is not None:
            self._count(DROPPED)
            self._has_dropped = True
            self._hang_up()

    async def _receive(self, message: bytes) -> None:
        if trio.current_time() < self._deaf_until:
            await trio.sleep_until(self._deaf_until)
        self._heard_at = now = trio.current_time()
        self.recorder.counts[self._messages] += 1
        try:
            self._read(message, now)
        except Violation as violation:
            self._violated(violation)
            self._is_done = True
            self._hang_up()

    def _read(self, message: bytes, now: float) -> None:
        try:
            news = _decode(message)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Violation(f"a malformed message: {error}") from None
        match news:
            case _Shown():
                self._see(news, now)
            case Seated():
                self.seat, self._shared.id = news.seat, news.game
            case Complaint():
                self._fail(f"the server said {news.error[:80]}")
            case Goodbye():
                self._part(news)

    def _see(self, shown: _Shown, now: float) -> None:
        shared, before = self._shared, self._shown
        shared.has_started |= shown.state is not GameState.WAITING
        self._view = shared.strategy.read_view(shown.view)
        if before is None:
            self._joined(self._began, now)
        elif before.state is GameState.RUNNING and (self._beat or self._unanswered):
            self._heard_after(now - (self._shown_at if self._beat else self._unanswered[0]))
        self._shown, self._shown_at = shown, now
        self.has_tried.set()
        if before is None or before.state is not GameState.RUNNING:
            self._beat = Beat(shared.tick_s) if shared.tick_s else None
        elif shown.state is GameState.PAUSED:  # A paused game drops actions, by rule.
            self._unanswered.clear()
        elif self._beat is None or shown.tick > before.tick:
            if self._beat is not None:
                self._ticked(self._beat, now, shown.tick - before.tick)
            latest = now - self._network.conditions.shortest_round_trip_s
            while self._unanswered and self._unanswered[0] <= latest:
                self._answered(now - self._unanswered.pop(0))

    def _part(self, goodbye: Goodbye) -> None:
        if goodbye.reason == "refused":
            self.refusal = goodbye.text[:80]
        elif goodbye.reason in ("finished", "unseated"):
            self._shared.has_finished |= goodbye.reason == "finished"
            self._is_done = True
        else:
            self._fail(f"the server said {goodbye.text[:80]}")
            self._is_done = goodbye.reason != "shutdown"
        self._hang_up()

    def _hang_up(self, cause: str | None = None) -> None:
        if cause is not None and not self._connection.cancel_called:
            self._fail(cause)
            self.recorder.waits.give_up(self._wait(), trio.current_time())
        self._connection.cancel()
