"""Decides who plays with whom. It has no clock and no I/O.

Whoever has waited longest chooses first, and takes the nearest ratings within a range that widens
with the wait. A party is never split, and nobody is in two groups.
"""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from actors.matching.settings import MatchSettings

_MORE_NEIGHBOURS = 8  # Beyond one for each free seat. It keeps a pass linear, whatever the parties.
_STEPS_A_PAUSE = 100


class GroupSize(Struct, frozen=True):
    """How many people a game takes."""

    fewest: int  # Once the time has come to fill it with bots.
    full: int


class Party(Struct, frozen=True, gc=False):
    """Those who stay together. Someone alone is a party of one."""

    places: tuple[str, ...]
    rating: float
    waited_s: float


def find_groups(
    parties: Sequence[Party], size: GroupSize, settings: MatchSettings
) -> Iterator[list[Party] | None]:
    """Each group starts with the party that chose it. None marks a point at which to pause."""
    by_rating = sorted(parties, key=attrgetter("rating"))
    yield None
    line, waits = _Line(by_rating), [party.waited_s for party in by_rating]
    yield None
    for step, index in enumerate(sorted(range(len(waits)), key=waits.__getitem__, reverse=True)):
        if step % _STEPS_A_PAUSE == 0:
            yield None
        if line.is_taken[index]:
            continue
        reach = settings.rating_range + settings.rating_range_per_s * waits[index]
        fewest = size.fewest if waits[index] >= settings.fill_after_s else size.full
        if group := line.choose(index, reach, fewest, size.full):
            yield [line.take(one) for one in group]


class _Line:
    """The parties by rating. Each is linked to the nearest on either side that are not taken."""

    def __init__(self, parties: Sequence[Party]) -> None:
        self.parties, count = parties, len(parties)
        self.is_taken = [False] * count
        self._sizes = [len(party.places) for party in self.parties]
        # Nobody reaches the extra item, which is both at index -1 and after the last party.
        self._ratings = [*(party.rating for party in self.parties), float("inf")]
        self._below, self._above = list(range(-1, count)), list(range(1, count + 2))

    def take(self, index: int) -> Party:
        below, above = self._below[index], self._above[index]
        self._above[below], self._below[above] = above, below
        self.is_taken[index] = True
        return self.parties[index]

    def choose(self, index: int, reach: float, fewest: int, full: int) -> list[int]:
        """The fullest group for this party, or nothing if it would have under `fewest` people."""
        ratings, sizes = self._ratings, self._sizes
        rating, below, above = ratings[index], self._below[index], self._above[index]
        # Bit N is set if this party and some of those seen so far make N people.
        totals, possible = 1 << sizes[index], (2 << full) - 1
        seen: list[tuple[int, int]] = []  # Each with the totals before it.
        for _ in range(full - sizes[index] + _MORE_NEIGHBOURS):
            down, up = abs(rating - ratings[below]), ratings[above] - rating
            if totals >> full or (down > reach and up > reach):
                break
            if down <= up:
                nearest, below = below, self._below[below]
            else:
                nearest, above = above, self._above[above]
            seen.append((nearest, totals))
            totals = (totals | totals << sizes[nearest]) & possible
        if (people := totals.bit_length() - 1) < fewest:
            return []
        group = [index]
        for other, totals_before in reversed(seen):
            if not totals_before >> people & 1:
                group.append(other)
                people -= sizes[other]
        return group
