"""However many ask, and whatever fails, an ended game has one rematch at a time."""

from dataclasses import replace

import pytest
import trio

from actors.runtime import rematches
from actors.runtime.kind import Unavailable
from actors.runtime.rematches import TABLE, NoRematch, Rematches
from actors.runtime.reports import confirm
from actors.storage.formats import Room
from actors.storage.table import Span
from tests.actors.tally import TALLY, TallySettings, attach, join


async def played(lobby, changes=None, **options):
    game = lobby.create("tally", changes, **options)
    for name in "ab":
        join(game, name)
    return await end(lobby, game.id)


async def end(lobby, game_id):
    (game := lobby.games[game_id]).end()
    return await confirm(lobby, game)


async def ask(lobby, ended, start=lambda start: start()):
    async def is_live(game_id):
        return game_id in lobby.games

    return await Rematches(lobby, is_live).find_or_start(ended, start)


async def test_all_who_ask_at_once_get_one_game_like_the_last(lobby, autojump_clock):
    ended, found = await played(lobby, {"seats": 2}, room=Room(bots="builtin:hard")), []
    lobby.register(replace(TALLY, defaults=TallySettings(tick_ms=50)), [attach])

    async def press():
        found.append(await ask(lobby, ended))

    async with trio.open_nursery() as nursery:
        for _ in range(8):
            nursery.start_soon(press)
    (game,) = lobby.games.values()
    assert (found, game.settings) == ([game.id] * 8, TallySettings(seats=2))
    assert game.summary.room.terms == Room(expected=2, bots="builtin:hard")
    assert game.seed != ended.seed


async def test_a_latecomer_finds_the_group_where_it_is_now(lobby, autojump_clock):
    first = await played(lobby)
    second = await end(lobby, await ask(lobby, first))
    assert await ask(lobby, second) == await ask(lobby, first) == next(iter(lobby.games))


@pytest.mark.parametrize("failure", [Unavailable, SystemError], ids=["refusal", "crash"])
async def test_a_start_that_fails_keeps_nobody_else_from_a_rematch(lobby, autojump_clock, failure):
    def fail(_):
        raise failure

    with pytest.raises(failure):
        await ask(lobby, ended := await played(lobby), fail)
    assert [await ask(lobby, ended)] == list(lobby.games)


async def test_it_says_when_the_settings_are_gone(lobby, store, autojump_clock):
    ended = await played(lobby)
    store.games[ended.id]["chunks"].clear()
    with pytest.raises(NoRematch, match="expired"):
        await ask(lobby, ended)


async def test_old_rows_are_cleared_away(lobby, autojump_clock, monkeypatch):
    await ask(lobby, await played(lobby))
    monkeypatch.setattr(rematches, "_KEEP_S", -2)
    await ask(lobby, latest := await played(lobby))
    rows = await lobby.archive.table(TABLE).scan(Span.of(""), 10)
    assert [name.rpartition("/")[2] for name, _ in rows] == [latest.id] * 2
