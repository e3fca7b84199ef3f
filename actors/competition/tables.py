"""Points, and the order of a table. No I/O."""

import copy
import hashlib
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from actors.competition.records import Match, MatchState, Player, Tournament

WIN, DRAW = 3, 1
TIE_BREAK = (
    f"A match gives {WIN} points for each rival outscored and {DRAW} for each equalled. "
    "Bots level on points are ordered by their points against each other, then by score minus "
    "score conceded, then by score, then by a lot drawn from the seed."
)
_FIELD_BITS = 16  # Enough for the points of a tournament's most matches against one rival.


class Tally(Struct, gc=False):
    bot: str
    won: int = 0
    drawn: int = 0
    lost: int = 0
    points: int = 0
    score: int = 0
    conceded: int = 0
    games: list[str] = []

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def margin(self) -> int:
        return self.score - self.conceded

    def copy(self) -> Self:
        return replace(self, games=self.games.copy())

    def add(self, later: Self) -> None:
        self.won += later.won
        self.drawn += later.drawn
        self.lost += later.lost
        self.points += later.points
        self.score += later.score
        self.conceded += later.conceded
        self.games += later.games


class Merit(NamedTuple):
    """What orders a table, highest first."""

    stays: bool
    points: int
    points_among_equals: int
    margin: int
    score: int
    lot: int


def tie_break(upper: Merit, lower: Merit) -> str | None:
    """What puts one bot above another that is level with it on points."""
    if (upper.stays, upper.points) != (lower.stays, lower.points):
        return None
    if upper.points_among_equals != lower.points_among_equals:
        figures = f"{upper.points_among_equals} to {lower.points_among_equals}"
        return f"points against each other, {figures}"
    if upper.margin != lower.margin:
        return f"score difference, {upper.margin:+} to {lower.margin:+}"
    if upper.score != lower.score:
        return f"score, {upper.score} to {lower.score}"
    return "a drawn lot"


def drawn_from(seed: int, *purpose: object) -> int:
    """A number that tells nothing of the seed, or of others drawn. JavaScript holds it exactly."""
    digest = hashlib.blake2b("/".join(map(str, (seed, *purpose))).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 11


def _performance(player: Player) -> tuple[bool, bool, int]:
    return not player.absent, not player.forfeited, player.score


def places(match: Match) -> list[int]:
    """Of each player. Equal scores share a place, and those who forfeit come last."""
    performances = list(map(_performance, match.players))
    best_first = sorted(performances, reverse=True)
    place = {one: at + 1 for at, one in reversed(list(enumerate(best_first)))}
    return [place[one] for one in performances]


def result_of(place: int, firsts: int) -> tuple[int, int, int]:
    """Won, drawn, lost: first alone, first with others, or neither."""
    if place > 1:
        return 0, 0, 1
    return (1, 0, 0) if firsts == 1 else (0, 1, 0)


def lots(tournament: Tournament) -> dict[str, int]:
    entries = enumerate(tournament.entries)
    return {entry.id: drawn_from(tournament.seed, "lot", index) for index, entry in entries}


class Table:
    """The results of a group or a tie. Its tallies are for others to read only."""

    def __init__(self, bots: Sequence[str]) -> None:
        self.tallies = {bot: Tally(bot) for bot in bots}
        self._numbers: dict[str, list[int]] = {bot: [] for bot in bots}  # Of each tally's games.
        # A bot's points against each rival are fields of one integer. So a match costs one
        # addition for each player, and not one for each pair.
        self._shift = {bot: _FIELD_BITS * at for at, bot in enumerate(bots)}
        self._against = dict.fromkeys(bots, 0)

    def copy(self) -> Self:
        other = copy.copy(self)
        other.tallies = {bot: tally.copy() for bot, tally in self.tallies.items()}
        other._numbers = {bot: numbers.copy() for bot, numbers in self._numbers.items()}
        other._against = self._against.copy()
        return other

    def add(self, match: Match) -> None:
        """Matches may come in any order. Only a finished one counts."""
        if match.state is not MatchState.FINISHED:
            return
        scored, size = sum([player.score for player in match.players]), len(match.players)
        below = below_fields = 0
        for _, group in groupby(sorted(match.players, key=_performance), key=_performance):
            level = list(group)
            level_fields = sum([1 << self._shift[player.bot] for player in level])
            won, drawn, lost = result_of(size - below - len(level) + 1, len(level))
            for player in level:
                tally = self.tallies[player.bot]
                tally.won += won
                tally.drawn += drawn
                tally.lost += lost
                tally.score += player.score
                tally.conceded += scored - player.score
                if player.absent:
                    continue
                tally.points += WIN * below + DRAW * (len(level) - 1)
                self._against[player.bot] += WIN * below_fields + DRAW * level_fields
                if match.game is not None:
                    at = bisect_left(numbers := self._numbers[player.bot], match.number)
                    numbers.insert(at, match.number)
                    tally.games.insert(at, match.game)
            below += len(level)
            below_fields += level_fields

    def merits(self, lot: Mapping[str, int], withdrawn: Collection[str]) -> dict[str, Merit]:
        levels: dict[tuple[bool, int], list[Tally]] = {}
        for bot, tally in self.tallies.items():
            levels.setdefault((bot not in withdrawn, tally.points), []).append(tally)
        return {
            one.bot: Merit(
                *key, self._points_against(one.bot, level), one.margin, one.score, -lot[one.bot]
            )
            for key, level in levels.items()
            for one in level
        }

    def _points_against(self, bot: str, rivals: Sequence[Tally]) -> int:
        fields, mask = self._against[bot], (1 << _FIELD_BITS) - 1
        return sum([fields >> self._shift[one.bot] & mask for one in rivals if one.bot != bot])
