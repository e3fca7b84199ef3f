"""Tells the log of events of players who join and leave one game.

Spectators and built-in bots make no events, and nor do those still seated when the game ends.
"""

from actors.runtime.events import PLAYER_JOINED, PLAYER_LEFT, Event, send_event
from actors.runtime.kind import BUILT_IN
from actors.runtime.services import Services
from actors.runtime.updates import Reason
from actors.storage.formats import GameState, Report
from actors.storage.journal import Journal
from worlds.contract.world import Role, Seat

_REASONS = {Reason.REMOVED: "removed", Reason.UNSEATED: "out"}


class SeatEvents:
    """Part of the world actor. It keeps names, since the rules may forget whom they put out."""

    __slots__ = ("_journal", "_seated", "_services")

    def __init__(self, journal: Journal, services: Services) -> None:
        self._journal, self._services = journal, services
        self._seated: dict[Seat, tuple[str, str]] = {}  # A name, and a known player's id or "".
        if bindings := journal.record.bindings:  # The game has been recovered.
            roles = journal.world.seats()
            held = {one.seat: one.player for one in journal.record.holders if one.left_tick is None}
            for seat, binding in bindings.items():
                if roles.get(seat) is Role.PLAYER and not binding.startswith(BUILT_IN):
                    self._remember(seat, "", held.get(seat, ""))

    def joined(self, seat: Seat, name: str, player: str) -> None:
        self._remember(seat, name, player)
        self._send(PLAYER_JOINED, seat, *self._seated[seat])

    def left(self, seat: Seat, reason: Reason) -> None:
        """It does nothing if no player had the seat."""
        if who := self._seated.pop(seat, None):
            self._send(PLAYER_LEFT, seat, *who, reason=_REASONS.get(reason, "left"))

    def _remember(self, seat: Seat, name: str, player: str) -> None:
        shown = (one.name for one in reversed(self._journal.standings) if one.id == seat)
        self._seated[seat] = next(shown, name), player

    def _send(self, type: str, seat: Seat, name: str, player: str, **more: str) -> None:
        journal, record = self._journal, self._journal.record
        state = GameState.RUNNING if record.started else GameState.WAITING
        header = journal.header
        game = Report(header.id, header.kind, state, journal.tick, [], access=record.access)
        facts = {"seat": seat, "name": name, "player": player or None, **more}
        event = Event(type=type, game=game, facts=facts)
        send_event(self._services.events, self._services.metrics, event)
