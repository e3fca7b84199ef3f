"""The load tests that a game gets from its plug-in alone, against a real server."""

import random
import time

import pytest
import trio
from msgspec.structs import replace

from actors.runtime.audience import Audience
from tests.plugins import hunt, hunt_variants
from tests.support.servers import TOKEN
from tests.tickhall.load.test_broken_servers import play_until, wrap
from tests.tickhall.load.test_several_nodes import Door, target_of, until
from tickhall.load.lookup import find_load_test
from tickhall.load.plan import Behaviour, Target
from tickhall.load.preflight import check_wires
from tickhall.load.runner import open_runner
from tickhall.load.stock import polled, socket_player
from tickhall.system.errors import CommandError


@pytest.fixture(autouse=True)
def _variants(plugins):
    plugins.install(hunt_variants.ENTRY_POINTS)


def has_acted(kind, times=20):
    return lambda recorder: recorder.counts[f"{kind}.actions"] > times


def faults(recorder):
    """All but those that a busy machine causes."""
    return recorder.violations + [cause for cause in recorder.errors if "late" not in cause]


@pytest.mark.parametrize(
    ("kind", "timings"),
    [
        *((kind, ["latency", "lateness"]) for kind in ("hunt", "hunt-replies")),
        *((kind, ["latency", "lateness"]) for kind in ("botless", "untyped", "peeking")),
        *((kind, ["latency", "lateness"]) for kind in ("polled", "polled-replies")),
        ("hunt-turns", ["latency"]),
        ("wireless", []),
    ],
)
@pytest.mark.long
async def test_players_score_and_time_what_the_cadence_has(start_server, kind, timings):
    server = start_server(**{kind: {"pace": "fast"}})
    recorder = await play_until(server, kind, has_acted(kind, 24))
    timed = [one for one in ("latency", "lateness") if recorder.percentile_ms(f"{kind}.{one}", 50)]
    assert (timed, faults(recorder)) == (timings, [])
    (game,) = server.games(f"game={kind}")
    assert (game["state"], len(game["players"])) == ("finished", 2)
    assert sum(player["score"] for player in game["players"]) > 0


@pytest.mark.parametrize("kind", ["in-turns", "polled-turns", "wireless-turns"])
async def test_a_game_of_turns_is_played_to_its_end(server, kind):
    behaviour = Behaviour(actions_per_second=20)
    async with open_runner(Target(server.url, TOKEN), behaviour, 0) as runner:
        assert await find_load_test(kind, behaviour).play(runner, random.Random(0))
    assert (server.games(f"game={kind}")[0]["tick"], faults(runner.recorder)) == (6, [])


@pytest.mark.parametrize("kind", ["hunt", "polled", "wireless"])
@pytest.mark.parametrize(("needed", "asked", "seated"), [(3, None, 3), (2, 1, 2), (2, 26, 3)])
@pytest.mark.long
async def test_it_seats_those_asked_for_but_enough_and_no_more_than_fit(
    start_server, kind, needed, asked, seated
):
    server = start_server(**{kind: {"min_players": needed}})
    recorder = await play_until(server, kind, has_acted(kind, 5), players=asked)
    assert (len(server.games(f"game={kind}")[0]["players"]), faults(recorder)) == (seated, [])


async def test_rules_that_take_no_latecomers_are_told_how_many_will_come(server):
    recorder = await play_until(server, "sized", has_acted("sized", 5), players=3)
    assert (len(server.games("game=sized")[0]["players"]), faults(recorder)) == (3, [])


@pytest.mark.parametrize("kind", ["hunt", "polled", "wireless"])
async def test_a_game_that_cannot_start_is_an_error(start_server, kind):
    recorder = await play_until(start_server(**{kind: {"min_players": 4}}), kind, lambda _: False)
    (cause,) = recorder.errors
    assert cause.startswith(f"{kind}: the game does not start: ")
    assert cause.endswith("the hunt is full")


@pytest.mark.parametrize(
    ("kind", "behaviour", "setting", "value"),
    [
        ("hunt", {"tick_ms": 30}, "tick_ms", 30),
        ("polled-turns", {"actions_per_second": 25}, "bot_step_ms", 40),
    ],
)
async def test_the_options_set_the_games_pace(server, kind, behaviour, setting, value):
    def seen(_):
        games = list(server.lobby.games.values())
        found[:] = [getattr(game.settings, setting) for game in games if game.kind.name == kind]
        return found

    found = []
    await play_until(server, kind, seen, **behaviour)
    assert found == [value]


