"""Judges every bomb of a game, whoever set it: its fuse, its fire and what that destroys."""

from collections.abc import Iterator
from dataclasses import dataclass

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.board import (
    MOVES,
    REACH,
    Board,
    Point,
    beside,
    distance,
    in_reach,
)
from tickhall.games.dynablaster.check_server.timing import Moment, Span
from tickhall.games.dynablaster.check_server.verdicts import Duration, Judge

_FUSE = Duration(rules.FUSE, "Bombs were LIVE", 2.5, 3)  # The 3 s may include the DEAD half second.
_DETONATION = Duration(rules.DETONATION, "Bombs were DEAD", 0.5, 0.5)
_SURE_REACH = REACH - 1  # The radius may count the bomb's own cell.
_LONGEST_GAP_S = 0.9  # In a longer one, a whole fire might come and go unseen.
_BURN_ROUNDS = 20  # A barrier may last as long as the fire on it.


@dataclass
class _Bomb:
    owner: str
    set_at: Moment | None  # None if it was in the first map.
    dead_at: Moment | None = None
    is_alone: bool = True  # If not, another may have set it off early.
    has_owner: bool = True  # A player's bombs may be cleared away when it dies.


class BombWatcher:
    def __init__(self, judge: Judge, first: Board) -> None:
        self._judge = judge
        self._bombs = {at: _Bomb(bomb.who, None) for at, bomb in first.bombs.items()}
        self._blasts: dict[Point, int] = {}  # Where bombs were lately, with the round.
        self._doomed: dict[Point, int] = {}  # Barriers that fire has reached, with the round.
        self._unsure_until = 0  # The round up to which there may be fire from an unseen bomb.

    def see(self, before: Board, after: Board, moment: Moment, rounds: int) -> None:
        is_sharp = moment.latest - moment.earliest <= _LONGEST_GAP_S
        if not is_sharp:
            self._unsure_until = rounds + _BURN_ROUNDS
        self._blasts = {at: was for at, was in self._blasts.items() if rounds - was <= _BURN_ROUNDS}
        self._blasts |= dict.fromkeys(before.bombs, rounds)
        for at, bomb in self._follow(after, moment):
            if is_sharp and bomb.has_owner:
                self._judge_end(at, bomb, moment)
                self._judge_blast(at, before, after, rounds)
        if rounds >= self._unsure_until:
            self._judge_strays(before, after)
        self._judge_doomed(after, rounds)
        if lost := before.walls - after.walls:
            expected = after.picture(dict.fromkeys(lost, "#"))
            problem = f"The wall at {min(lost)} has gone."
            self._judge.require(
                rules.SPARES, False, problem, expected=expected, got=after.picture()
            )

    def _follow(self, board: Board, moment: Moment) -> Iterator[tuple[Point, _Bomb]]:
        """Yields the bombs that have gone."""
        for at, bomb in list(self._bombs.items()):
            now, owner = board.bombs.get(at), board.players.get(bomb.owner)
            if now is None or (bomb.dead_at and now.is_live):
                bomb.has_owner &= at in board.burning or bool(owner and owner[1].is_live)
                yield at, self._bombs.pop(at)
        for at, now in board.bombs.items():
            bomb = self._bombs.setdefault(at, _Bomb(now.who, moment))
            is_near_another = any(at != other and in_reach(at, other) for other in board.bombs)
            if is_near_another or (now.is_live and at in board.burning):
                bomb.is_alone = False
            if not now.is_live and bomb.dead_at is None:
                bomb.dead_at = moment
                if bomb.is_alone and bomb.set_at:
                    self._time_fuse(Span.between(bomb.set_at, moment), at)

    def _time_fuse(self, span: Span, at: Point) -> None:
        self._judge.measure(_FUSE, span, f"the bomb at {at}")
        if span.least < _FUSE.shortest_s < span.most < _FUSE.longest_s - 0.25:
            self._judge.note(rules.FUSE, "The 3 s include the half second as DEAD.")

    def _judge_end(self, at: Point, bomb: _Bomb, moment: Moment) -> None:
        subject = f"the bomb at {at}"
        if bomb.is_alone and bomb.dead_at:
            self._judge.measure(_DETONATION, Span.between(bomb.dead_at, moment), subject)
        elif bomb.is_alone and bomb.set_at:
            self._time_fuse(Span.between(bomb.set_at, moment), at)
            subject = f"{self._judge.party}, {subject}"
            self._judge.verdicts.object_to(_DETONATION, "never DEAD", subject)

    def _judge_blast(self, at: Point, before: Board, after: Board, rounds: int) -> None:
        due = [at]
        for move in MOVES:
            arm = [beside(at, move, cells) for cells in range(1, REACH + 1)]
            clear = next((n for n, one in enumerate(arm) if not before.is_free(one)), REACH)
            due += arm[: min(clear, _SURE_REACH)]
            if clear == REACH and arm[-1] not in after.burning and arm[-2] in after.burning:
                self._judge.note(rules.REACH, "The 3 cells include the bomb's own.")
            if clear < _SURE_REACH and arm[clear] in before.barriers:
                self._doomed.setdefault(arm[clear], rounds)
            elif clear < _SURE_REACH and arm[clear] in after.walls:
                self._judge.passed(rules.SPARES)
            if clear < _SURE_REACH and len(self._blasts) == 1:
                self._note_passing(before.obstacle(arm[clear]), arm[clear + 1] in after.burning)
        if missing := [one for one in due if one not in after.burning]:
            problem = f"The bomb at {at} left no fire at {missing[0]}."
            expected = after.picture(dict.fromkeys(missing, "*"))
            self._judge.suspect(rules.REACH, problem, expected=expected, got=after.picture())
        elif any(distance(at, one) == _SURE_REACH for one in due):
            self._judge.passed(rules.REACH)

    def _note_passing(self, obstacle: str | None, is_passed: bool) -> None:
        if obstacle and is_passed:
            self._judge.note(rules.REACH, f"Fire goes on past {obstacle}.")

    def _judge_strays(self, before: Board, after: Board) -> None:
        for rule, points, sign, what in (
            (rules.REACH, after.burning - before.burning, ".", "Fire appeared"),
            (rules.BURNS, before.barriers - after.barriers, "+", "A barrier vanished"),
        ):
            if far := [one for one in points if not any(in_reach(at, one) for at in self._blasts)]:
                problem = f"{what} at {min(far)}, out of any bomb's reach."
                expected = after.picture(dict.fromkeys(far, sign))
                self._judge.suspect(rule, problem, expected=expected, got=after.picture())

    def _judge_doomed(self, board: Board, rounds: int) -> None:
        for at, since in list(self._doomed.items()):
            if at not in board.barriers:
                self._judge.passed(rules.BURNS)
            elif rounds - since > _BURN_ROUNDS and at not in board.burning:
                problem = f"The barrier at {at} outlasted a bomb within {_SURE_REACH} cells of it."
                expected = board.picture({at: "."})
                self._judge.suspect(rules.BURNS, problem, expected=expected, got=board.picture())
            else:
                continue
            del self._doomed[at]
