"""The matches of one tournament or of the ladder, in memory, with what finds them quickly."""

from bisect import bisect_left, insort
from itertools import count

from actors.competition.index import Ending, Summary, ending_of
from actors.competition.records import Match, MatchState, Tournament
from actors.competition.scoreboard import Scoreboard

_versions = count(1)  # Shared, so that a series that is loaded again never repeats one.


class Series:
    """Its collections are for others to read only."""

    def __init__(self) -> None:
        self.matches: dict[int, Match] = {}  # By number, in order.
        self.pending: dict[int, tuple[str, ...]] = {}  # The bots of each, in the same order.
        self.endings: list[Ending] = []  # Oldest first.
        self.endings_by_bot: dict[str, list[Ending]] = {}
        self.version = next(_versions)  # Rises with each change.

    @property
    def unended(self) -> int:
        return len(self.matches) - len(self.endings)

    def put(self, match: Match) -> None:
        """A new match, or the next state of one that has not ended."""
        self.version = next(_versions)
        self.matches[match.number] = match
        if match.state is MatchState.PENDING:
            self.pending[match.number] = tuple([player.bot for player in match.players])
        else:
            self.pending.pop(match.number, None)
        if match.ended:
            insort(self.endings, ending := ending_of(match))
            for player in match.players:
                endings = self.endings_by_bot.setdefault(player.bot, [])
                if endings and ending < endings[-1]:
                    insort(endings, ending)
                else:
                    endings.append(ending)

    def remove(self, match: Match) -> None:
        self.version = next(_versions)
        del self.matches[match.number]
        self.pending.pop(match.number, None)
        if match.ended:
            del self.endings[bisect_left(self.endings, ending := ending_of(match))]
            for player in match.players:
                endings = self.endings_by_bot[player.bot]
                del endings[bisect_left(endings, ending)]
                if not endings:
                    del self.endings_by_bot[player.bot]


class TournamentSeries(Series):
    def __init__(self, tournament: Tournament) -> None:
        super().__init__()
        self.scoreboard = Scoreboard(tournament)
        self._players_per_match = tournament.format.players_per_match

    @property
    def seats(self) -> int:
        """At most. It stands for the memory that the series takes."""
        return len(self.matches) * self._players_per_match

    def put(self, match: Match) -> None:
        super().put(match)
        self.scoreboard.put(match)

    def remove(self, match: Match) -> None:
        super().remove(match)
        self.scoreboard.remove(match)

    def note_change(self) -> None:
        """Of the tournament's own record."""
        self.version = next(_versions)

    def summary(self) -> Summary:
        if not self.endings:
            return Summary(0, 0, 0)
        return Summary(len(self.endings), self.endings[0][0], self.endings[-1][0])
