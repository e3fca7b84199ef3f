"""Ended tournaments: what is read of them, their index, and their deletion."""

from collections import Counter
from contextlib import suppress
from itertools import product

import pytest
import trio

from actors.competition import records
from actors.competition.history import Deleted, History
from actors.competition.latest import TOP, latest_of_bot, position_of
from actors.competition.records import LADDER, Match, MatchState
from actors.competition.state import CACHED_TOURNAMENTS
from actors.competition.stored_matches import BLOCK
from actors.storage.store import StoreError
from tests.actors.competition.hall import directing, open_cup, open_hall, reading
from tests.actors.competition.seeded import documents_of, ended, signed_up, tournament_of
from tests.actors.memory_store import MemoryStore


class CountingStore(MemoryStore):
    def __init__(self, stored=()):
        super().__init__()
        self.kept = documents_of(stored)
        self.read, self.writes, self.writes_left = Counter(), [], float("inf")

    async def documents(self, prefix):
        await trio.sleep(0.01)
        found = {name: data for name, data in self.kept.items() if name.startswith(prefix)}
        self.read.update(name.split("/")[1] for name in found)
        return dict(sorted(found.items()))

    async def write_documents(self, changes):
        if len(self.writes) >= self.writes_left:
            raise StoreError("the disk is full")
        self.writes.append(len(changes))
        await super().write_documents(changes)

    def kinds(self):
        return Counter(name.split("/")[1] for name in self.kept)


