"""A game's waiting room: players take their seats, and nothing moves until a countdown has run.

Its terms are in the game's record. Its times are not, so they start afresh after a restart.
"""

import math
from collections.abc import Callable

import trio
from msgspec.structs import replace

from actors.runtime.bots import Bots
from actors.runtime.kind import BUILT_IN, GameKind
from actors.runtime.metronome import Metronome, slot_after
from actors.runtime.updates import RoomStatus
from actors.storage.formats import Room
from actors.storage.journal import Journal
from worlds.contract.world import Role

_MOST_BOTS = 25
_LOOK_EVERY_S = 60  # A timer cannot be withdrawn, and keeps an ended game's channels in memory.


class WaitingRoom:
    """Part of the world actor, until play starts."""

    def __init__(
        self,
        journal: Journal,
        kind: GameKind,
        bots: Bots,
        metronome: Metronome,
        wake: Callable[[], None],
    ) -> None:
        self._journal, self._bots, self._has_bots = journal, bots, BUILT_IN in kind.bots
        self._metronome, self._wake = metronome, wake
        self._closes_at = trio.current_time() + self._terms.wait_s
        self._starts_at, self._next_look = math.inf, -math.inf
        self.status = self._status()  # As of the last `review`.

    @property
    def _terms(self) -> Room:
        assert self._journal.record.room is not None
        return self._journal.record.room

    @property
    def _can_start(self) -> bool:
        world = self._journal.world
        return Role.PLAYER in world.seats().values() and (self._has_bots or world.ready)

    def _status(self) -> RoomStatus:
        roles = dict(self._journal.world.seats())
        starts_at = None if self._starts_at == math.inf else self._starts_at
        return RoomStatus(self._terms, roles, self._can_start, starts_at, self._closes_at)

    def choose_bots(self, name: str) -> None:
        self._journal.change_record(room=replace(self._terms, bots=name))
        self._bots.forget()
        self._bots.review(self._journal.world.seats())

    def begin(self) -> None:
        if self._can_start and not self._terms.counts_down:
            self._journal.change_record(room=replace(self._terms, counts_down=True))

    def review(self) -> None:
        """Starts the countdown if it is due, and stops it if too few are left to play."""
        people = list(self._journal.world.seats().values()).count(Role.PLAYER)
        now = trio.current_time()
        is_late = self._terms.starts_anyway and now >= self._closes_at
        if is_late or 0 < self._terms.expected <= people:
            self.begin()
        if self._terms.counts_down and not self._can_start:
            self._stop_counting()
        if self._terms.counts_down and self._starts_at == math.inf:
            self._starts_at = self._wake_after(self._terms.countdown_s)
        if self._next_look <= now < self._closes_at:
            self._next_look = self._wake_after(min(_LOOK_EVERY_S, self._closes_at - now))
        self.status = self._status()

    @property
    def is_abandoned(self) -> bool:
        return not self._terms.counts_down and trio.current_time() >= self._closes_at

    @property
    def has_counted_down(self) -> bool:
        return trio.current_time() >= self._starts_at

    def fill(self, seat_bot: Callable[[str], bool]) -> None:
        """With as many bots as the rules need, or more. `seat_bot` says whether they took one."""
        world = self._journal.world
        for number in range(1, _MOST_BOTS + 1 if self._has_bots else 0):
            playing = sum(role is not Role.SPECTATOR for role in world.seats().values())
            if (world.ready and playing >= self._terms.fill_to) or not seat_bot(f"bot {number}"):
                return

    def _stop_counting(self) -> None:
        self._journal.change_record(room=replace(self._terms, counts_down=False))
        self._starts_at = math.inf

    def _wake_after(self, seconds: float) -> float:
        self._metronome.call_at(at_ms := slot_after(trio.current_time() + seconds), self._wake)
        return at_ms / 1000
