import gc
import weakref

import pytest
import trio
import trio.lowlevel
from structlog.testing import capture_logs

from actors.runtime.channels import Outbox
from actors.runtime.kind import Entrant, Unavailable
from actors.runtime.metrics import Metrics
from actors.runtime.reports import report_of
from actors.runtime.supervision import Boundary
from actors.runtime.updates import Dismissal, Reason
from tests.actors.tally import POISON, join, metric, scores, take, tick_times, verified
from worlds.contract.settings import BadSetting


async def test_a_refused_join_says_why(lobby, autojump_clock):
    game = lobby.create("tally", {"seats": 1})
    join(game, "a")
    assert await take(join(game, "b")) == [Dismissal(Reason.REFUSED, "no room")]


@pytest.mark.parametrize("turns", range(4))
async def test_a_join_that_races_the_end_is_always_answered(lobby, autojump_clock, turns):
    game = lobby.create("tally")
    game.end()
    for _ in range(turns):
        await trio.lowlevel.checkpoint()
    link = join(game, "late")
    await game.settled()
    assert link.dismissal.reason is Reason.FINISHED


async def test_a_take_over_moves_the_seat_and_silences_the_old_link(lobby, autojump_clock):
    old = join(game := lobby.create("tally"), "a")
    new = game.take_over(old, Outbox(10))
    await game.settled()
    old.act(100)
    old.leave()
    new.act(1)
    await tick_times(new, 1)
    assert (old.dismissal.reason, scores(game)) == (Reason.REPLACED, {"a": 1})


async def test_a_removed_players_waiting_input_is_not_played(lobby, autojump_clock):
    game = lobby.create("tally")
    gone, stays = join(game, "gone"), join(game, "stays")
    gone.act(1)
    game.remove("gone")
    await tick_times(stays, 1)
    assert (gone.dismissal.reason, scores(game)) == (Reason.REMOVED, {"stays": 0})


async def test_a_world_that_raises_once_goes_on_from_its_last_good_state(lobby, autojump_clock):
    link = join(game := lobby.create("tally"), "a")
    link.act(5)
    await tick_times(link, 30)
    with capture_logs() as logs:
        link.act(POISON)
        assert await take(link) == [("view", {"a": 5})]
    link.act(1)
    await tick_times(link, 1)
    assert (game.summary.state, game.report().tick, scores(game)) == ("running", 31, {"a": 6})
    (fault,) = [line for line in logs if line["event"] == "fault"]
    assert (fault["game"], type(fault["exc_info"])) == (game.id, ArithmeticError)
    assert metric(lobby, "errors_total", part="world") == 1


async def test_a_world_that_keeps_raising_fails_alone_and_its_replay_shows_why(
    lobby, autojump_clock
):
    broken, sound = lobby.create("tally"), lobby.create("tally")
    victim, bystander = join(broken, "a"), join(sound, "a")
    victim.act(5)
    for _ in range(10):
        await tick_times(bystander, 2)
        victim.act(POISON)
    result = await report_of(lobby, broken.id)
    assert (result.state, result.players[0].score, victim.dismissal.reason) == (
        "failed",
        5,
        Reason.FAILED,
    )
    assert metric(lobby, "games", game="tally", state="running") == 1
    assert isinstance((await verified(lobby, broken)).fault, ArithmeticError)


async def test_faults_far_apart_are_forgiven(lobby, autojump_clock):
    link = join(game := lobby.create("tally"), "a")
    for _ in range(5):
        link.act(POISON)
        await tick_times(link, 110)
    assert (game.ending, metric(lobby, "errors_total", part="world")) == (None, 5)


async def test_a_wire_that_raises_leaves_its_game_running(lobby, autojump_clock):
    async def broken():
        raise RuntimeError

    link = join(game := lobby.create("tally"), "a")
    game.spawn("poller", broken)
    await tick_times(link, 3)
    assert (game.summary.state, metric(lobby, "errors_total", part="poller")) == ("running", 1)


async def test_a_boundary_lets_cancellation_through_even_beside_a_fault():
    async def fail_when_cancelled():
        try:
            await trio.sleep_forever()
        finally:
            raise RuntimeError

    with trio.CancelScope() as scope, Boundary(Metrics(), "test"):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(fail_when_cancelled)
            scope.cancel()
            await trio.sleep_forever()
    assert scope.cancelled_caught


async def test_an_ended_game_leaves_only_its_report_even_if_a_wire_hangs(lobby, autojump_clock):
    await trio.sleep(0.01)
    tasks = trio.lowlevel.current_statistics().tasks_living
    game = lobby.create("tally", {"ticks": 3}, seed=42)
    game.spawn("wire", trio.sleep_forever)
    game.add_bot(Entrant("bot", "builtin"))
    assert game.report().seed is None
    game_id, ghost = game.id, weakref.ref(game)
    del game
    await trio.sleep(2)
    gc.collect()
    assert (ghost(), trio.lowlevel.current_statistics().tasks_living) == (None, tasks)
    report = await report_of(lobby, game_id)
    assert (report.state, report.seed, report.players[0].score) == ("finished", 42, 3)


@pytest.mark.parametrize(
    ("kind", "options", "field"),
    [
        ("chess", {}, "game"),
        ("tally", {"changes": {"seat": 1}}, "settings.seat"),
        ("tally", {"entrants": [Entrant("a", "builtin")]}, "bots"),
    ],
)
async def test_a_bad_request_starts_nothing(lobby, autojump_clock, kind, options, field):
    with pytest.raises(BadSetting) as raised:
        lobby.create(kind, **options)
    assert (raised.value.field, lobby.games) == (field, {})


async def test_closing_tells_everyone_and_takes_no_more_games(lobby, autojump_clock):
    link = join(lobby.create("tally"), "a")
    await lobby.close()
    assert link.dismissal.reason is Reason.SHUTDOWN
    with pytest.raises(Unavailable):
        lobby.create("tally")
