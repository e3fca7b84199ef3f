"""Results are counted once, whatever fails, and are read back in pages."""

import random
import time

import pytest
import trio

from actors.players import recorder, rows
from actors.players.accounts import Accounts, Ration
from actors.players.careers import Careers
from actors.players.recorder import Recorder
from actors.runtime.events import GAME_ENDED, Event
from actors.storage.access import Access
from actors.storage.formats import GameState, Holder, Report, encode
from actors.storage.store import Damaged, StoreError


class Players:
    def __init__(self, lobby, store):
        self.lobby, self.store, self.table = lobby, store, store.table(rows.TABLE)
        self.accounts, self.careers = Accounts(self.table), Careers(self.table)
        self.run = Recorder(self.table, lobby.events, lobby.spare).run

    async def make(self, count):
        return [(await self.accounts.create(f"p{n}"))[0].id for n in range(count)]

    async def log(self, game, best_last, *, private=False, **facts):
        holders = tuple(Holder(player=one, seat=one, score=n) for n, one in enumerate(best_last))
        extras = {"holders": holders, "access": Access(private=private)}
        result = Report(str(game), "tally", GameState.FINISHED, 9, [], **extras)
        event = Event(type=GAME_ENDED, game=result, **facts)
        await self.store.table("events").commit({}, appended=[encode(event)])

    async def history(self, player, before=None, limit=999, with_private=True):
        return await self.careers.history(player, before, limit, with_private=with_private)


@pytest.fixture
def players(lobby, store):
    return Players(lobby, store)


@pytest.mark.parametrize("seed", range(5))
async def test_results_count_once_through_every_fault(players, nursery, autojump_clock, seed):
    """Two leaders at once, writes whose answers are lost, and a log that repeats itself."""
    chance, ids, commit = random.Random(seed), await players.make(6), players.table.commit

    async def unreliable(*arguments, **options):
        await trio.sleep(chance.random())
        is_made = await commit(*arguments, **options)
        if chance.random() < 0.3:
            raise StoreError("no answer")
        return is_made

    players.table.commit = unreliable
    for _ in range(2):
        await nursery.start(players.run)
    games = [chance.sample(ids, 3) for _ in range(40)]
    for number, group in enumerate(games):
        for _ in range(chance.choice([1, 1, 2])):
            await players.log(number, group)
            await trio.sleep(chance.random())
    await trio.sleep(60)
    played = {one: [str(n) for n, group in enumerate(games) if one in group] for one in ids}
    for one in ids:
        assert [line.game_id for _, line in await players.history(one)] == played[one][::-1]
    for week in (None, rows.week_of(time.time())):
        board = await players.careers.leaders("tally", week, "", 99)
        assert sorted((one.player, one.entry.games, one.entry.wins) for one in board) == sorted(
            (one, len(played[one]), sum(group[-1] == one for group in games)) for one in ids
        )


@pytest.mark.parametrize("turns", range(0, 24, 2))
async def test_nothing_is_left_of_a_player_deleted_at_any_moment(
    players, nursery, autojump_clock, monkeypatch, turns
):
    monkeypatch.setattr("actors.players.accounts._A_SLICE", 2)
    monkeypatch.setattr(recorder, "_HOLDERS_A_WRITE", 6)
    ada, bob = await players.make(2)
    for number in range(9):
        await players.log(number, [ada, bob])
    await nursery.start(players.run)
    await trio.sleep(turns / 1000 * (turns > 16))
    for _ in range(turns):
        await trio.lowlevel.checkpoint()
    await players.accounts.delete(ada)
    await trio.sleep(5)
    assert ada not in str(players.table.rows)
    assert len(await players.history(bob)) == 9


async def test_pages_of_a_leaderboard_and_a_history(players, nursery, autojump_clock):
    ids = await players.make(12)
    for number in range(8):
        await players.log(number, ids, private=number in (2, 3, 4, 7))
    await nursery.start(players.run)
    await trio.sleep(5)
    first = await players.careers.leaders("tally", None, "", 5)
    board = first + await players.careers.leaders("tally", None, first[-1].position, 99)
    assert [one.rank for one in board] == list(range(1, 13))
    assert board == sorted(board, key=lambda one: -one.entry.rating.shown)
    for at, one in enumerate(board):
        around = await players.careers.around("tally", None, one.player, 2, 5)
        assert around == board[max(0, at - 2) :][:5]
        assert await players.careers.rank("tally", one.player, one.entry) == one.rank
        assert await players.careers.rating(one.player, "tally") == one.entry.rating
    newer = await players.history(ids[0], None, 2, with_private=False)
    older = await players.history(ids[0], newer[-1][0], 2, with_private=False)
    assert [line.game_id for _, line in newer + older] == ["6", "5", "1", "0"]


async def test_what_is_old_is_cleared_away(players, nursery, autojump_clock, monkeypatch):
    monkeypatch.setattr(recorder, "HISTORY_KEPT", 3)
    ids = await players.make(2)
    await players.accounts.create("Ada", Ration("203.0.113.9", 1))
    await nursery.start(players.run)
    for number in range(5):
        await players.log(number, ids)
        await trio.sleep(2)
    assert [line.game_id for _, line in await players.history(ids[0])] == ["4", "3", "2"]
    before, next_week = (
        {name.split("/")[0] for name in players.table.rows},
        time.time() + 7 * 86_400,
    )
    monkeypatch.setattr(time, "time", lambda: next_week)
    await trio.sleep(601)
    assert before - {name.split("/")[0] for name in players.table.rows} == {"week", "sign-ups"}


async def test_a_damaged_player_holds_up_nobody_else(players, nursery, autojump_clock):
    (ada, bob), get = await players.make(2), players.table.get

    async def damaged(names):
        if rows.career_name(bob) in names:
            raise Damaged("a row of players")
        return await get(names)

    players.table.get = damaged
    await players.log(0, [bob, ada])
    await nursery.start(players.run)
    await trio.sleep(5)
    assert len(await players.history(ada)) == 1
