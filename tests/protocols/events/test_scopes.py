"""What tokens other than the admin's get of events and webhooks."""

import json

from tests.protocols.operators.support import call, entries, mint
from tests.support.competing import refusal
from tests.support.events import Listener, Receiver, play_a_game
from tests.support.waiting import eventually


def test_private_games_need_their_scope_and_a_revoked_token_hears_no_more(server):
    _, narrow = mint(server, "events:read")
    token_id, wide = mint(server, "games:read", name="wide")
    with (
        Listener(server, "types=game.ended", token=narrow) as public,
        Listener(server, "types=game.ended", token=wide) as trusted,
    ):
        games = [play_a_game(server, private=True), play_a_game(server)]
        assert public.event()["data"]["game"]["id"] == games[1]
        assert [trusted.event()["data"]["game"]["id"] for _ in games] == games
        assert call(server, "DELETE", f"/tokens/{token_id}").status == 200
        play_a_game(server, private=True)
        assert trusted.message() == {}


def test_a_tokens_webhook_passes_the_guard_when_made_and_later(start_server, tmp_path):
    (config := tmp_path / "tickhall.toml").write_text("")
    server = start_server(config=config)
    _, key = mint(server, "webhooks:manage")

    def allow(networks):
        config.write_text(f"[competition]\nallow_networks = {networks}\n")
        assert call(server, "POST", "/reload").json["succeeded"]

    with Receiver() as receiver:
        order = {"url": receiver.url}
        assert refusal(call(server, "POST", "/webhooks", order, key)) == (400, "url")
        allow(["127.0.0.1/32"])
        secretly = {**order, "private": True}
        assert refusal(call(server, "POST", "/webhooks", secretly, key)) == (403, "private")
        receiver.subscribe(server, token=key)
        allow([])
        game = play_a_game(server)
        receiver.until(server, lambda now: "not public" in (now["last_error"] or ""))
        assert receiver.requests == []
        allow(["127.0.0.1/32"])
        eventually(lambda: receiver.games == [game])
    audited = json.dumps(entries(server))
    assert "create_webhook" in audited
    assert "hush-hush" not in audited and receiver.secret not in audited
