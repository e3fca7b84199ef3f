import json
import socket
import time
from contextlib import ExitStack

import jsonschema

from actors.runtime.events import OVERLOAD_STARTED, TOURNAMENT_ENDED, Event
from protocols.events import stream
from tests.support.clients import HttpBot
from tests.support.competing import command, open_tournament, refusal
from tests.support.events import Listener, play_a_game
from tests.support.players import KnownPlayer, duel
from tests.support.waiting import eventually

ENDED = "types=game.ended"


def listeners(server):
    return server.metric("tickhall_connections", wire="events")


def test_a_game_from_start_to_end(server):
    with HttpBot(lambda _: " ") as bot, Listener(server, token=server.token) as listener:
        assert listener.response.headers.get_content_type() == "text/event-stream"
        game = server.create("arena", bots=[bot.url, bot.url, "builtin"])["id"]
        server.api("DELETE", f"/{game}/players/A")
        server.api("DELETE", f"/{game}")
        events = []
        while not events or events[-1]["type"] != "game.ended":
            if (event := listener.event())["data"].get("game", {}).get("id") == game:
                events.append(event)
    assert [(one["type"], one["data"].get("player")) for one in events] == [
        ("game.created", None),
        ("player.joined", {"seat": "A", "name": "bot 0"}),
        ("player.joined", {"seat": "B", "name": "bot 1"}),
        ("player.left", {"seat": "A", "name": "bot 0", "reason": "removed"}),
        ("game.ended", None),
    ]
    assert events[0]["data"] == {"game": {"id": game, "game": "arena"}}
    assert [(one["name"], one["score"]) for one in events[-1]["data"]["game"]["players"]] == [
        (one["name"], one["score"]) for one in server.show(game)["players"]
    ]
    assert bot.url not in json.dumps(events)
    description = server.request("GET", "/openapi.json").json
    content = description["paths"]["/api/v1/events"]["get"]["responses"]["200"]["content"]
    for event in events:
        jsonschema.validate(event, {**description, **content["text/event-stream"]["schema"]})


def test_known_players_are_named_by_their_ids(server):
    ada, bob = KnownPlayer(server), KnownPlayer(server, "Bob")
    with Listener(server, "types=player.joined,player.left,game.ended") as listener:
        duel(server, ada, bob)
        *seats, end = (listener.event()["data"] for _ in range(4))
    assert [(one["player"]["player"], one["player"].get("reason")) for one in seats] == [
        (ada.id, None),
        (bob.id, None),
        (bob.id, "left"),
    ]
    known = {one["name"]: one["player"] for one in end["game"]["players"] if "player" in one}
    assert known == {"Ada": ada.id, "Bob": bob.id}


def test_a_stream_resumes_through_a_restart_and_no_game_is_created_twice(start_server, tmp_path):
    server = start_server(data_dir=tmp_path)
    with Listener(server) as listener:
        games = [server.create("arena")["id"] for _ in range(3)]
        server.stop()  # The last have not been stored yet, and a listener holds up no stop.
    server = start_server(data_dir=tmp_path)
    last = {"Last-Event-ID": listener.opening["id"]}
    with Listener(server, "types=game.created&after=9999999999999999", headers=last) as listener:
        games.append(server.create("arena")["id"])
        heard = []
        while games[-1] not in heard:
            if (game := listener.event()["data"]["game"])["game"] == "arena":
                heard.append(game["id"])
    assert heard == games


def test_private_games_and_overload_are_for_operators(server):
    with Listener(server) as stranger, Listener(server, token=server.token) as admin:
        overload = Event(type=OVERLOAD_STARTED, facts={"node": "n", "limit": "overload_percent"})
        server.call(server.lobby.events.publish, overload)
        with HttpBot(lambda _: " ") as bot:
            hidden = play_a_game(server, private=True, bots=[{"name": "Eve", "url": bot.url}])
        public, heard = play_a_game(server), {stranger: "", admin: ""}
        for listener in heard:
            while public not in heard[listener]:
                heard[listener] += json.dumps(listener.event())
    for secret in (hidden, "Eve", "overload"):
        assert secret in heard[admin] and secret not in heard[stranger]
    assert "invitation" not in heard[admin]


def test_tournaments_end_in_events_which_the_command_prints(server):
    cup = open_tournament(server, dict.fromkeys(["ada", "bob"], "builtin"))
    options = "--url", server.url, "--after=0", "--count=1", "--type=tournament.ended"
    event = json.loads(command("events", *options, "--json").stdout)
    told, shown = event["data"]["tournament"], server.request("GET", f"/api/v1{cup}").json
    assert (told["id"], told["state"]) == (shown["id"], "finished")
    assert f"Cup finished won by {told['winner']['name']}" in command("events", *options).stdout
    assert "game.ended?" in str(command("events", *options, "--type=game.end").exception)


def test_refusals_and_limits(start_server, monkeypatch):
    monkeypatch.setattr(stream, "KEEP_ALIVE_S", 0.1)
    limits = {"event_listeners": 2, "event_listeners_per_address": 1, "exempt_addresses": []}
    server = start_server(limits=limits)

    def refused(query="", token=None, **headers):
        return refusal(server.request("GET", f"/api/v1/events?{query}", token=token, **headers))

    assert refused("types=game") == (400, "types")
    assert refused("types=overload.started") == (403, "types")
    assert refused("after=-1") == (400, "after")
    assert refused(headers={"Last-Event-ID": "1e3"}) == (400, "Last-Event-ID")
    assert refused(token="wrong") == (401, "Authorization")
    assert server.request("HEAD", "/api/v1/events").status == 200
    with Listener(server, ENDED) as first, Listener(server, token=server.token):
        assert first.message()[""] == "keep-alive"
        assert (refused(), refused(token=server.token)) == ((429, None), (503, None))
    eventually(lambda: listeners(server) == 0)
    play_a_game(server)
    eventually(lambda: server.run(server.lobby.events.newest))
    with Listener(server, "after=5") as late:
        assert late.message()["event"] == "events.missed"


def test_listeners_share_one_reader_and_a_stuck_one_holds_up_nothing(server, monkeypatch):
    log, reads = server.lobby.events, []
    facts = {"id": "", "name": "x" * 1000, "state": "cancelled", "winner": None}
    monkeypatch.setattr(
        "actors.events.reader.EventReader._encoded",
        lambda self, events, encoded=stream.EventReader._encoded: (
            reads.extend(one for _, one in events if one.type == TOURNAMENT_ENDED)
            or encoded(self, events)
        ),
    )
    with ExitStack() as stack:
        stuck = stack.enter_context(socket.socket())
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stuck.connect((server.host, server.port))
        stuck.sendall(b"GET /api/v1/events HTTP/1.1\r\nHost: x\r\n\r\n")
        others = [stack.enter_context(Listener(server, "types=tournament.ended")) for _ in range(5)]
        eventually(lambda: listeners(server) == 6)
        events = [Event(type=TOURNAMENT_ENDED, facts={**facts, "id": str(n)}) for n in range(400)]
        server.call(lambda: list(map(log.publish, events)))
        for listener in others:
            heard = [listener.event()["data"]["tournament"]["id"] for _ in events]
            assert heard == [one.facts["id"] for one in events]
        assert len(reads) == len(events)
        began = time.monotonic()
        server.stop()
        assert time.monotonic() - began < 5  # A stuck peer is otherwise cut off after ten.
