import random
from statistics import correlation, mean

from msgspec.structs import replace

from actors.competition.ladder import Ladder, rate
from actors.competition.records import LADDER, Bot, Match, MatchState, Player
from actors.competition.settings import CompetitionSettings
from actors.competition.state import CompetitionState
from actors.runtime.spare_time import SpareTime
from worlds.contract.rng import Rng


def bots(count):
    names = map(str, range(count))
    return {one: Bot(id=one, name=one, url="", stranger=False, key_hash="x") for one in names}


def test_equal_scores_share_a_place_and_one_that_has_left_is_not_rated():
    players = [Player(str(one), "", score=score) for one, score in enumerate([2, 2, -1, 9])]
    match, after = rate(Match(series=LADDER, number=1, players=players, seed=0), bots(3))
    first, second, third, gone = (player.rating_change for player in match.players)
    assert (first == second > third, gone, len(after)) == (True, None, 3)


async def test_thirty_bots_find_their_level_and_then_meet_their_like(store):
    competition, chance = CompetitionState(store, SpareTime()), random.Random(0)
    async with competition.changing() as change:
        change.put(*bots(30).values())
    ladder, spreads = Ladder(competition, CompetitionSettings(), Rng(0), lambda _: 4), []
    for _ in range(400):
        match = ladder.next_match(busy=())
        skills = [int(player.bot) for player in match.players]
        spreads.append(max(skills) - min(skills))
        players = [replace(p, score=round(chance.gauss(int(p.bot), 3))) for p in match.players]
        async with competition.changing() as change:
            ladder.conclude(replace(match, players=players, state=MatchState.FINISHED), change)
    rated = competition.bots.values()
    assert correlation(range(30), [bot.rating.shown for bot in rated]) > 0.95
    assert mean(spreads[200:]) < 9  # Four of thirty, drawn by chance, span 18.6 on average.
    assert min(bot.played for bot in rated) >= 30
    busy = {str(one) for one in range(0, 30, 2)}
    assert not busy & {player.bot for player in ladder.next_match(busy).players}
