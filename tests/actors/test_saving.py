import random

import msgspec
import pytest
import trio
from structlog.testing import capture_logs

from actors.runtime import last_saves
from actors.runtime.recovery import Recovery
from actors.runtime.reports import confirm, report_of
from actors.runtime.store_writer import SAVE_EVERY_S
from actors.runtime.updates import Reason
from actors.storage import journal, unsaved
from actors.storage.store import Query, StoreError
from tests.actors.tally import (
    Tally,
    join,
    metric,
    open_tally_lobby,
    scores,
    tick_times,
    verified,
)

LONG = {"ticks": 1_000_000}


async def count_up(link, ticks):
    for _ in range(ticks):
        link.act(1)
        await tick_times(link, 1)


@pytest.mark.parametrize("seed", range(5))
async def test_crashes_lose_under_a_second_and_the_replay_spans_them(store, autojump_clock, seed):
    chance = random.Random(seed)
    async with open_tally_lobby(store) as lobby:
        join(game := lobby.create("tally", LONG), "a")
        await confirm(lobby, game)
    for _ in range(6):
        before = scores(game)["a"]
        async with open_tally_lobby(store) as lobby:
            await Recovery(lobby).recover(await store.adopt())
            game = lobby.find(game.id)
            assert before - 10 < scores(game)["a"] <= before
            await count_up(game.attachments[0].links["a"], chance.randint(1, 250))
    async with open_tally_lobby(store) as lobby:
        await Recovery(lobby).recover(await store.adopt())
        (game := lobby.find(game.id)).end()
        result = await confirm(lobby, game)
        playback = await verified(lobby, game)
    assert (playback.played, playback.gaps) == (result.tick, [])


async def test_a_polite_stop_loses_nothing_not_even_a_pause(store, autojump_clock):
    async with open_tally_lobby(store) as lobby:
        await count_up(join(game := lobby.create("tally"), "a"), 123)
        game.pause(True)
        assert await lobby.close()
    async with open_tally_lobby(store) as lobby:
        await Recovery(lobby).recover(await store.adopt())
        await trio.sleep(5)
        assert (lobby.find(game.id).summary.tick, scores(lobby.find(game.id))) == (123, {"a": 123})
        assert (await report_of(lobby, game.id)).state == "paused"


async def test_games_adopted_as_the_server_stops_are_left_in_the_store(store, autojump_clock):
    async with open_tally_lobby(store) as lobby:
        await count_up(join(game := lobby.create("tally"), "a"), 3)
        assert await lobby.close()
    async with open_tally_lobby(store) as lobby:
        orphans = await store.adopt()
        assert await lobby.close()
        await Recovery(lobby).recover(orphans)
        assert ([one.header.id for one in orphans], lobby.games) == ([game.id], {})


async def test_games_are_saved_together_and_idle_ones_not_at_all(lobby, store, autojump_clock):
    for cadence in ["clock"] * 20 + ["input"] * 20:
        join(lobby.create("tally", {"cadence": cadence}), "a")
    await trio.sleep(2.1)
    assert store.batches == [40, 20, 20, 20]


@pytest.mark.parametrize("trouble", ["the disk is full", "hangs"])
async def test_a_store_in_trouble_stalls_no_tick_and_memory_stays_bounded(
    lobby, store, autojump_clock, monkeypatch, trouble
):
    monkeypatch.setattr(unsaved, "UNSAVED_BYTES", 3000)
    link = join(game := lobby.create("tally", LONG), "a")
    await count_up(link, 300)
    store.trouble = trouble
    with capture_logs() as logs:
        first, *_, last = await tick_times(link, 6000)
        held = lobby.writer._games[game.id].as_write()
        assert metric(lobby, "unsaved_seconds") > 590
        store.trouble = None
        await count_up(link, 300)
    assert last - first == 5999 * 100
    assert sum(len(data) for _, data in [*held.chunks, *held.parts]) < 5000
    assert metric(lobby, "unsaved_seconds") < 1
    assert metric(lobby, "unsaved_dropped_total", what="history") > 0
    complaint = next(line for line in logs if line["event"] == "play is not being saved")
    assert (complaint["games"], complaint["store"]) == (1, trouble.replace("hangs", "it is slow"))
    assert logs[-1]["event"] == "play is being saved again"
    game.end()
    await confirm(lobby, game)
    assert len((await verified(lobby, game)).gaps) >= 1


async def test_a_short_outage_loses_nothing(lobby, store, autojump_clock):
    link = join(game := lobby.create("tally"), "a")
    for store.trouble in ("full", None, "hangs", None, "full", None):
        await count_up(link, 150)
    game.end()
    await confirm(lobby, game)
    playback = await verified(lobby, game)
    assert (playback.played, playback.gaps) == (900, [])


