"""Judges every player of a game, bots too: where it walks, its bombs, its death and its return."""

from dataclasses import dataclass, field

from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.board import CORNERS, Board, Point, Thing, distance
from tickhall.games.dynablaster.check_server.frames import as_json
from tickhall.games.dynablaster.check_server.timing import Moment, Rate, Span
from tickhall.games.dynablaster.check_server.verdicts import Duration, Judge

GROWTH = Duration(rules.GROWTH, "Players kept their first bombCount", 30, 30, vaguest_s=8)
_DEATH = Duration(rules.RETURN, "Players were DEAD", 3, 3)
_EARLY_S = 1.0  # The 30 s may be counted in whole seconds.


@dataclass
class _Player:
    at: Point
    alive: Thing  # As it was last seen LIVE, at `at`.
    # 4 cells a second may be allowed as 4 at once, at each end of a second.
    steps: Rate = field(default_factory=lambda: Rate(events=32, spare=7))
    died_at: Moment | None = None
    deaths: int = 0
    is_death_timed: bool = False
    first_count: float | None = None
    ungrown_at: Moment | None = None  # When it last showed that count.
    is_growth_timed: bool = False
    highest_count: float = 0  # In this life. It may have died with its bombs spent.


class PlayerWatcher:
    def __init__(self, judge: Judge, first: Board, began: Moment, me: str) -> None:
        self._judge, self._began = judge, began
        self._players = {who: _Player(*seen) for who, seen in first.players.items()}
        self.first_count = first.players[me][1].bomb_count or 0

    def deaths(self, who: str) -> int:
        return self._players[who].deaths

    def see(self, board: Board, moment: Moment) -> None:
        for who, player in self._players.items():
            if who not in board.players:
                continue
            at, now = board.players[who]
            if not now.is_live:
                self._see_dead(who, player, moment, at in board.burning)
                continue
            if player.died_at:
                self._judge_return(who, player, Span.between(player.died_at, moment), board)
                player.highest_count = 0
            elif at != player.at:
                self._judge_walk(who, player, board, moment)
            player.at, player.alive, player.died_at = at, now, None
            player.highest_count = max(player.highest_count, now.bomb_count or 0)
            # It is open whether the 30 s start again after a death.
            if not (player.deaths or player.is_growth_timed):
                self._judge_bombs(who, player, board, moment)

    def _judge_walk(self, who: str, player: _Player, board: Board, moment: Moment) -> None:
        at = board.players[who][0]
        if obstacle := board.obstacle(at):
            problem = f"Player {who} walked into {obstacle} at {at}."
            expected = board.picture({at: "#" if at in board.walls else "+"})
            self._judge.fail(rules.BLOCKED, problem, expected=expected, got=board.picture())
        for _ in range(distance(at, player.at)):
            if span := player.steps.add(moment):
                cells = player.steps.events
                self._judge.fail(
                    rules.SPEED,
                    f"Player {who} walked too fast.",
                    expected=f"{cells} cells in about {cells // 4} s or more",
                    got=f"{cells} cells in at most {span.most:.2f} s",
                )

    def _see_dead(self, who: str, player: _Player, moment: Moment, is_in_fire: bool) -> None:
        if player.died_at is None:
            player.died_at, player.is_death_timed = moment, False
            player.deaths += 1
        span = Span.between(player.died_at, moment)
        if is_in_fire and span.most > _DEATH.shortest_s:  # It may return and die again unseen.
            player.is_death_timed = True
        if span.is_over(_DEATH.longest_s) and not player.is_death_timed:
            player.is_death_timed = True
            subject = f"{self._judge.party}, player {who}"
            self._judge.verdicts.object_to(_DEATH, f"over {span.least:.2f} s", subject)

    def _judge_return(self, who: str, player: _Player, span: Span, board: Board) -> None:
        """The spec does not say what starts afresh, so anything will do."""
        if not player.is_death_timed:
            self._judge.measure(_DEATH, span, f"player {who}")
        (at, now), was = board.players[who], player.alive
        has_more = (now.bomb_count or 0) > self.first_count
        resets = {
            "place": distance(at, player.at) > 1 or (at != player.at and at in CORNERS),
            "score": bool(was.score and not now.score),
            "bombCount": player.highest_count > self.first_count and not has_more,
        }
        # A bot may have walked on, or set a bomb, before it is seen.
        for name in filter(resets.get, resets if now.type == "Player" else ()):
            self._judge.passed(rules.RESET)
            self._judge.note(rules.RESET, f"A player's {name} is reset.")
        # A bot may have left its corner before it is seen, and a score of 0 may have been reset.
        is_away = min(distance(at, corner) for corner in CORNERS) > (now.type == "AIPlayer")
        has_score = 0 < (was.score or 0) <= (now.score or 0)
        if has_more and is_away and has_score and not any(resets.values()):
            report = self._judge.fail if now.type == "Player" else self._judge.suspect
            report(
                rules.RESET,
                f"Player {who} returned at {at} with the place, score and bombs that it had.",
                expected=f"a corner, a score of 0 or a bombCount of {self.first_count}",
                got=as_json(frozenset([now])),
            )

    def _judge_bombs(self, who: str, player: _Player, board: Board, moment: Moment) -> None:
        age = Span.between(self._began, moment)
        if len(bombs := board.live_bombs(who)) > 1 and age.is_under(GROWTH.shortest_s - _EARLY_S):
            problem = f"Player {who} has {len(bombs)} LIVE bombs in the game's first 30 s."
            expected = board.picture(dict.fromkeys(bombs[1:], "."))
            self._judge.fail(rules.LIMIT, problem, expected=expected, got=board.picture())
        count = player.alive.bomb_count or 0
        if not board.has_nothing_out(who):  # It may count all bombs, or those in hand.
            return
        if player.first_count is None or player.ungrown_at is None:
            player.first_count, player.ungrown_at = max(count, self.first_count), moment
        subject, rise = f"{self._judge.party}, player {who}", count - player.first_count
        if rise <= 0 and not age.is_over(GROWTH.longest_s):
            player.ungrown_at = moment
            return
        player.is_growth_timed = True
        if rise == 1:
            least = Span.between(self._began, player.ungrown_at).least
            self._judge.verdicts.measure(
                GROWTH, Span(least, age.most + _EARLY_S, age.stalled), subject
            )
        else:
            self._judge.verdicts.object_to(GROWTH, f"a rise of {rise:g} at {age}", subject)
