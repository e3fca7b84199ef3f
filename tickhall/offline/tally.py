"""Adds up a simulation's games.

Games that share a seed are alike, so each seed counts as one value, once all its games are in.
Seeds are counted in their order, so that nothing depends on which worker was quicker.
"""

from collections import defaultdict
from itertools import combinations
from statistics import fmean

from tickhall.offline.intervals import Sample
from tickhall.offline.plan import Cause, Failed, Fault, Plan, Played

_MOST_SILENT_GAMES = 3  # In a row. Then the simulation stops.
_MOST_FOR_ALL_PAIRS = 4  # With more bots, only the subject is compared with each of the others.


class Side:
    """The results of one entrant, or of the game's own bots together."""

    def __init__(self) -> None:
        self.games = self.wins = self.draws = 0
        self.win_share, self.score = Sample(), Sample()


def _sides_of(game: Played) -> list[list[int]]:
    """The scores of each side."""
    own = [game.own_bots_scores] if game.own_bots_scores else []
    return [*([score] for score in game.scores), *own]


def _share(ours: list[int], theirs: list[int]) -> float:
    """1 for being ahead, 0 for being behind, and a half for a tie."""
    return fmean([((one > other) + (one >= other)) / 2 for one in ours for other in theirs])


class Tally:
    def __init__(self, plan: Plan, losses_kept: int) -> None:
        self._plan, self._losses_kept = plan, losses_kept
        self._waiting: dict[int, list[Played]] = defaultdict(list)  # By seed.
        self._silent_in_a_row: dict[int, int] = {}  # Games, by entrant.
        self.seeds = self.games = self.stopped = 0
        # By entrant. The game's own bots come after the last.
        self.sides: dict[int, Side] = defaultdict(Side)
        self.shares: dict[tuple[int, int], Sample] = defaultdict(Sample)
        self.faults: dict[tuple[int, Cause], Fault] = {}
        self.losses: list[Played] = []  # The worst first.

    @property
    def keep_above(self) -> int | None:
        if not self._losses_kept:
            return None
        return self.losses[-1].lost_by if len(self.losses) == self._losses_kept else 0

    def add(self, game: Played) -> None:
        """Raises `Failed` if a bot has stopped answering."""
        plan, waiting = self._plan, self._waiting
        waiting[plan.seed_of(game.number)].append(game)
        self._check_for_silence()  # Other workers may finish a game before they are stopped.
        while len(waiting.get(seed := plan.first_seed + self.seeds, ())) == len(plan.entrants):
            self._count_seed(waiting.pop(seed))
            self._check_for_silence()

    def _check_for_silence(self) -> None:
        for entrant, count in self._silent_in_a_row.items():
            if count >= _MOST_SILENT_GAMES and self.games < self._plan.games:
                name = self._plan.entrants[entrant].name
                raise Failed(f"{name} stopped answering in {count} games in a row")

    def count_the_rest(self) -> None:
        """After an interruption: the whole seeds that were waiting for an earlier one."""
        for _, games in sorted(self._waiting.items()):
            if len(games) == len(self._plan.entrants):
                self._count_seed(games)
        self._waiting.clear()

    def _count_seed(self, games: list[Played]) -> None:
        wins: dict[int, list[bool]] = defaultdict(list)
        scores: dict[int, list[float]] = defaultdict(list)
        shares: dict[tuple[int, int], list[float]] = defaultdict(list)
        for game in sorted(games, key=lambda one: one.number):
            self._note(game)
            sides = _sides_of(game)
            best = [max(side) for side in sides]
            top = max(best)
            is_draw = best.count(top) > 1 or len(sides) == 1  # Alone, a bot beats nobody.
            for index, own in enumerate(sides):
                side, is_top = self.sides[index], best[index] == top
                side.games += 1
                side.wins += is_top and not is_draw
                side.draws += is_top and is_draw
                wins[index].append(is_top and not is_draw)
                scores[index].append(fmean(own))
            for one, other in self._pairs(len(sides)):
                shares[one, other].append(_share(sides[one], sides[other]))
        for index in wins:
            self.sides[index].win_share.add(fmean(wins[index]))
            self.sides[index].score.add(fmean(scores[index]))
        for pair, values in shares.items():
            self.shares[pair].add(fmean(values))
        self.seeds += 1

    def _pairs(self, sides: int) -> list[tuple[int, int]]:
        """The game's own bots keep their seats, so they are compared only with a lone entrant."""
        entrants, subject = len(self._plan.entrants), self._plan.subject
        if entrants > _MOST_FOR_ALL_PAIRS:
            return [(subject, other) for other in range(entrants) if other != subject]
        return list(combinations(range(entrants if entrants > 1 else sides), 2))

    def _note(self, game: Played) -> None:
        self.games += 1
        self.stopped += game.was_stopped
        for fault in game.faults:
            if (first := self.faults.setdefault((fault.entrant, fault.cause), fault)) is not fault:
                first.count += fault.count
        self._silent_in_a_row = {one: self._silent_in_a_row.get(one, 0) + 1 for one in game.silent}
        if game.replay is not None:
            self.losses = sorted([*self.losses, game], key=lambda one: -one.lost_by)
            del self.losses[self._losses_kept :]
