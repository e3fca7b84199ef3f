"""Matches a Nuggets player's keys to the displays that show them. No I/O.

Nothing says which key a display answers, and datagrams may be lost, doubled or reordered. So what
seems lost is held in doubt for a while, in case it was only overtaken.
"""

from collections.abc import Callable
from enum import Enum, auto

from msgspec import Struct

from tickhall.load.player import LOST_INPUT

LOST_DATAGRAM = "lost datagram"
_DOUBT_S = 1.0
_PASSABLE = b".#*@"


class Seen(Enum):
    EXPECTED = auto()  # The effect of the oldest key.
    EXPLAINED = auto()  # By keys or displays that are missing.
    STALE = auto()  # A display that a later one has overtaken.
    UNEXPLAINED = auto()


class _Sent(Struct):
    turn: float
    step: int
    runs: bool
    may_be_blocked: bool = False


class _Doubt(Struct):
    since: float
    key: _Sent
    cell: int | None = None  # Where it took us, if it is only its display that is missing.


class SentKeys:
    def __init__(
        self,
        answered: Callable[[float], None],
        lost: Callable[[str], None],
        shortest_s: float,
        longest_s: float,
    ) -> None:
        """The two times are the bounds of a round trip, as far as they are known."""
        self._answered, self._lost = answered, lost
        self._shortest_s, self.longest_s = shortest_s, longest_s
        self._sent: list[_Sent] = []
        self._doubts: list[_Doubt] = []

    def __len__(self) -> int:
        return len(self._sent)

    def destination(self, here: int) -> int:
        return here + sum([one.step for one in self._sent if not one.may_be_blocked])

    def send(self, turn: float, step: int, runs: bool, display: bytes, here: int) -> bool:
        """True if the key has to move us."""
        sent = self._sent
        # After a key that may not have moved us, the next may meet a wall.
        sent.append(
            _Sent(turn, step, runs, bool(sent) and (sent[-1].may_be_blocked or sent[-1].runs))
        )
        self.note_obstacles(display, here)
        return not sent[-1].may_be_blocked

    def note_obstacles(self, display: bytes, cell: int) -> None:
        blocked = False
        for key in self._sent:
            cell += key.step
            blocked = blocked or not 0 <= cell < len(display) or display[cell] not in _PASSABLE
            key.may_be_blocked = key.may_be_blocked or blocked

    def see_no_change(self, now: float) -> None:
        """The same view again answers a blocked key, unless it is only the same datagram again."""
        if (
            self._sent
            and (key := self._sent[0]).may_be_blocked
            and key.turn + self._shortest_s <= now
        ):
            self._answered(now - self._sent.pop(0).turn)

    def see_move(self, start: int, cell: int, now: float) -> Seen:
        sent, shift, reached = self._sent, cell - start, start
        for index, key in enumerate(sent):
            if key.turn + self._shortest_s > now:
                break
            reached += key.step
            if shift == key.step or (key.runs and shift % key.step == 0 and shift // key.step > 0):
                self._answered(now - key.turn)
                if index:  # Those before it were blocked, lost or overtaken.
                    self._doubts += [
                        _Doubt(now, one) for one in sent[:index] if not one.may_be_blocked
                    ]
                    self._be_unsure()
                del sent[: index + 1]
                return Seen.EXPLAINED if index else Seen.EXPECTED
            if reached == cell:
                self._skip_to(index, start, now)
                return Seen.EXPLAINED
        return self._see_what_was_overtaken(start, cell, now)

    def _skip_to(self, index: int, cell: int, now: float) -> None:
        for key in self._sent[: index + 1]:
            self._answered(now - key.turn)
            cell += key.step
            self._doubts.append(_Doubt(now, key, cell))
        self._doubts.pop()
        del self._sent[: index + 1]

    def _see_what_was_overtaken(self, start: int, cell: int, now: float) -> Seen:
        for index, doubt in enumerate(self._doubts):
            if doubt.cell == cell:
                del self._doubts[index]
                return Seen.STALE
            if doubt.cell is None and doubt.key.step == cell - start:
                self._answered(now - self._doubts.pop(index).key.turn)
                self._be_unsure()
                return Seen.EXPLAINED
        self.give_up_on(now - self.longest_s, now, is_lost=False)
        self._be_unsure()
        return Seen.UNEXPLAINED

    def _be_unsure(self) -> None:
        for key in self._sent:
            key.may_be_blocked = True

    def give_up_on(self, before: float, now: float, *, is_lost: bool) -> None:
        """Keys that had to move us are timed up to `now`."""
        while self._sent and self._sent[0].turn < before:
            if not (key := self._sent.pop(0)).may_be_blocked:
                self._answered(now - key.turn)
                if is_lost:
                    self._lost(LOST_INPUT)
        while self._doubts and self._doubts[0].since + _DOUBT_S + self.longest_s < now:
            self._lost(LOST_INPUT if self._doubts.pop(0).cell is None else LOST_DATAGRAM)

    def forget(self) -> None:
        self._sent.clear()
