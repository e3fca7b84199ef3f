import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
import pytest
import trio
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.clients import Bomber, Miner
from tests.support.three_games import verify
from tests.support.waiting import PATIENCE_S, eventually


def made_on(node, kind, **settings):
    return node.call(lambda: node.lobby.create(kind, settings)).id


def test_any_node_answers_for_any_game(nodes):
    owner, other = nodes
    game_id = made_on(owner, "arena", tick_ms=10, ticks=100_000)
    assert other.show(game_id)["state"] == "waiting"
    assert other.api("POST", f"/{game_id}/pause", token="wrong").status == 401
    refusal = other.api("POST", f"/{game_id}/bots", {"name": "x"})
    assert (refusal.json["field"], refusal.headers["Content-Type"]) == (
        "url",
        "application/problem+json",
    )
    assert other.api("POST", f"/{game_id}/bots", {"name": "x", "url": "builtin"}).status == 201
    assert other.api("POST", f"/{game_id}/pause").json == owner.show(game_id)
    assert other.api("GET", f"/{game_id}/replay").status == 409
    assert other.api("DELETE", f"/{game_id}").json["state"] == "finished"
    verify(other, game_id)
    assert other.api("GET", "/0123456789abcdef").status == 404


def test_any_node_shows_a_games_settings_and_removes_its_occupant(nodes):
    owner, other = nodes
    path = f"/{(game_id := made_on(owner, 'arena', ticks=100_000))}"
    other.api("POST", f"{path}/bots", {"name": "x", "url": "builtin"})
    assert other.api("GET", f"{path}/settings").json["settings"]["ticks"] == 100_000
    occupant = other.api("GET", f"{path}/players/A").json["occupant"]
    assert other.api("DELETE", f"{path}/players/A?occupant=another").status == 409
    assert other.api("DELETE", f"{path}/players/A?occupant={occupant}").json["players"] == []
    other.api("DELETE", path)
    assert other.request("GET", "/api/v1/replays").json["games"][0]["id"] == game_id


def test_games_made_through_one_node_are_spread_and_listed_in_order(nodes):
    made = [nodes[0].create("dynablaster")["id"] for _ in range(12)]
    assert min(len(node.lobby.games) for node in nodes) >= 5
    for game_id in made[::3]:
        nodes[1].api("DELETE", f"/{game_id}")
    for node, order, expected in [(nodes[0], "oldest", made), (nodes[1], "newest", made[::-1])]:
        listed, cursor = [], "0"
        while cursor:
            page = node.api("GET", f"?game=dynablaster&order={order}&limit=5&cursor={cursor}").json
            listed, cursor = listed + [game["id"] for game in page["games"]], page["next"]
        assert listed == expected
    for game_id in made[1:3]:
        assert [one["id"] for one in nodes[1].games(f"search={game_id[2:14]}")] == [game_id]


@pytest.mark.parametrize("count", [1, 2])
def test_one_idempotency_key_makes_one_game(request, count):
    nodes = request.getfixturevalue("nodes") if count == 2 else [request.getfixturevalue("server")]

    def create(turn, **changes):
        body, key = {"game": "arena", **changes}, {"Idempotency-Key": "once"}
        return nodes[turn % count].api("POST", "", body, headers=key)

    assert create(0, settings={"ticks": 0}).status == 400
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(create, range(8)))
    (game,) = nodes[0].games("game=arena")
    assert {(answer.status, answer.json["id"]) for answer in answers} == {(201, game["id"])}
    assert (create(1, seed=1).status, create(1, seed=1).json["field"]) == (422, "Idempotency-Key")
    ended = nodes[0].api("DELETE", f"/{game['id']}").json
    assert (create(1).json, len(nodes[0].games("game=arena"))) == (ended, 1)


def test_a_game_lives_where_its_connection_landed_and_others_are_relayed_to_it(nodes):
    owner, other = nodes
    with Bomber(owner, "/?game=new&seat=k") as first:
        seat = first.start()
        assert seat["gameId"] in owner.lobby.games
        with (
            Bomber(other, f"/?game={seat['gameId']}") as friend,
            Bomber(other, "/?seat=k") as again,
        ):
            assert friend.start()["playerId"] != seat["playerId"]
            assert again.start()["playerId"] == seat["playerId"]
            assert other.metric("tickhall_connections", wire="relay") == 2
            other.api("DELETE", f"/{seat['gameId']}")
            assert friend.error() == "the game has ended"
            with pytest.raises(ConnectionClosed) as closed:
                friend.receive()
            assert closed.value.rcvd.code == 1000
    eventually(lambda: other.metric("tickhall_connections", wire="relay") == 0)


def test_the_console_watches_and_sums_up_through_any_node(nodes):
    owner, other = nodes
    game_id = made_on(owner, "arena")
    with connect(f"ws://{other.host}:{other.port}/ws/watch/{game_id}", proxy=None) as watcher:
        assert watcher.recv(PATIENCE_S)
        assert owner.metric("tickhall_connections", wire="watch") == 1
    assert len(trio.from_thread.run(other.node.overviews, trio_token=other._trio)) == 2


def test_a_well_known_port_is_one_game_and_answers_from_the_node_written_to(nodes):
    leader, other = nodes
    with (
        Miner(leader.udp_port) as near,
        Miner(other.udp_port) as far,  # Connected, so it hears that address alone.
        Miner(other.cs50_port) as student,
        connect(f"ws://{other.host}:{other.port}/ws/nuggets", proxy=None) as browser,
    ):
        assert [near.join()[0], far.join()[0]] == ["OK A", "OK B"]
        assert student.join()[-1].startswith("DISPLAY\n")
        browser.send("PLAY Web")
        assert browser.recv(PATIENCE_S) == "OK C"
        far.drain()
        far.socket.connect((leader.host, leader.udp_port))
        assert far.join()[0] == "OK B"
    assert len(other.games("game=nuggets")) == 2


def test_a_node_with_another_admin_token_still_acts_for_its_own_admin(start_node):
    owner, other = start_node(admin_token="rotated"), start_node(admin_token="test-token")
    game_id = made_on(owner, "arena")
    assert owner.api("DELETE", f"/{game_id}").status == 401
    assert other.api("DELETE", f"/{game_id}").status == 200


@pytest.mark.parametrize(
    "opening",
    [
        [{"node": "x", "nonce": b"n", "protocol": 1, "oldest_protocol": 1}, b"a wrong proof"],
        [{"node": "x", "nonce": b"n", "protocol": 9, "oldest_protocol": 9}],
        [],
    ],
)
def test_the_node_port_tells_a_stranger_nothing(start_node, opening):
    node = start_node()
    messages = [msgspec.msgpack.encode(one) for one in (*opening, {"type": "ShowMetrics"})]
    with socket.create_connection(node.node.membership.info.address, PATIENCE_S) as stranger:
        length = int.from_bytes(stranger.recv(4))
        assert msgspec.msgpack.decode(stranger.recv(length))["protocol"] == 1
        stranger.sendall(b"".join(len(one).to_bytes(4) + one for one in messages))
        with suppress(ConnectionResetError):
            assert stranger.recv(100) == b""
    assert node.metric("tickhall_errors_total") == 0
