import trio

from tests.support.clients import Bomber, Miner
from tests.support.waiting import eventually


def progress(server):
    return server.request("GET", "/api/v1/drain").json["drain"]


def test_a_drain_waits_only_for_games_that_somebody_plays(server):
    endless = {"ticks": 100_000}
    empty = [server.create(kind) for kind in ("arena", "dynablaster", "nuggets")]
    server.create("arena", bots=["builtin"], min_players=2)
    paused = server.create("arena", bots=["builtin"], **endless)
    server.api("POST", f"/{paused['id']}/pause")
    deserted = server.create("nuggets", rules="cs50")
    with Miner(deserted) as spectator, Miner(deserted) as miner:
        spectator.ask("SPECTATE")
        miner.join()
        miner.send("KEY Q")
        miner.until("QUIT")
    match = server.create("arena", bots=["builtin"], **endless)
    assert server.show(deserted)["state"] == "running"
    assert progress(server) is None
    with Bomber(server) as person:
        person.start()
        assert server.request("POST", "/api/v1/drain", {"deadline_s": 500}).json == {"games": 2}
        server.call(trio.lowlevel.spawn_system_task, server.node.drain.wait)
        server.api("DELETE", f"/{match['id']}")
        now = eventually(lambda: (now := progress(server))["games"] == 1 and now)
        assert 400 < now["seconds_left"] <= 500
        assert not now["done"]
    eventually(lambda: progress(server)["done"])
    assert {server.show(game)["state"] for game in empty} == {"waiting"}


def test_each_node_is_listed_with_its_games(redis, start_server):
    first, second = start_server(store=redis.url), start_server(store=redis.url)
    eventually(lambda: first.node.membership.peers and second.node.membership.peers)
    made = [second.call(second.lobby.create, "arena").id for _ in range(3)]
    nodes = {one["id"]: one for one in first.request("GET", "/api/v1/nodes").json["nodes"]}
    ours, theirs = (nodes[one.node.membership.id] for one in (first, second))
    assert (ours["leader"], ours["games"]) == (True, {"nuggets": 2})
    assert (theirs["leader"], theirs["games"], theirs["state"]) == (False, {"arena": 3}, "serving")
    assert theirs["name"].endswith(f":{second.port}")
    for asked in (first, second):
        path = f"/api/v1/nodes/{theirs['id']}/games?limit=2"
        page = asked.request("GET", path).json
        rest = asked.request("GET", f"{path}&cursor={page['next']}").json
        assert [game["id"] for game in page["games"] + rest["games"]] == made[::-1]
        assert rest["next"] is None
    assert first.request("GET", "/api/v1/nodes/nobody/games").status == 404
