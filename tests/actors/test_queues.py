import trio

from actors.runtime.channels import Outbox
from actors.runtime.link import INPUT_LIMIT
from actors.runtime.subscriber import Feed
from actors.runtime.updates import Dismissal, Reason
from tests.actors.tally import (
    join,
    metric,
    scores,
    tick_times,
    waiting_for,
)


async def test_a_flood_drops_only_the_flooders_input(lobby, autojump_clock):
    game = lobby.create("tally")
    loud, quiet = join(game, "loud"), join(game, "quiet")
    for _ in range(INPUT_LIMIT + 40):
        loud.act(1)
    quiet.act(1)
    await tick_times(quiet, 1)
    assert scores(game) == {"loud": INPUT_LIMIT, "quiet": 1}
    assert metric(lobby, "dropped_messages_total", game="tally", reason="input_flood") == 40
    loud.act(1)
    await tick_times(quiet, 1)
    assert scores(game)["loud"] == INPUT_LIMIT + 1


async def test_a_slow_reader_gets_one_fresh_view_in_place_of_its_backlog(lobby, autojump_clock):
    game = lobby.create("tally")
    slow, quick = join(game, "slow", limit=4), join(game, "quick")
    quick.act(7)
    await tick_times(quick, 5)
    assert waiting_for(slow) == [("view", {"slow": 0, "quick": 7}), ("tick", 5)]
    assert metric(lobby, "dropped_messages_total", game="tally", reason="slow_reader") == 1


async def test_a_full_outbox_still_gets_the_games_last_words(lobby, autojump_clock):
    link = join(game := lobby.create("tally", {"ticks": 2}), "a", limit=2)
    await game.closed.wait()
    assert waiting_for(link) == [
        ("tick", 2),
        Dismissal(Reason.FINISHED, Reason.FINISHED.value),
    ]


async def test_a_watcher_gets_the_latest_view_and_holds_no_seat(lobby, autojump_clock):
    link = join(game := lobby.create("tally", {"seats": 1}), "a")
    watcher = game.watch(Outbox(1), Feed.VIEWS)
    link.act(2)
    await trio.sleep(1)
    assert [one.view for one in waiting_for(watcher)] == [("view", {"a": 2})]
    watcher.leave()
    await game.settled()
    assert (watcher.dismissal.reason, scores(game)) == (Reason.LEFT, {"a": 2})
