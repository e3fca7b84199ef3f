import trio

import tickhall
from tests.support.waiting import PATIENCE_S


async def test_a_scripted_nuggets_player(start_server):
    class Sweeper(tickhall.NuggetsPlayer):
        def choose(self):
            return "L" if "*" in self.rows[0][self.place[0] :] else "H"

    server = start_server(nuggets={"map": "." * 20, "gold_pieces": 30})
    player = Sweeper("127.0.0.1", server.udp_port, actions_per_second=100, gold_pieces=30)
    with trio.fail_after(PATIENCE_S):
        await player.play()
    assert (player.purse, player.recorder.violations, player.recorder.errors) == (30, [], {})


async def test_a_scripted_dynablaster_player(server):
    class Camper(tickhall.DynablasterPlayer):
        def choose(self):
            if any(one["type"] == "Bomb" for one in self.objects_at(*self.place)):
                playing.cancel()
            return "ACT_BOMB" if self.place == (2, 0) else "ACT_RIGHT"

    player = Camper(f"ws://127.0.0.1:{server.port}/ws/dynablaster")
    with trio.fail_after(PATIENCE_S), trio.CancelScope() as playing:
        await player.play()
    assert player.place == (2, 0)
    assert player.recorder.percentile_ms("dynablaster.latency", 50) > 0


async def test_a_scripted_arena_player(server):
    seen = []

    class Walker(tickhall.ArenaPlayer):
        def choose(self, request):
            seen.append(request["x"])
            return "R"

    async with tickhall.open_bot_host() as host:
        url = host.add(player := Walker(tick_ms=5000))
        game = server.create("arena", bots=[url], ticks=3, pace="fast", tick_ms=5000)
        await trio.to_thread.run_sync(server.wait_for, game, "finished")
    assert (seen, player.recorder.violations) == ([1, 2, 3], [])


async def test_an_absent_server_is_recorded_and_not_raised(server):
    await trio.to_thread.run_sync(server.stop)
    recorder = tickhall.Recorder()
    await tickhall.NuggetsPlayer("127.0.0.1", server.udp_port, recorder=recorder).play()
    await tickhall.DynablasterPlayer(f"ws://127.0.0.1:{server.port}", recorder=recorder).play()
    assert [error.endswith("connection refused") for error in recorder.errors] == [True, True]