def six_cups():
    """Of 210 matches each, by twos at the same time. The third is cancelled."""
    return [ended(tournament_of(15, n), n // 2 * 1000, cancelled=n == 2) for n in range(6)]


def flat(cups):
    return [record for cup in cups for record in cup]


async def serve(store, seconds=30, **settings):
    async with open_hall(store) as lobby, directing(lobby, **settings):
        await trio.sleep(seconds)


async def indexed(cups):
    await serve(store := CountingStore(flat(cups)))
    store.read.clear()
    return store


def as_released_code_loads(store):
    """It reads three prefixes, and fails on anything under them that is not a record."""

    def read(prefix):
        found = (one for one in store.kept.items() if one[0].startswith(records.PREFIX + prefix))
        return [records.decode(*one) for one in found]

    series = [LADDER, *(one.id for one in read("tournaments/"))]
    return [*read("bots/"), *read("tournaments/"), *flat(read(f"matches/{s}/") for s in series)]


async def test_a_start_reads_no_ended_match_and_the_migration_changes_no_record(autojump_clock):
    store = CountingStore(stored := flat(six_cups()))
    async with reading(store):
        assert store.read == {"tournaments": 6}
    await serve(store)
    assert (store.kinds()["manifests"], store.kinds()["bot-indexes"]) == (6, 6 * 15)
    assert documents_of(as_released_code_loads(store)) == documents_of(stored)
    store.read.clear()
    store.writes.clear()
    await serve(store)
    assert (store.read, store.writes) == ({"tournaments": 6, "manifests": 6}, [])


@pytest.mark.parametrize("writes", [0, 1, 4])
async def test_a_migration_that_is_cut_short_goes_on_later(writes, autojump_clock):
    whole, store = await indexed(cups := six_cups()[:3]), CountingStore(flat(six_cups()[:3]))
    store.writes_left = writes
    async with open_hall(store) as lobby, directing(lobby) as director:
        await trio.sleep(30)
        assert await director.history.matches(cups[0][0], bot_id="bot0", most=1)
        store.writes_left = float("inf")
        await trio.sleep(100)
    assert store.kept == whole.kept


async def test_a_damaged_match_stops_only_its_own_tournament(autojump_clock):
    store = CountingStore(flat(cups := six_cups()[:2]))
    store.kept[cups[1][5].document] = b"?"
    async with open_hall(store) as lobby, directing(lobby) as director:
        await trio.sleep(30)
        with pytest.raises(StoreError, match=cups[1][5].document):
            await director.history.matches(cups[1][0])
        assert await director.history.matches(cups[0][0]) == cups[0][1:]
    assert store.kinds()["bot-indexes"] == 15


async def test_the_index_of_a_tournament_that_released_code_deleted_goes_too(autojump_clock):
    store = await indexed(cups := six_cups()[:2])
    await store.write_documents({record.document: None for record in cups[0]})
    await serve(store)
    assert store.kept == (await indexed(cups[1:])).kept


async def test_opening_and_deleting_go_in_small_writes(autojump_clock):
    store = CountingStore(flat(six_cups()))
    async with open_hall(store) as lobby, directing(lobby, keep_tournaments=1) as director:
        cup = await open_cup(director, 20)
        assert store.kinds()["tournaments"] == 7 and max(store.writes) <= BLOCK + 1
        await director.tournaments.cancel(cup)
        store.writes.clear()
        await trio.sleep(30)
    assert max(store.writes) <= BLOCK
    assert store.kinds() == {"tournaments": 1, "manifests": 1, "bot-indexes": 20}


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("writes", [1, 2, 4])
async def test_an_opening_that_fails_leaves_nothing(writes, restart, autojump_clock):
    store = CountingStore()
    store.writes_left = writes
    async with open_hall(store) as lobby, directing(lobby) as director:
        with pytest.raises(StoreError):
            await open_cup(director, 20)
        assert store.kept and not as_released_code_loads(store)
        if not restart:
            store.writes_left = float("inf")
            await trio.sleep(100)
    if restart:
        store.writes_left = float("inf")
        await serve(store)
    assert not store.kept


@pytest.mark.parametrize("has_index", [False, True])
async def test_pages_hold_the_same_matches_from_the_store_and_from_memory(
    has_index, autojump_clock
):
    cups = [*six_cups()[1:3], ended(tournament_of(3, 9, players_per_match=3, rotations=40))]
    store = await indexed(cups) if has_index else CountingStore(flat(cups))
    choices = cups, [None, "bot1", "nobody"], [None, MatchState.VOID, MatchState.RUNNING]
    for (tournament, *matches), bot, state in product(*choices):
        expected = [
            one
            for one in matches
            if state in (None, one.state) and bot in (None, *(p.bot for p in one.players))
        ]
        async with reading(store) as competition:
            history = History(competition)
            for _ in ("from the store", "from memory"):
                found, asked = [], {"bot_id": bot, "state": state, "most": 33}
                while page := await history.matches(
                    tournament, **asked, past=found[-1].number if found else 0
                ):
                    assert len(page) <= 33
                    found += page
                assert found == expected
                assert await history.matches_done(tournament) == len(matches)
                await history.series(tournament)


@pytest.mark.parametrize("has_index", [False, True])
async def test_a_bots_matches_come_newest_first_across_tournaments(has_index, autojump_clock):
    cups = six_cups()
    store = await indexed(cups) if has_index else CountingStore(flat(cups))
    players = [records.Player("bot1", ""), records.Player("bot2", "")]
    ladder = [
        Match(series=LADDER, number=n, players=players, seed=0, state=state, ended_at=at)
        for n, state, at in [(1, MatchState.VOID, 1100), (2, MatchState.RUNNING, None)]
    ]
    store.kept |= documents_of([*ladder, *signed_up(3)])
    everything = [*ladder, *flat(cup[1:] for cup in cups)]
    expected = [one for one in everything if any(p.bot == "bot1" for p in one.players)]
    expected.sort(key=lambda one: (not one.ended, one.ended_at, one.number, one.series))
    async with reading(store) as competition:
        history, found, below = History(competition), [], TOP
        while page := await latest_of_bot(competition, history, "bot1", below, 25):
            found, below = found + page, position_of(page[-1])
    assert found == expected[::-1]


async def test_a_page_reads_only_what_it_needs(autojump_clock):
    store = await indexed(cups := six_cups())
    async with reading(store) as competition:
        history = History(competition)

        async def reads(call):
            store.read.clear()
            await call
            return store.read

        assert await reads(history.matches_done(cups[2][0])) == {}
        assert await reads(history.matches(cups[0][0], past=120, most=10)) == {"matches": BLOCK}
        by_bot = await reads(history.matches(cups[0][0], bot_id="bot10", most=5))
        assert by_bot == {"bot-indexes": 1, "matches": 5}
        latest = await reads(latest_of_bot(competition, history, "bot10", TOP, 10))
        assert latest == {"bot-indexes": 2, "matches": 10}
        assert await reads(history.series(cups[0][0])) == {"matches": 210}
        assert await reads(history.series(cups[0][0])) == {}
        for tournament, *_ in cups:
            await history.series(tournament)
        assert sum(bool(history.in_memory(cup[0].id)) for cup in cups) == CACHED_TOURNAMENTS


async def test_a_tournament_deleted_while_it_is_read_is_never_shown_in_part(autojump_clock):
    store, shown = await indexed(cups := six_cups()[:1]), []
    async with reading(store) as competition, trio.open_nursery() as nursery:

        async def read():
            with suppress(Deleted):
                shown.append(await History(competition).series(cups[0][0]))

        nursery.start_soon(read)
        await trio.sleep(0.015)
        async with competition.changing() as change:
            change.delete(cups[0][0])
    assert (shown, competition.ended.find(cups[0][0].id)) == ([], None)
