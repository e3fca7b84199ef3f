import random
from collections import Counter
from contextlib import suppress

import pytest
import trio

from actors.competition.bracket import Progress
from actors.competition.records import MatchState, TournamentState
from actors.competition.roster import Conflict
from actors.competition.scoreboard import Scoreboard
from actors.runtime.kind import Unavailable
from actors.runtime.updates import Reason
from actors.storage.store import StoreError
from tests.actors.competition.hall import (
    TEN_SECONDS,
    directing,
    open_cup,
    open_hall,
    played_out,
    reading,
    stored_matches,
    until,
)
from tests.actors.memory_store import MemoryStore


class FickleStore(MemoryStore):
    """Some writes of documents fail, and half of those have happened all the same."""

    def __init__(self, seed, odds):
        super().__init__()
        self.chance, self.odds = random.Random(seed), odds

    async def write_documents(self, changes):
        await trio.sleep(0.05)
        fails = self.chance.random() < self.odds
        if not fails or self.chance.random() < 0.5:
            await super().write_documents(changes)
        await trio.sleep(0.05)
        if fails:
            raise StoreError("no answer")


async def sign_up(director, *names, url="builtin:easy"):
    return [(await director.roster.sign_up(name, url, stranger=False))[0] for name in names]


async def test_matches_run_side_by_side_within_both_caps(store, autojump_clock):
    async with open_hall(store) as lobby, directing(lobby, matches_at_once=5) as director:
        cup, most_games, most_each = await open_cup(director, 6, matches_per_bot=2), 0, 0
        while director.tournaments.running:
            await trio.sleep(1)
            games = [game.report() for game in lobby.games.values()]
            load = Counter(player.name for game in games for player in game.players)
            most_games, most_each = max(most_games, len(games)), max([most_each, *load.values()])
        assert (most_games, most_each, len(await played_out(director, cup))) == (5, 2, 30)


@pytest.mark.parametrize("seed", range(4))
async def test_no_crash_or_failed_write_loses_a_match_or_counts_it_twice(seed, autojump_clock):
    store, chance = FickleStore(seed, 0), random.Random(seed)
    async with open_hall(store) as lobby, directing(lobby) as director:
        await sign_up(director, "x", "y", "z")
        cup = await open_cup(director, 6, format="groups_knockout", group_size=3)
    store.odds, crashes = 0.3, 0
    while director.tournaments.running:
        crashes += 1
        async with open_hall(store) as lobby:
            for _ in range(2):  # The leader also changes while games go on.
                async with directing(lobby, ladder=True, ladder_rest_s=1) as director:
                    await trio.sleep(chance.uniform(0, 4))
    async with reading(store) as competition:
        matches, ladder = (
            await stored_matches(competition, cup),
            competition.ladder.matches.values(),
        )
    assert crashes > 10
    assert [(one.number, one.state) for one in matches] == [(n, "finished") for n in range(1, 19)]
    booked = [one.game for one in (*matches, *ladder)]
    assert len(set(booked)) == len(booked) and set(store.games) <= set(booked)
    rated = [one for one in ladder if one.state is MatchState.FINISHED]
    for bot in competition.bots.values():
        changes = [p.rating_change for one in rated for p in one.players if p.bot == bot.id]
        assert bot.played == len(changes) > 3
        assert bot.rating.shown == pytest.approx(sum(changes))


async def test_a_refused_change_does_not_come_back_after_a_restart(autojump_clock):
    store = FickleStore(0, 0.5)
    async with open_hall(store) as lobby, directing(lobby) as director:
        taken = []
        for name in "abcdefghijklmnopqrst":
            with suppress(StoreError):
                taken += await sign_up(director, name)
        await trio.sleep(60)
    assert 0 < len(taken) < 20
    async with reading(store) as competition:
        assert set(competition.bots.values()) == set(taken)
    with pytest.raises(Unavailable):
        await sign_up(director, "too late")


@pytest.mark.parametrize(
    ("spoil", "flaw"),
    [
        (lambda game: game.end(), "was ended early"),
        (lambda game: game.end(Reason.FAILED), "failed"),
        (lambda game: game.remove("A"), "had its bots changed"),
    ],
)
@pytest.mark.parametrize("times", [2, 3])
async def test_a_spoilt_game_is_played_again_up_to_three_times(
    store, autojump_clock, spoil, flaw, times
):
    async with open_hall(store) as lobby, directing(lobby) as director:
        cup, spoilt = await open_cup(director, 2, matches_per_bot=1), []
        while len(spoilt) < times:
            await trio.sleep(1)
            for game in [game for game in lobby.games.values() if game.id not in spoilt]:
                spoil(game)
                spoilt.append(game.id)
        first, second = await played_out(director, cup)
    assert (first.state, second.state) == ("void" if times == 3 else "finished", "finished")
    assert first.note.endswith(flaw) and (first.game in spoilt) == (times == 3)


async def test_a_url_is_as_trusted_as_whoever_first_gave_it(store, autojump_clock):
    async with open_hall(store) as lobby, directing(lobby) as director:
        bot, _ = await director.roster.sign_up("x", "theirs", stranger=True)
        changes = [("theirs", False), ("ours", False), ("ours", True), ("theirs", True)]
        after = [await director.roster.amend(bot.id, "y", url, stranger=by) for url, by in changes]
    assert [bot.stranger for bot in after] == [True, False, False, True]


