"""A tournament's results so far. Each is added once, so reading them never goes through matches."""

import copy
from collections.abc import Iterable
from typing import Self

from actors.competition.records import Match, Tournament
from actors.competition.tables import Table

Stage = tuple[int, int]  # A match's round and table.


class Scoreboard:
    def __init__(self, tournament: Tournament, matches: Iterable[Match] = ()) -> None:
        self.tables = {(0, index): Table(bots) for index, bots in enumerate(tournament.groups)}
        self.tie_matches: dict[Stage, dict[int, Match]] = {}
        self.ended_in_groups = 0
        self.absentees: frozenset[str] = frozenset()
        self.last_number = 0
        for match in matches:
            self.put(match)

    def put(self, match: Match) -> None:
        """A new match, or the next state of one that has not ended."""
        stage = match.round, match.table
        self.last_number = max(self.last_number, match.number)
        if match.round:
            self.tie_matches.setdefault(stage, {})[match.number] = match
            if stage not in self.tables:
                self.tables[stage] = Table([player.bot for player in match.players])
        elif match.ended:
            self.ended_in_groups += 1
        if absent := [player.bot for player in match.players if player.absent]:
            self.absentees = self.absentees.union(absent)
        self.tables[stage].add(match)

    def remove(self, match: Match) -> None:
        """One that has not ended."""
        if match.round:
            del self.tie_matches[match.round, match.table][match.number]

    def after(self, match: Match) -> Self:
        """How it would stand, for reading only. This one must wait until the result is stored."""
        stage, other = (match.round, match.table), copy.copy(self)
        other.tables = {**self.tables, stage: self.tables[stage].copy()}
        other.tie_matches = {**self.tie_matches, stage: dict(self.tie_matches.get(stage, {}))}
        other.put(match)
        return other
