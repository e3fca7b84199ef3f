import trio

from tests.actors.competition.hall import directing, open_cup, open_hall


async def never_stored(_):
    await trio.sleep_forever()


async def test_an_end_that_a_crash_kept_from_the_log_is_announced_once(store, autojump_clock):
    async with open_hall(store) as lobby, directing(lobby) as director:
        cup = await open_cup(director, 2)
        lobby.events.append = never_stored
        await director.tournaments.cancel(cup)
        await trio.sleep(1)
        assert await lobby.events.read(0) == []
    for _ in range(2):
        async with open_hall(store) as lobby, directing(lobby):
            await trio.sleep(5)
            [(_, event)] = await lobby.events.read(0)
            assert event.facts == {
                "game": "arena",
                "id": cup,
                "name": director.competition.tournaments[cup].name,
                "state": "cancelled",
                "winner": None,
            }
    assert await store.documents("unannounced/") == {}
