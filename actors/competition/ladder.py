"""The ladder: who plays next, and what a result does to ratings."""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import count, islice

from msgspec.structs import replace
from openskill.models import PlackettLuce

from actors.competition.records import LADDER, Bot, Match, MatchState, Player, Rating
from actors.competition.settings import CompetitionSettings
from actors.competition.state import Change, CompetitionState
from actors.competition.tables import drawn_from, places, result_of
from worlds.contract.rng import Rng

_MODEL = PlackettLuce()
# Added at random to each difference in skill, or the same neighbours would meet for ever.
_MIXING_MU = 8
_MOST_DELETED = 100  # With each result, for when the number to keep has been lowered.


def ranked(bots: Iterable[Bot]) -> list[Bot]:
    return sorted(bots, key=lambda bot: (-bot.rating.shown, bot.name))


def rate(match: Match, bots: Mapping[str, Bot]) -> tuple[Match, list[Bot]]:
    """The match with its rating changes, and the bots after it. Those that have left are out."""
    players = [player for player in match.players if player.bot in bots and not player.absent]
    if len(players) < 2:
        return match, []
    before = [bots[player.bot] for player in players]
    place = dict(zip((player.bot for player in match.players), places(match), strict=True))
    firsts = list(place.values()).count(1)
    teams = _MODEL.rate(
        [[_MODEL.rating(bot.rating.mu, bot.rating.sigma)] for bot in before],
        ranks=[place[player.bot] for player in players],
    )
    after, changes = [], {}
    for player, bot, (new,) in zip(players, before, teams, strict=True):
        rating, (won, drawn, lost) = Rating(new.mu, new.sigma), result_of(place[player.bot], firsts)
        results = {"won": bot.won + won, "drawn": bot.drawn + drawn, "lost": bot.lost + lost}
        after.append(replace(bot, rating=rating, **results))
        changes[bot.id] = rating.shown - bot.rating.shown
    rated = [replace(player, rating_change=changes.get(player.bot)) for player in match.players]
    return replace(match, players=rated), after


class Ladder:
    def __init__(
        self,
        competition: CompetitionState,
        settings: CompetitionSettings,
        rng: Rng,
        size_for: Callable[[int], int | None],
    ) -> None:
        """Given the number of bots, `size_for` says how many play in a match, if any can."""
        self._size_for = size_for
        self._competition, self.settings, self._rng = competition, settings, rng
        self._turns = count(1)
        ladder = competition.ladder
        latest = {endings[-1][1] for endings in ladder.endings_by_bot.values()}
        latest |= {one.number for one in competition.running.values() if one.series == LADDER}
        self._last_turn = {
            player.bot: next(self._turns)
            for number in sorted(latest)
            for player in ladder.matches[number].players
        }

    @property
    def is_running(self) -> bool:
        """The built-in opponents alone have nothing to prove."""
        bots = self._competition.bots
        is_wanted = self.settings.ladder and any(not bot.built_in for bot in bots.values())
        return is_wanted and self._size_for(len(bots)) is not None

    def next_match(self, busy: Collection[str]) -> Match | None:
        """The bot that has waited longest, with free bots of about its skill, seated by chance."""
        bots, rng = self._competition.bots, self._rng
        if not self.is_running or (size := self._size_for(len(bots))) is None:
            return None
        free = [bot for bot in bots.values() if bot.id not in busy]
        # With most bots busy, those that have just finished would only meet each other again.
        if len(free) < max(size, min(2 * size, len(bots) // 2 + 1)):
            return None
        free.sort(key=lambda bot: bot.name)
        first = free.pop(min(range(len(free)), key=lambda at: self._last_turn.get(free[at].id, 0)))
        free.sort(
            key=lambda bot: abs(bot.rating.mu - first.rating.mu) + _MIXING_MU * rng.below(100) / 100
        )
        chosen = rng.sample([first, *free[: size - 1]], size)
        self._last_turn = {bot: turn for bot, turn in self._last_turn.items() if bot in bots}
        self._last_turn |= {bot.id: next(self._turns) for bot in chosen}
        return Match(
            series=LADDER,
            number=next(reversed(self._competition.ladder.matches), 0) + 1,
            players=[Player(bot.id, bot.name) for bot in chosen],
            seed=drawn_from(rng.below(1 << 64)),
        )

    def conclude(self, match: Match, change: Change) -> None:
        """A result and its ratings are one write, so it counts once whatever happens."""
        if match.state is MatchState.FINISHED:
            match, bots = rate(match, self._competition.bots)
            change.put(*bots)
        change.put(match)
        ladder = self._competition.ladder
        surplus = len(ladder.endings) + 1 - self.settings.keep_ladder_matches
        ended = (one for one in ladder.matches.values() if one.ended)
        change.delete(*islice(ended, min(max(surplus, 0), _MOST_DELETED)))
