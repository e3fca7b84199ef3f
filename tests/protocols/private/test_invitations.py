from functools import partial

import pytest

from actors.storage.access import Access, hash_invitation
from actors.storage.replay import read_replay
from tests.protocols.private.support import (
    GREETINGS,
    INVITATION,
    WRONG,
    ask_for_seat,
    create,
    first_answer,
    hear,
    is_seated,
    listed,
    opened,
    read,
)
from tests.support.clients import Miner


def test_a_player_opens_a_private_game_on_any_socket(plugins, server):
    for kind, (greeting, _) in GREETINGS.items():
        path = f"/ws/{kind}?game=private&invitation={INVITATION}"
        with opened(server, path, greeting) as host:
            assert is_seated(kind, hear(host))
            mine = set(listed(server, "state=live", token=server.token))
            (game_id,) = mine - set(listed(server))
            assert "needs its invitation" in ask_for_seat(server, kind, f"game={game_id}")
            wrong = ask_for_seat(server, kind, f"game={game_id}&invitation={WRONG}")
            assert "not this game's invitation" in wrong
            right = ask_for_seat(server, kind, f"game={game_id}&invitation={INVITATION}")
            assert is_seated(kind, right)
        server.api("DELETE", f"/{game_id}")
        assert read(server, f"/api/v1/games/{game_id}").status == 403


@pytest.mark.parametrize("store", ["sqlite", "redis"])
def test_lists_page_past_private_games_and_the_admin_sees_them(request, store):
    settings = {"store": request.getfixturevalue("redis").url} if store == "redis" else {}
    server = request.getfixturevalue("start_server")(**settings)
    bots = [{"name": "Ermintrude", "url": "builtin"}]
    games = [create(server, "arena", private=n % 3 > 0, bots=bots) for n in range(7)]
    ids = [game["id"] for game in games]
    assert listed(server, "search=ermin") == ids[::3]
    assert listed(server, f"search={ids[1]}") == []
    assert listed(server, "search=ermin", token=server.token) == ids
    for game_id in ids:
        server.api("DELETE", f"/{game_id}")
    for query in ("state=ended", "state=finished", "game=arena", "game=arena&state=finished"):
        page = server.api("GET", f"?{query}&limit=2", token=None).json
        rest = listed(server, f"{query}&cursor={page['next']}")
        assert [game["id"] for game in page["games"]] + rest == ids[::3]
        assert listed(server, f"{query}&order=newest", token=server.token) == ids[::-1]
    replay = read(server, f"/api/v1/games/{ids[1]}/replay", games[1]["invitation"])
    assert read_replay(replay.data).result.access == Access()
    refusal = read(server, f"/api/v1/games/{ids[1]}/replay", games[2]["invitation"])
    assert (refusal.status, refusal.json["field"]) == (403, "Tickhall-Invitation")


def test_the_invitation_is_shown_once_and_again_to_a_repeated_request(server):
    body, key = {"game": "dynablaster", "private": True}, {"Idempotency-Key": "once"}
    game, again = (server.api("POST", "", body, headers=key).json for _ in range(2))
    assert (again["id"], again["invitation"]) == (game["id"], game["invitation"])
    assert game["invitation"] not in server.api("GET", f"/{game['id']}").text
    assert create(server, **body)["invitation"] != game["invitation"]
    query = game["endpoints"]["websocket"].partition("?")[2]
    assert is_seated("dynablaster", ask_for_seat(server, "dynablaster", query))
    assert server.api("POST", "", {"game": "dynablaster"}, headers=key).status == 422


def test_bad_choices_are_named_and_start_no_game(server):
    before = listed(server, token=server.token)
    for field, body in (
        ("invitation", {"private": True, "invitation": "short"}),
        ("invitation", {"private": True, "invitation": INVITATION + "\n"}),
        ("invitation", {"invitation": INVITATION}),
        ("watching", {"watching": "never"}),
        ("watch_delay_s", {"watch_delay_s": 5}),
        ("watch_delay_s", {"watching": "delayed", "watch_delay_s": 601}),
    ):
        answer = server.api("POST", "", {"game": "nuggets", **body})
        assert (answer.status, answer.json["field"]) == (400, field)
    for words, query in (
        ("invitation: must be", "game=private"),
        ("use game=private", f"game=new&invitation={INVITATION}"),
        ("watching: choose", "game=new&watching=never"),
        ("watch_delay_s: must be", "game=new&watching=delayed&watch_delay_s=%C2%B2"),
    ):
        assert words in ask_for_seat(server, "dynablaster", query)
    closed = first_answer(server, "/ws/nuggets?game=new&watching=closed", "SPECTATE")
    assert closed == "NO this game is closed to watchers"
    assert listed(server, token=server.token) == before


def test_a_datagram_carries_the_invitation_in_the_name(server):
    game = create(server, "nuggets", private=True, invitation=INVITATION)
    with Miner(game) as player, Miner(game) as watcher:
        for message in ("PLAY eve", f"PLAY {WRONG}:eve", "SPECTATE", f"SPECTATE {WRONG}"):
            assert player.ask(message).startswith("NO this game needs its invitation")
        name = "n" * 50
        assert player.join(f"PLAY {INVITATION}:{name}")[0] == "OK A"
        assert player.join(f"PLAY {INVITATION}:{name}")[0] == "OK A"
        assert watcher.join(f"PLAY {INVITATION}")[0].startswith("GRID")
        assert watcher.join(f"SPECTATE {INVITATION}")[0].startswith("GRID")
        assert [one["name"] for one in server.show(game)["players"]] == [name]


def test_seats_can_need_an_invitation_in_a_game_that_anyone_may_watch(server):
    access = Access(invitation_hash=hash_invitation(INVITATION))
    game_id = server.call(partial(server.lobby.create, "nuggets", access=access)).id
    game = read(server, f"/api/v1/games/{game_id}").json
    assert game["needs_invitation"] and game_id in listed(server)
    with opened(server, f"/ws/nuggets?game={game_id}", "SPECTATE") as socket:
        assert [hear(socket)[:4] for _ in range(3)] == ["GRID", "GOLD", "DISP"]
        socket.send("PLAY eve")
        assert hear(socket) == "NO this game needs its invitation"
    with Miner(game) as miner:
        assert miner.join("SPECTATE")[0].startswith("GRID")
        assert miner.ask("PLAY eve").startswith("NO this game needs")
        assert miner.join(f"PLAY {INVITATION}:ann")[0] == "OK A"
