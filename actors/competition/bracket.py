"""How a tournament stands: its tables, its knockout, and what is to be played next. No I/O."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from actors.competition.fixtures import matches_for, qualifiers
from actors.competition.records import Match, Tournament
from actors.competition.scoreboard import Scoreboard
from actors.competition.tables import Tally, lots

TIE_BREAK = (
    "The knockout is seeded by place in the group, then by points a match, then by margin a match. "
    "A tie goes to the bot with more points, then the higher score, then the better seeding."
)
_ROUND_NAMES = {2: "final", 4: "semi-final", 8: "quarter-final"}


class Tie(Struct):
    sides: list[Tally | None]  # None: not known yet, or a bye.
    matches: list[Match]
    winner: str | None = None
    bye: bool = False


def round_name(tournament: Tournament, round: int) -> str:
    size = _bracket_size(tournament) >> round - 1
    return _ROUND_NAMES.get(size, f"round of {size}")


def _bracket_size(tournament: Tournament) -> int:
    count = qualifiers(tournament.groups, tournament.format)
    return count and 1 << (count - 1).bit_length()


class Progress:
    """A copy: the scoreboard may change afterwards."""

    def __init__(self, tournament: Tournament, scoreboard: Scoreboard) -> None:
        self._tournament, self._last_number = tournament, scoreboard.last_number
        lot = lots(tournament)
        self.tables = [
            scoreboard.tables[0, at].ordered(lot) for at in range(len(tournament.groups))
        ]
        self._seeding = self._seed(lot)
        self.rounds: list[list[Tie]] = []
        slots: list[str | None] = [None] * _bracket_size(tournament)
        drawn = bool(slots) and not scoreboard.unended_in_groups
        if drawn:
            slots = self._first_round(len(slots))
        while len(slots) > 1:
            pairs = enumerate(zip(slots[::2], slots[1::2], strict=True))
            byes = drawn and not self.rounds
            self.rounds.append([self._tie(scoreboard, *one, byes=byes) for one in pairs])
            slots = [tie.winner for tie in self.rounds[-1]]

    def next_matches(self) -> Iterable[Match] | None:
        """For when all so far have ended. With None, the tournament is over."""
        for round, ties in enumerate(self.rounds, 1):
            meetings = [
                (table, [side.bot for side in tie.sides if side])
                for table, tie in enumerate(ties)
                if tie.winner is None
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
        if winner := self.rounds[-1][0].winner:
            reached[winner] = len(self.rounds) + 1, "winner"
        order = sorted(self._seeding, key=lambda bot: -reached[bot][0])
        return [(totals[bot], reached[bot][1]) for bot in order]

    def _seed(self, lot: dict[str, int]) -> dict[str, int]:
        """Every bot, best first, with its position. Groups may differ in size."""
        # Averages are compared exactly, as fractions over this denominator.
        common = math.lcm(*{max(one.played, 1) for table in self.tables for one in table})

        def merit(placed: tuple[int, Tally]) -> tuple[int, int, int, int]:
            place, one = placed
            scale = common // max(one.played, 1)
            return place, -one.points * scale, -one.margin * scale, lot[one.bot]

        placed = sorted((one for table in self.tables for one in enumerate(table)), key=merit)
        return {tally.bot: position for position, (_, tally) in enumerate(placed)}

    def _first_round(self, size: int) -> list[str | None]:
        """The best meet the worst, get any byes, and meet each other last."""
        tournament, order = self._tournament, [0]
        seeds = list(self._seeding)[: qualifiers(tournament.groups, tournament.format)]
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
        self, scoreboard: Scoreboard, table: int, pair: Sequence[str | None], *, byes: bool
    ) -> Tie:
        stage = len(self.rounds) + 1, table
        matches = list(scoreboard.tie_matches.get(stage, {}).values())
        sides = {
            bot: scoreboard.tables[stage].tallies[bot].copy() if matches else Tally(bot)
            for bot in pair
            if bot
        }
        tie = Tie([sides[bot] if bot else None for bot in pair], matches)
        if byes and None in pair:
            tie.winner, tie.bye = pair[0], True
        elif matches and all(match.ended for match in matches):
            tie.winner = min(
                sides, key=lambda bot: (-sides[bot].points, -sides[bot].score, self._seeding[bot])
            )
        return tie
