"""How a tournament stands: its tables, its knockout, and what is to be played next. No I/O."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from actors.competition.fixtures import group_match_count, matches_for, qualifiers
from actors.competition.records import Match, Tournament
from actors.competition.scoreboard import Scoreboard
from actors.competition.tables import Merit, Tally, lots, tie_break

TIE_BREAK = (
    "The knockout is seeded by place in the group, then by points a match, then by margin a match. "
    "A tie goes to the bot with more points, then the higher score, then the better seeding."
)
_ROUND_NAMES = {2: "final", 4: "semi-final", 8: "quarter-final"}


class Tie(Struct):
    sides: list[Tally | None]  # None: not known yet, or nobody.
    matches: list[Match]
    decided: bool = False
    winner: str | None = None  # A decided tie has none if no bot is left in it.
    bye: bool = False
    tie_break: str | None = None  # What decided it, if points did not.


def round_name(tournament: Tournament, round: int) -> str:
    size = _bracket_size(tournament) >> round - 1
    return _ROUND_NAMES.get(size, f"round of {size}")


def _bracket_size(tournament: Tournament) -> int:
    count = qualifiers(tournament.groups, tournament.format)
    return count and 1 << (count - 1).bit_length()


class Progress:
    """A copy: the scoreboard may change afterwards.

    A stage is settled by the number of its results, since cancelling deletes unplayed matches.
    """

    def __init__(self, tournament: Tournament, scoreboard: Scoreboard) -> None:
        self._tournament, self._last_number = tournament, scoreboard.last_number
        self._withdrew_in = {
            one.id: one.withdrew_in for one in tournament.entries if one.withdrew_in is not None
        }
        # A tournament of version 1 knows of a withdrawal only by its walkovers.
        self.withdrawn = scoreboard.absentees.union(self._withdrew_in)
        lot = lots(tournament)
        out = {bot for bot, round in self._withdrew_in.items() if round == 0}
        self._merits: dict[str, Merit] = {}
        self.tables: list[list[Tally]] = []
        for table in (scoreboard.tables[0, at] for at in range(len(tournament.groups))):
            self._merits |= table.merits(lot, out)
            order = sorted(table.tallies, key=self._merits.__getitem__, reverse=True)
            self.tables.append([table.tallies[bot].copy() for bot in order])
        self._placed = {
            one.bot: (place, one) for table in self.tables for place, one in enumerate(table, 1)
        }
        self._seeding = self._seed()
        in_groups = group_match_count(tournament.groups, tournament.format)
        self._groups_are_over = scoreboard.ended_in_groups == in_groups
        self.rounds: list[list[Tie]] = []
        slots: list[str | None] = [None] * _bracket_size(tournament)
        known = [self._groups_are_over] * len(slots)
        if slots and self._groups_are_over:
            slots = self._first_round(len(slots))
        while len(slots) > 1:
            ties = [
                self._tie(scoreboard, at // 2, slots[at : at + 2], known=all(known[at : at + 2]))
                for at in range(0, len(slots), 2)
            ]
            self.rounds.append(ties)
            slots, known = [tie.winner for tie in ties], [tie.decided for tie in ties]

    @property
    def winner(self) -> str | None:
        """None until the end, and if every bot that could have won has withdrawn."""
        if self.rounds:
            return self.rounds[-1][0].winner
        first = self.tables[0][0].bot
        return first if self._groups_are_over and self._merits[first].stays else None

    def open_round(self, bot: str) -> int:
        """The first round that is not settled for this bot."""
        if not (self.rounds and self._groups_are_over):
            return 0
        return 1 + sum(
            tie.decided and any(side and side.bot == bot for side in tie.sides)
            for ties in self.rounds
            for tie in ties
        )

    def next_matches(self) -> Iterable[Match] | None:
        """For when all so far have ended. With None, the tournament is over."""
        for round, ties in enumerate(self.rounds, 1):
            meetings = [
                (table, [side.bot for side in tie.sides if side])
                for table, tie in enumerate(ties)
                if not tie.decided
            ]
            if meetings:
                number = self._last_number + 1
                return matches_for(self._tournament, meetings, round=round, first_number=number)
        return None

    def standings(self) -> list[tuple[Tally, str | None]]:
        """Each bot over the whole tournament, best first, with how far it got in a knockout."""
        if not self.rounds:
            return [(tally, None) for tally in self.tables[0]]
        reached = dict.fromkeys(self._seeding, (0, "groups"))
        totals = {tally.bot: tally.copy() for table in self.tables for tally in table}
        for round, ties in enumerate(self.rounds, 1):
            stage = round, round_name(self._tournament, round)
            for side in (side for tie in ties for side in tie.sides if side):
                reached[side.bot] = stage
                totals[side.bot].add(side)
        if winner := self.winner:
            reached[winner] = len(self.rounds) + 1, "winner"
        order = sorted(self._seeding, key=lambda bot: -reached[bot][0])
        return [(totals[bot], reached[bot][1]) for bot in order]

    def tie_break_in_table(self, upper: Tally, lower: Tally) -> str | None:
        return tie_break(self._merits[upper.bot], self._merits[lower.bot])

    def tie_break_in_seeding(self, upper: Tally, lower: Tally) -> str | None:
        """Why one bot is seeded above another."""
        (our_place, ours), (their_place, theirs) = self._placed[upper.bot], self._placed[lower.bot]
        if not self._merits[lower.bot].stays:
            return None
        if our_place != their_place:
            return f"place in the group, {our_place} to {their_place}"
        for what, figure in (("points", "points"), ("score difference", "margin")):
            high, low = (getattr(one, figure) / max(one.played, 1) for one in (ours, theirs))
            if high != low:
                return f"{what} a match in the groups, {high:.2f} to {low:.2f}"
        return "a drawn lot in the groups"

    def _seed(self) -> dict[str, int]:
        """Every bot, best first, with its position. Groups may differ in size."""
        # Averages are compared exactly, as fractions over this denominator.
        common = math.lcm(*{max(one.played, 1) for table in self.tables for one in table})

        def strength(bot: str) -> tuple[bool, int, int, int, int]:
            (place, one), merit = self._placed[bot], self._merits[bot]
            scale = common // max(one.played, 1)
            return merit.stays, -place, one.points * scale, one.margin * scale, merit.lot

        order = sorted(self._placed, key=strength, reverse=True)
        return {bot: position for position, bot in enumerate(order)}

    def _first_round(self, size: int) -> list[str | None]:
        """The best meet the worst, get any byes, and meet each other last."""
        tournament, order = self._tournament, [0]
        staying = [bot for bot in self._seeding if self._merits[bot].stays]
        seeds = staying[: qualifiers(tournament.groups, tournament.format)]
        while len(order) < size:
            order = [one for seed in order for one in (seed, 2 * len(order) - 1 - seed)]
        slots = [seeds[seed] if seed < len(seeds) else None for seed in order]
        self._part_group_mates(slots)
        return slots

    def _part_group_mates(self, slots: list[str | None]) -> None:
        """Swaps the weaker of two from one group with the nearest in seeding that can be."""
        groups = enumerate(self._tournament.groups)
        group: dict[str | None, int] = {bot: index for index, bots in groups for bot in bots}
        weaker = {at: self._seeding[bot] for at, bot in enumerate(slots) if at % 2 and bot}
        for at, seed in weaker.items():
            if (shared := group[slots[at]]) != group[slots[at - 1]]:
                continue
            for _, other in sorted((abs(theirs - seed), one) for one, theirs in weaker.items()):
                if shared not in (group[slots[other]], group[slots[other - 1]]):
                    slots[at], slots[other] = slots[other], slots[at]
                    break

    def _tie(
        self, scoreboard: Scoreboard, table: int, pair: Sequence[str | None], *, known: bool
    ) -> Tie:
        stage = (round := len(self.rounds) + 1), table
        matches = list(scoreboard.tie_matches.get(stage, {}).values())
        sides = {
            bot: scoreboard.tables[stage].tallies[bot].copy() if matches else Tally(bot)
            for bot in pair
            if bot
        }
        tie = Tie([sides[bot] if bot else None for bot in pair], matches)
        staying = [
            one for bot, one in sides.items() if self._withdrew_in.get(bot, math.inf) > round
        ]
        staying.sort(key=lambda one: (-one.points, -one.score, self._seeding[one.bot]))
        if known and len(sides) < 2:
            tie.sides.sort(key=lambda side: side is None)
            tie.decided, tie.bye = True, bool(staying)
        elif sum(match.ended for match in matches) == 2 * self._tournament.format.rotations:
            tie.decided, tie.tie_break = True, self._tie_break_in_tie(staying)
        if tie.decided and staying:
            tie.winner = staying[0].bot
        return tie

    def _tie_break_in_tie(self, staying: Sequence[Tally]) -> str | None:
        if len(staying) < 2:
            return "a withdrawal"
        winner, loser = staying
        if winner.points != loser.points:
            return None
        if winner.score != loser.score:
            return f"score, {winner.score} to {loser.score}"
        return f"seeding, {self._seeding[winner.bot] + 1} to {self._seeding[loser.bot] + 1}"