@pytest.mark.parametrize("trouble", ["full", "hangs"])
async def test_a_game_shows_as_finished_only_once_stored(lobby, store, autojump_clock, trouble):
    link = join(game := lobby.create("tally", {"ticks": 20}), "a")
    await confirm(lobby, game)
    store.trouble = trouble
    with pytest.raises(StoreError):
        await confirm(lobby, game)
    await game.closed.wait()
    with pytest.raises(StoreError):
        await confirm(lobby, game)
    assert (link.dismissal.reason, (await report_of(lobby, game.id)).state) == (
        Reason.FINISHED,
        "running",
    )
    store.trouble = None
    assert (await confirm(lobby, game)).state == "finished"
    assert [report.state for _, report in await lobby.archive.results(Query())] == ["finished"]
    assert metric(lobby, "games_ended_total", game="tally", state="finished") == 1


async def test_unsaved_results_do_not_pile_up(lobby, store, autojump_clock, monkeypatch):
    monkeypatch.setattr(last_saves, "UNSAVED_RESULTS", 3)
    store.trouble = "full"
    for _ in range(10):
        lobby.create("tally").end()
    await trio.sleep(5)
    assert (len(lobby.games), metric(lobby, "unsaved_dropped_total", what="result")) == (3, 7)
    assert not await lobby.close()


async def test_a_sound_store_takes_any_number_of_endings_and_stops_at_once(
    lobby, store, autojump_clock, monkeypatch
):
    monkeypatch.setattr(last_saves, "UNSAVED_RESULTS", 3)
    for game in [lobby.create("tally") for _ in range(20)][:10]:
        game.end()
    assert await lobby.close()
    assert (len(await store.results(Query())), len(await store.adopt())) == (10, 10)
    assert not metric(lobby, "unsaved_dropped_total", what="result")


async def test_no_game_is_stored_before_its_first_joins(lobby, autojump_clock, monkeypatch):
    game = lobby.create("tally")
    for name in "abc":
        join(game, name)
    sent = []
    monkeypatch.setattr(lobby.writer, "_take_in", sent.append)
    monkeypatch.setattr(Tally, "ready", property(lambda _: autojump_clock.jump(1)))
    await trio.sleep(10)
    assert list(msgspec.msgpack.decode(sent[0].record.data)["bindings"]) == ["a", "b", "c"]


async def test_at_a_start_no_game_plays_until_all_are_back(store, autojump_clock, monkeypatch):
    async with open_tally_lobby(store) as lobby:
        for _ in range(5):
            join(lobby.create("tally", LONG), "a")
        await trio.sleep(1)
    resume = journal.Journal.reopen

    def resume_slowly(*arguments, **options):
        autojump_clock.jump(1)
        return resume(*arguments, **options)

    monkeypatch.setattr(journal.Journal, "reopen", resume_slowly)
    for at_once in (True, False):
        async with open_tally_lobby(store) as lobby:
            await Recovery(lobby).recover(await store.adopt(), at_once=at_once)
            assert bool(metric(lobby, "games", game="tally", state="running")) is not at_once


async def test_a_game_that_has_a_newer_owner_stops_here(lobby, store, autojump_clock):
    link = join(game := lobby.create("tally"), "a")
    await confirm(lobby, game)
    await store.adopt()
    await trio.sleep(2)
    assert (link.dismissal.reason, lobby.games, await report_of(lobby, game.id)) == (
        Reason.SHUTDOWN,
        {},
        None,
    )


@pytest.mark.parametrize("games", [1, 250])
async def test_unsaved_seconds_never_falls_while_every_write_fails_slowly(
    lobby, store, autojump_clock, monkeypatch, games
):
    async def locked(_):
        await trio.sleep(2 * SAVE_EVERY_S)  # So that it fails just as the backlog is measured.
        raise StoreError("database is locked")

    monkeypatch.setattr(store, "write", locked)
    for _ in range(games):
        join(lobby.create("tally", {"cadence": "input"}), "a")
    await trio.sleep(SAVE_EVERY_S / 2)
    readings = []
    with capture_logs() as logs:
        for _ in range(100):
            await trio.sleep(SAVE_EVERY_S)
            readings.append(metric(lobby, "unsaved_seconds"))
    assert readings[1:] == [SAVE_EVERY_S * count for count in range(2, 101)]
    assert {line["event"] for line in logs} == {"play is not being saved"}


async def test_a_lost_game_leaves_though_the_store_takes_no_writes(lobby, store, autojump_clock):
    await confirm(lobby, lost := lobby.create("tally"))
    await store.adopt()
    await confirm(lobby, kept := lobby.create("tally", LONG))
    join(kept, "a")
    store.trouble = "full"
    await lobby.writer.give_up_the_lost()
    await trio.sleep(2)
    assert (lost.ending, list(lobby.games)) == (Reason.SHUTDOWN, [kept.id])
