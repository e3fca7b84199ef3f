"""Points, and the order of a table. Pure functions of a tournament and its matches."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from msgspec import Struct

from actors.competition.records import Match, MatchState, Player, Tournament

WIN, DRAW = 3, 1
TIE_BREAK = (
    f"A match gives {WIN} points for each rival outscored and {DRAW} for each equalled. "
    "Bots level on points are ordered by their points against each other, then by score minus "
    "score conceded, then by score, then by a lot drawn from the seed."
)


class Tally(Struct):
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


def drawn_from(seed: int, *purpose: object) -> int:
    """A number that tells nothing of the seed, or of others drawn. JavaScript holds it exactly."""
    digest = hashlib.blake2b("/".join(map(str, (seed, *purpose))).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 11


def _merit(player: Player) -> tuple[bool, int]:
    return not player.absent, player.score


def place_of(player: Player, match: Match) -> int:
    """Equal scores share a place, and the absent come last."""
    return 1 + sum(_merit(other) > _merit(player) for other in match.players)


def result_of(player: Player, match: Match) -> tuple[int, int, int]:
    """Won, drawn, lost: first alone, first with others, or neither."""
    if place_of(player, match) > 1:
        return 0, 0, 1
    alone = sum(_merit(other) == _merit(player) for other in match.players) == 1
    return (1, 0, 0) if alone else (0, 1, 0)


def _points(player: Player, rival: Player) -> int:
    if player.absent or _merit(player) < _merit(rival):
        return 0
    return WIN if _merit(player) > _merit(rival) else DRAW


def tallies(bots: Iterable[str], matches: Iterable[Match]) -> dict[str, Tally]:
    """Points count only against others among `bots`."""
    found = {bot: Tally(bot) for bot in bots}
    for match in matches:
        if match.state is not MatchState.FINISHED:
            continue
        players = [player for player in match.players if player.bot in found]
        for player in players:
            tally, (won, drawn, lost) = found[player.bot], result_of(player, match)
            tally.won += won
            tally.drawn += drawn
            tally.lost += lost
            tally.score += player.score
            for rival in players:
                if rival is not player:
                    tally.points += _points(player, rival)
                    tally.conceded += rival.score
            if match.game is not None and not player.absent:
                tally.games.append(match.game)
    return found


def lots(tournament: Tournament) -> dict[str, int]:
    entries = enumerate(tournament.entries)
    return {entry.id: drawn_from(tournament.seed, "lot", index) for index, entry in entries}


def group_tables(tournament: Tournament, matches: Collection[Match]) -> list[list[Tally]]:
    played: list[list[Match]] = [[] for _ in tournament.groups]
    for match in matches:
        if match.round == 0:
            played[match.table].append(match)
    lot = lots(tournament)
    return [_table(*group, lot) for group in zip(tournament.groups, played, strict=True)]


def _table(bots: Sequence[str], matches: Sequence[Match], lot: dict[str, int]) -> list[Tally]:
    table: list[Tally] = []
    by_points = sorted(tallies(bots, matches).values(), key=lambda one: -one.points)
    for _, group in groupby(by_points, key=lambda one: one.points):
        level = list(group)
        among = tallies([one.bot for one in level], matches if len(level) > 1 else ())
        level.sort(key=lambda one: (-among[one.bot].points, -one.margin, -one.score, lot[one.bot]))
        table += level
    return table
