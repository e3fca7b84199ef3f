"""Judges change frames: how often they come, and whether they add up to the whole maps."""

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.board import EMPTY, Board, Cells, Point, Thing
from tickhall.games.dynablaster.check_server.frames import as_json
from tickhall.games.dynablaster.check_server.timing import Moment, Rate
from tickhall.games.dynablaster.check_server.verdicts import Judge

_OVERDUE_ROUNDS = 12
_MOST_UNASKED = 8  # A server may well send a whole map now and then.


class ChangeWatcher:
    """A map may be ahead of the changes, which wait their turn. The next must then catch up."""

    def __init__(self, judge: Judge, first: Cells) -> None:
        self._judge, self._sum = judge, dict(first)
        self._owed: dict[Point, int] = {}  # Cells that differ, with for how many rounds.
        self._ahead: set[tuple[Point, frozenset[Thing]]] = set()  # What only the last map shows.
        self._passed_over = self._ahead  # What a frame has left out of that since.
        self._rate = Rate(events=16, spare=2)
        self._frames = self._unasked = 0

    def see_change(self, cells: Cells, moment: Moment) -> None:
        self._frames += 1
        self._sum.update(cells)
        self._owed = {at: rounds for at, rounds in self._owed.items() if at not in cells}
        self._passed_over = {one for one in self._ahead if one[0] in self._owed}
        self._judge.passed(rules.CHANGES)
        if span := self._rate.add(moment):
            problem = f"{self._rate.events} change frames came too close together."
            least = f"at least {(self._rate.events - 1) / 4} s"
            self._judge.fail(rules.PACE, problem, expected=least, got=f"at most {span.most:.2f} s")
        elif self._rate.is_full:
            self._judge.passed(rules.PACE)

    def see_unasked_map(self, cells: Cells) -> None:
        self._sum, self._owed, self._passed_over = dict(cells), {}, set()
        self._unasked += 1
        if self._unasked > _MOST_UNASKED + self._frames:
            self._judge.require(rules.CHANGES, False, "Whole maps keep coming in place of changes.")

    def see_answer(self, cells: Cells) -> None:
        differing = {at for at, things in cells.items() ^ self._sum.items() if things}
        self._owed = {at: self._owed.get(at, 0) + 1 for at in differing}
        overdue = {at for at, rounds in self._owed.items() if rounds > _OVERDUE_ROUNDS}
        # Players are left out, since one may leave a cell and come back between two frames.
        self._ahead = {
            (at, ground)
            for at in differing
            if (ground := _ground(cells.get(at, EMPTY))) != _ground(self._sum.get(at, EMPTY))
        }
        left_out = {at for at, _ in self._ahead & self._passed_over}
        if missed := sorted(overdue | left_out):
            self._report(missed, cells)
            self._sum, self._owed = dict(cells), {}
        elif self._frames and not differing:
            self._judge.passed(rules.SUM)
        self._passed_over = set()

    def _report(self, missed: list[Point], cells: Cells) -> None:
        shown, told = (as_json(board.get(missed[0], EMPTY)) for board in (cells, self._sum))
        self._judge.suspect(
            rules.SUM,
            f"GETMAP has {shown} at {missed[0]}, where the changes add up to {told}.",
            expected=Board(cells).picture(),
            got=Board(self._sum).picture(),
            differences=missed,
        )


def _ground(things: frozenset[Thing]) -> frozenset[Thing]:
    return frozenset(thing for thing in things if not thing.is_player)