@pytest.mark.parametrize("kind", ["hunt", "hunt-turns", "polled"])
async def test_a_view_that_does_not_fit_its_type_is_a_violation(server, monkeypatch, kind):
    wrap(monkeypatch, hunt.Hunt, "view", lambda view, *a: replace(view(*a), goal="far"))
    recorder = await play_until(server, kind, lambda recorder: recorder.violations)
    assert recorder.violations[0].startswith(f"{kind}: a view does not fit view_type")
    assert "$.goal" in recorder.violations[0]


@pytest.mark.parametrize(
    ("kind", "ways"),
    [("hunt-turns", ["slow_reads", "dropped_connections"]), ("polled", ["late_replies"])],
)
async def test_bad_clients_misbehave_and_are_not_timed(server, monkeypatch, kind, ways):
    def enough(recorder):
        return all(recorder.counts[f"{kind}.{way}"] > 1 for way in ways)

    monkeypatch.setattr(socket_player, "_MISBEHAVE_EVERY_S", 0.2)
    monkeypatch.setattr(socket_player, "_SLOW_READ_S", (0.05, 0.1))
    recorder = await play_until(server, kind, enough, bad_share=1)
    assert enough(recorder)
    assert (recorder.percentile_ms(f"{kind}.latency", 50), faults(recorder)) == (None, [])
    assert len(server.games(f"game={kind}")[0]["players"]) == 2


@pytest.mark.parametrize("kind", ["hunt", "hunt-turns"])
async def test_a_stall_shows_in_every_action_that_it_held_up(server, kind):
    def stall_once_then_finish(recorder):
        if has_acted(kind, 4)(recorder) and not stalls:
            stalls.append(server._trio.run_sync_soon(time.sleep, 1))
        return has_acted(kind, 60)(recorder)

    stalls = []
    recorder = await play_until(server, kind, stall_once_then_finish)
    assert recorder.percentile_ms(f"{kind}.latency", 75) > 300


async def test_a_bot_that_always_raises_is_named(server):
    recorder = await play_until(server, "failing", lambda recorder: recorder.errors)
    assert faults(recorder) == [
        "failing: a player cannot choose an action: ZeroDivisionError: no idea"
    ]


async def test_a_game_in_which_nobody_moves_is_given_up(server, monkeypatch):
    monkeypatch.setattr(socket_player, "PATIENCE_S", 0.5)
    monkeypatch.setattr(hunt.Seeker, "decide", lambda *_: [])
    recorder = await play_until(server, "hunt-turns", lambda _: False)
    assert recorder.errors == {"hunt-turns: no player has a move": 2}


async def test_bots_that_are_not_polled_stop_the_run_at_its_start(server, monkeypatch):
    monkeypatch.setattr(polled, "PATIENCE_S", 0.1)
    monkeypatch.setattr(Audience, "ask", lambda *_: None)
    with pytest.raises(CommandError, match=r"polled: the bots are not polled.*--bot-host"):
        await check_wires(Target(server.url, TOKEN), {"polled": 1})


@pytest.mark.parametrize(("kind", "need"), [("bare", "draw"), ("unreachable", "JsonSocket")])
def test_a_plug_in_that_cannot_be_played_says_what_it_needs(kind, need):
    with pytest.raises(CommandError, match=f"cannot play {kind}: .*{need}"):
        find_load_test(kind, Behaviour())


@pytest.mark.parametrize("kind", ["hunt", "hunt-turns"])
async def test_players_come_back_to_their_seats_through_the_other_node(server, nursery, kind):
    doors = [await nursery.start(Door(server.port).run) for _ in range(2)]
    behaviour = Behaviour(actions_per_second=20)
    async with open_runner(target_of(*doors), behaviour, 0) as runner, trio.open_nursery() as play:
        play.start_soon(find_load_test(kind, behaviour).play, runner, random.Random(1))
        await until(lambda: has_acted(kind, 5)(runner.recorder))
        doors[0].scope.cancel()
        await until(lambda: doors[1].heard.count(b"&seat=") == 2)
        await until(lambda: server.metric("tickhall_connections", wire=kind) == 2)
        play.cancel_scope.cancel()
    assert runner.recorder.errors[f"{kind}: the server closed the connection"] == 1
    assert runner.recorder.violations == []
    assert [len(game["players"]) for game in server.games(f"game={kind}")] == [2]
