"""Matches a Dynablaster player's commands to their effects. No I/O.

The wire has no acknowledgements, so a command counts as answered when a frame shows what it had to
do. With two in flight at most, the rules drop none, and one that never shows was lost.
"""

from collections.abc import Callable

from msgspec import Struct

from worlds.contract.cells import Cell, Cells

_MOST_IN_FLIGHT = 2
_LOST_AFTER_FRAMES = 8
_DOUBT_TURNS = 3


class _Sent(Struct):
    cell: Cell  # Where the player, or its bomb, is to be.
    is_bomb: bool
    turns: list[float]  # Its own, and any later ones that had to wait behind it.
    frames: int = 0


class SentCommands:
    def __init__(
        self, answered: Callable[[float], None], lost: Callable[[], None], network_frames: int = 0
    ) -> None:
        """`network_frames` is how many may come while the simulated network holds a command."""
        self._answered, self._lost, self._network_frames = answered, lost, network_frames
        self._sent: list[_Sent] = []
        self._doubt = 0  # Turns until we are sure again of where our commands lead.

    @property
    def has_room(self) -> bool:
        return len(self._sent) < _MOST_IN_FLIGHT and not self._doubt

    @property
    def oldest_turn(self) -> float | None:
        return self._sent[0].turns[0] if self._sent else None

    @property
    def coming_bombs(self) -> Cells:
        return sum(1 << one.cell for one in self._sent if one.is_bomb)

    def destination(self, here: Cell) -> Cell:
        return self._sent[-1].cell if self._sent else here

    def send(self, cell: Cell, turn: float, *, is_bomb: bool) -> None:
        self._sent.append(_Sent(cell, is_bomb, [turn]))

    def wait_behind(self, turn: float) -> None:
        """A turn with no room for a move is timed too, or a stall would hide it."""
        self._doubt = max(0, self._doubt - 1)
        if self._sent:
            self._sent[-1].turns.append(turn)

    def see(self, now: float, here: Cell, moved: bool, bombs: Cells) -> None:
        sent = self._sent
        while sent and (bombs >> sent[0].cell & 1 if sent[0].is_bomb else sent[0].cell == here):
            moved = moved and sent[0].is_bomb
            for turn in sent.pop(0).turns:
                self._answered(now - turn)
        if not sent:
            return
        if any(bombs >> one.cell & 1 and not one.is_bomb for one in sent):
            self.write_off()  # A new bomb is in the way.
        elif moved or sent[0].frames >= _LOST_AFTER_FRAMES + self._network_frames:
            self._lost()
            self.write_off()
        else:
            for one in sent:
                one.frames += 1

    def write_off(self, overdue_at: float | None = None) -> None:
        """Forgets what is in flight. With `overdue_at`, it is timed up to then."""
        if self._sent:
            self._doubt = _DOUBT_TURNS
        if overdue_at is not None:
            for turn in (turn for one in self._sent for turn in one.turns):
                self._answered(overdue_at - turn)
        self._sent = []