async def test_a_match_waits_while_the_server_takes_no_games(store, autojump_clock):
    def admit(_):
        if is_full:
            raise Unavailable("full")

    is_full = True
    async with open_hall(store, admission=admit) as lobby, directing(lobby) as director:
        cup = await open_cup(director, 2)
        await trio.sleep(100)
        assert not store.games
        is_full = False
        assert {match.state for match in await played_out(director, cup)} == {"finished"}


async def test_a_bot_that_withdraws_loses_the_rest_by_walkover(store, autojump_clock):
    async with open_hall(store) as lobby, directing(lobby) as director:
        _, leaver = await sign_up(director, "stays", "leaves")
        cup = await open_cup(director, ["stays", "LEAVES"], rotations=2, matches_per_bot=1)
        await trio.sleep(5)
        await director.roster.withdraw(leaver.id)
        matches = await played_out(director, cup)
        tournament = director.competition.tournaments[cup]
        (first, _), _ = Progress(tournament, Scoreboard(tournament, matches)).standings()
    assert [match.game is None for match in matches] == [False, True, True, True]
    assert (first.bot != leaver.id, first.won >= 3, len(store.games)) == (True, True, 1)


async def test_a_withdrawal_goes_through_the_tournaments_in_slices(
    store, autojump_clock, monkeypatch
):
    async with open_hall(store) as lobby, directing(lobby) as director:
        _, leaver = await sign_up(director, "stays", "leaves")
        for _ in range(3):
            await open_cup(director, ["stays", "leaves"])
        await trio.sleep(1.5)
        steps, turn = [], lobby.spare.turn
        monkeypatch.setattr("actors.runtime.spare_time.SLICE_S", 0)
        monkeypatch.setattr(lobby.spare, "turn", lambda: steps.append("turn") or turn())
        monkeypatch.setattr(
            "actors.competition.entries.Progress",
            lambda *given: steps.append("tables") or Progress(*given),
        )
        await director.roster.withdraw(leaver.id)
    assert " ".join(steps).count("turn tables") == 3


async def test_cancelling_ends_its_games_and_keeps_its_results(store, autojump_clock):
    async with open_hall(store) as lobby, directing(lobby) as director:
        cup = await open_cup(director, 2, rotations=3, matches_per_bot=1)
        await trio.sleep(15)
        for _ in range(2):
            await director.tournaments.cancel(cup)
        await trio.sleep(2)
        assert not lobby.games
        await played_out(director, other := await open_cup(director, 2))
        with pytest.raises(Conflict):
            await director.tournaments.cancel(other)
    async with reading(store) as competition:
        assert competition.tournaments[cup].state is TournamentState.CANCELLED
        assert [match.state for match in await stored_matches(competition, cup)] == ["finished"]


async def test_the_next_leader_ends_the_games_that_a_cancel_did_not_reach(store, autojump_clock):
    class OutOfReach:
        async def end(self, game_id):
            raise Unavailable("no answer")

    async with open_hall(store) as lobby:
        async with directing(lobby, games=OutOfReach(), keep_tournaments=1) as director:
            cups = [await open_cup(director, 2, {**TEN_SECONDS, "ticks": 999}) for _ in "ab"]
            await trio.sleep(5)
            for cup in cups:
                await director.tournaments.cancel(cup)
            await trio.sleep(5)
        assert (len(lobby.games), list(director.competition.tournaments)) == (4, cups[1:])
        async with directing(lobby):
            await trio.sleep(5)
        assert not lobby.games and not [name for name in store.kept if "abandoned" in name]


async def test_what_is_stored_stays_bounded_and_holds_no_key_or_spent_url(store, autojump_clock):
    limits = {"keep_ladder_matches": 5, "keep_tournaments": 2}
    async with open_hall(store) as lobby, directing(lobby, ladder=True, **limits) as director:
        _, key = await director.roster.sign_up("x", "builtin:hard", stranger=False)
        await sign_up(director, "y", url="builtin:hard")
        for _ in range(4):
            await played_out(director, last := await open_cup(director, 2))
        await until(director, lambda: director.roster.named("x").played == 20)
    kinds = Counter(name.split("/")[1] for name in store.kept)
    assert kinds == {
        "bots": 2,
        "tournaments": 2,
        "matches": 5 + 2 * 2,
        "manifests": 2,
        "bot-indexes": 2 * 2,
    }
    assert last in director.competition.tournaments
    stored = b"".join(store.kept.values()).decode()
    assert key.partition(".")[2] not in stored and "builtin:easy" not in stored


@pytest.mark.long
@pytest.mark.parametrize(
    ("players", "matches"),
    [(4, 8), *[pytest.param(players, 30, marks=pytest.mark.long) for players in (2, 4)]],
)
async def test_the_strengths_finish_in_order_on_a_seeded_ladder(
    store, autojump_clock, players, matches
):
    settings = {"ladder": True, "ladder_players": players, "ladder_rest_s": 1}
    async with (
        open_hall(store, ticks=300) as lobby,
        directing(lobby, matches, **settings) as director,
    ):
        await director.roster.add_opponents(opponents := director.match_rules.opponents)
        await trio.sleep(60)
        assert not store.games  # Until someone signs up.
        await sign_up(director, "newcomer")
        bots = director.competition.bots
        await until(director, lambda: min(bot.played for bot in bots.values()) >= matches)
    easy, medium, hard = (bots[one].rating.shown for one in opponents)
    assert easy < medium < hard
