import random
import time
from ipaddress import ip_address, ip_network

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from actors.operators.bans import Ban
from protocols.limits.ban_list import BanList, read_network
from tests.protocols.operators.support import (
    ELSEWHERE,
    ban,
    bomber_from,
    call,
    made,
    mint,
    status_from,
)
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.competing import CLASSROOM, refusal
from tests.support.players import KnownPlayer
from tests.support.waiting import PATIENCE_S, eventually


def seated(server, game):
    clients = call(server, "GET", f"/games/{game['id']}/clients").json["clients"]
    return {one["name"]: (one["address"], one["player"]) for one in clients}


def names(server, game):
    return {one["name"] for one in server.show(game)["players"]}


def last_words(client):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            client.socket.recv(PATIENCE_S)
    return closed.value.rcvd


def test_a_banned_network_is_removed_and_kept_out_on_every_wire(start_server):
    server = start_server(competition=CLASSROOM)
    bombs, mine = server.create("dynablaster", seat_hold_ms=600_000), server.create("nuggets")
    arena, (_, key) = server.create("arena", ticks=10_000), mint(server, "games:manage")
    path, bots = f"/ws/dynablaster?game={bombs['id']}", f"/games/{arena['id']}/bots"
    with (
        Bomber(server, f"{path}&name=Ada") as ada,
        bomber_from(server, ELSEWHERE, f"{path}&name=Eve&seat=e") as eve,
        bomber_from(server, ELSEWHERE, f"{path}&name=Away&seat=a") as away,
        bomber_from(server, ELSEWHERE, f"/ws/watch/{bombs['id']}") as watcher,
        bomber_from(server, ELSEWHERE, f"/ws/nuggets?game={mine['id']}") as digger,
        Miner(mine) as bob,
        Miner(mine, source=ELSEWHERE) as mallory,
        HttpBot(lambda _: "L", host=ELSEWHERE) as bot,
    ):
        ada.start(), eve.start(), away.start(), away.drop()
        bob.join("PLAY Bob"), mallory.join("PLAY Mallory"), digger.socket.send("PLAY Digger")
        made(call(server, "POST", bots, {"name": "the admin's", "url": bot.url}))
        made(call(server, "POST", bots, {"name": "a token's", "url": bot.url}, key))
        eventually(lambda: seated(server, arena) and len(seated(server, mine)) == 3)
        assert seated(server, bombs)["Away"] == (ELSEWHERE, None)

        ban_id = ban(server, address=f"{ELSEWHERE}/31", reason="spoils games")
        assert "removed" in last_words(eve).reason
        assert (last_words(watcher).code, last_words(digger) is not None) == (1008, True)
        mallory.until("QUIT")
        eventually(lambda: not {"Eve", "Away"} & names(server, bombs))
        assert ("Ada" in names(server, bombs), names(server, mine)) == (True, {"Bob"})
        eventually(lambda: names(server, arena) == {"the admin's"})

        with Miner(server.udp_port, source=ELSEWHERE) as again:
            assert again.ask("PLAY Mallory").startswith("QUIT")
        with pytest.raises(InvalidStatus) as refused:
            bomber_from(server, ELSEWHERE)
        assert refused.value.response.status_code == 403
        assert b"spoils games" in refused.value.response.body
        assert status_from(server, ELSEWHERE) == 403
        made(call(server, "POST", bots, {"name": "back", "url": bot.url}, key))
        eventually(lambda: "back" not in names(server, arena))

        assert call(server, "DELETE", f"/bans/{ban_id}").status == 200
        assert status_from(server, ELSEWHERE) == 200
        with bomber_from(server, ELSEWHERE) as forgiven:
            assert "error" not in forgiven.start()


def test_a_banned_player_is_removed_and_kept_out(server):
    ada, eve = KnownPlayer(server), KnownPlayer(server, "Eve")
    bombs, mine, old_pass = server.create("dynablaster"), server.create("nuggets"), eve.new_pass()
    with (
        ada.sit(bombs["id"]),
        eve.sit(bombs["id"], "&seat=e") as playing,
        Bomber(server, f"/ws/dynablaster?game=match&pass={old_pass}") as queueing,
        Miner(mine) as miner,
    ):
        miner.join(f"PLAY {old_pass}")
        assert seated(server, bombs)["Eve"] == ("127.0.0.1", eve.id)
        ban(server, player=eve.id, reason="é" * 200)
        assert "removed" in last_words(playing).reason
        assert last_words(queueing).reason.startswith("you are banned: é")
        miner.until("QUIT")
        assert list(seated(server, bombs)) == ["Ada"]
    with Miner(server.udp_port) as miner:
        assert "banned" in miner.ask(f"PLAY {old_pass}")
    with pytest.raises(InvalidStatus, match="403"):
        Bomber(server, f"/ws/dynablaster?pass={old_pass}")
    assert [eve.call("POST", "/pass").status, eve.call("DELETE").status] == [403, 403]
    assert call(server, "POST", "/queues/dynablaster", {}, eve.key).status == 403
    assert ada.call("GET").status == 200


def test_no_ban_locks_an_operator_out_and_one_expires(server):
    ban_id = ban(server, address="0.0.0.0/0")
    assert call(server, "GET", "/games", key=None).status == 403
    for path in ("/", "/healthz", "/console/games", "/metrics"):
        assert server.request("GET", path, token=None).status == 200
    assert call(server, "DELETE", f"/bans/{ban_id}").status == 200
    assert "until" in str(
        ban(server, address="127.0.0.1", expires_in_s=2) and server.api("GET", token=None).text
    )
    eventually(lambda: call(server, "GET", "/games", key=None).status == 200)
    assert call(server, "GET", "/bans").json == {"bans": [], "next": None}
    for body, field in (
        ({}, "player"),
        ({"player": "0123456789ab"}, "player"),
        ({"player": "\0", "address": "::1"}, "player"),
        ({"address": "example.org"}, "address"),
        ({"address": "::1", "reason": "\x1b[2J"}, "reason"),
        ({"address": "::1", "expires_in_s": 0}, "expires_in_s"),
    ):
        assert refusal(call(server, "POST", "/bans", body)) == (400, field)


@pytest.mark.parametrize(
    ("text", "network"),
    [
        (" 192.0.2.7", "192.0.2.7/32"),
        ("::ffff:192.0.2.7", "192.0.2.7/32"),
        ("::ffff:192.0.2.7/120", "192.0.2.0/24"),
        ("2001:db8::7%eth0", "2001:db8::/64"),
        ("2001:db8::7/128", "2001:db8::7/128"),
    ],
)
def test_how_an_address_is_read(text, network):
    assert str(read_network(text)) == network


def test_the_index_agrees_with_a_plain_search():
    chance, bans, live = random.Random(1), BanList(), {}

    def any_address():
        return ip_address(chance.choice(["192.0.2.0", "2001:db8::"])) + chance.randrange(256)

    for number in range(600):
        address, has_expired = any_address(), chance.random() < 0.2
        network = ip_network((address, address.max_prefixlen - chance.randrange(5)), strict=False)
        facts = {
            "created_at": 0,
            "created_by": "",
            "expires_at": time.time() - 1 if has_expired else None,
        }
        bans.add(Ban(id=str(number), network=str(network), **facts))
        live |= {} if has_expired else {str(number): network}
        if chance.random() < 0.8:
            bans.discard(gone := chance.choice(list(bans.by_id)))
            live.pop(gone, None)
        asked = any_address()
        text = f"[::ffff:{asked}]:80" if asked.version == 4 else f"[{asked}]:80"
        assert bool(bans.of_address(text)) == any(asked in one for one in live.values())
