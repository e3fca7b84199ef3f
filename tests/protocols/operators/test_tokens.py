from pathlib import Path

import pytest

from tests.protocols.operators.support import call, entries, made, mint
from tests.support.clients import HttpBot
from tests.support.competing import SHORT, command, finished, refusal
from tests.support.waiting import eventually

NUGGETS = {"game": "nuggets"}


def test_a_key_works_until_it_is_revoked_or_expires_and_is_stored_nowhere(server):
    token_id, key = mint(server, "games:create")
    _, brief = mint(server, "games:create", name="brief", expires_in_s=1)
    made(call(server, "POST", "/games", NUGGETS, key))
    assert list(call(server, "GET", "/tokens/me", key=key).json["scopes"]) == ["games:create"]
    stored = b"".join(path.read_bytes() for path in Path(server.data_dir).glob("*.db*"))
    assert token_id.encode() in stored and key[-43:].encode() not in stored
    assert call(server, "GET", "/tokens/me", key=f"{key[:-43]}{'A' * 43}").status == 401
    eventually(lambda: "expired" in call(server, "GET", "/games", key=brief).json.get("detail", ""))
    first = call(server, "GET", "/tokens?limit=1").json
    second = call(server, "GET", f"/tokens?limit=1&cursor={first['next']}").json
    listed = {one["name"]: one["expired"] for one in first["tokens"] + second["tokens"]}
    assert (listed, second["next"]) == ({"helpdesk": False, "brief": True}, None)
    assert call(server, "DELETE", f"/tokens/{token_id}").status == 200
    assert refusal(call(server, "POST", "/games", NUGGETS, key)) == (401, "Authorization")


def test_a_token_makes_and_revokes_none_wider_than_itself(server):
    wide_id, _ = mint(server, "server:manage")
    _, key = mint(server, "tokens:manage", "games:manage", expires_in_s=600)

    def ask(**body):
        return call(server, "POST", "/tokens", {"name": "x", "scopes": ["games:read"], **body}, key)

    assert refusal(ask(scopes=["games:read", "games:create"])) == (403, "scopes")
    assert refusal(ask(expires_in_s=601)) == (403, "expires_in_s")
    assert refusal(ask(scopes=["games:reed"])) == (400, "scopes[0]")
    assert refusal(ask(scopes=[])) == (400, "scopes")
    for name in (" ", "Admin", "a\x1b[2J"):
        assert refusal(ask(name=name)) == (400, "name")
    child = made(ask())["token"]
    assert child["expires_at"] == call(server, "GET", "/tokens/me", key=key).json["expires_at"]
    assert call(server, "DELETE", f"/tokens/{wide_id}", key=key).status == 403
    assert call(server, "DELETE", f"/tokens/{child['id']}", key=key).status == 200


def test_private_games_take_their_scope_and_idempotency_keys_are_a_tokens_own(server):
    keys = [mint(server, scope)[1] for scope in ("games:create", "games:create", "games:manage")]
    body, headers = {**NUGGETS, "private": True}, {"Idempotency-Key": "same"}
    first, again, other = (
        made(server.api("POST", "", body, token=key, headers=headers))
        for key in (keys[0], *keys[:2])
    )
    assert (first["id"], first["invitation"]) == (again["id"], again["invitation"])
    assert first["id"] != other["id"] and first["invitation"] != other["invitation"]
    for key, may in ((keys[1], False), (keys[2], True)):
        assert (first["id"] in server.api("GET", token=key).text) is may
        for path in (f"/{first['id']}", f"/{server.games()[0]['id']}/settings"):
            assert server.api("GET", path, token=key).status == (200 if may else 403)


def test_a_bot_url_from_a_token_passes_the_address_guard(server):
    _, key = mint(server, "games:create", "games:manage", "competitions:manage")
    game = made(call(server, "POST", "/games", {"game": "arena"}, key))
    with HttpBot(lambda _: "L") as bot:
        local, built_in = {"name": "a", "url": bot.url}, {"name": "b", "url": "builtin"}
        for path, body, field in (
            ("/games", {"game": "arena", "bots": [built_in, local]}, "bots[1].url"),
            (f"/games/{game['id']}/bots", local, "url"),
            ("/bots", local, "url"),
            ("/tournaments", {"name": "Cup", "entrants": [local, built_in]}, "entrants[0].url"),
        ):
            assert refusal(call(server, "POST", path, body, key)) == (400, field)
        assert "loopback" in call(server, "POST", "/bot-checks", {"url": bot.url}, key).text
        made(call(server, "POST", f"/games/{game['id']}/bots", built_in, key))
    assert bot.requests == []


def test_such_a_url_meets_the_guard_again_at_each_connection(server, monkeypatch):
    async def let_pass(*_):
        """As for a name that does not resolve yet."""

    monkeypatch.setattr("protocols.api.bot_urls.refuse_forbidden", let_pass)
    _, key = mint(server, "games:create", "games:manage", "competitions:manage")
    with HttpBot(lambda _: "L") as bot:
        bots = [{"name": "a", "url": bot.url}, {"name": "b", "url": "builtin"}]
        order = {"game": "arena", "bots": bots, "settings": {**SHORT, "pace": "fast"}}
        order["settings"]["min_players"] = 3
        game = made(call(server, "POST", "/games", order, key))
        made(call(server, "POST", f"/games/{game['id']}/bots", {**bots[0], "name": "c"}, key))
        server.wait_for(game, "finished")
        order = {"name": "Cup", "entrants": bots, "settings": SHORT}
        finished(
            server, f"/tournaments/{made(call(server, 'POST', '/tournaments', order, key))['id']}"
        )
    assert bot.requests == []


def test_a_guess_is_metered_and_a_working_key_is_not(start_server):
    server = start_server(limits={"requests_per_second": 1, "exempt_addresses": ""})
    _, key = mint(server, "games:read")
    assert {call(server, "GET", "/games", key=key).status for _ in range(30)} == {200}
    assert 429 in {call(server, "GET", "/games", key="tht_guess").status for _ in range(30)}


@pytest.mark.parametrize("lifetime", ["0d", "soon", "5"])
def test_a_command_refuses_a_bad_lifetime(lifetime):
    assert "such as 90s" in str(command("bans", "add", "::1", f"--expires-in={lifetime}").exception)


def test_the_commands_take_a_key(server):
    def run(*arguments, key=server.token):
        return command(*arguments, f"--url={server.url}", f"--token={key}")

    scopes = "--scope=bans:manage,audit:read"
    key = run("tokens", "create", "mod", scopes, "--expires-in=2h").stdout.strip()
    assert "games:create" in str(run("games", "create", "nuggets", key=key).exception)
    added = run("bans", "add", "192.0.2.9/24", "--reason=spam", "--expires-in=1d", key=key).stdout
    assert "192.0.2.0/24" in added and "spam" in added and run("bans", key=key).stdout == added
    assert "Lifted" in run("bans", "lift", added.splitlines()[1].split()[0], key=key).stdout
    assert "SEAT" in run("bans", "who", server.create("nuggets")["id"][:6], key=key).stdout
    (line,) = run("audit", "--only=refusals", key=key).stdout.splitlines()[1:]
    assert line.split()[1:] == [
        "token",
        "mod",
        "127.0.0.1",
        "refused",
        "403",
        "create_game",
        "games",
    ]
    token_id = run("tokens").stdout.splitlines()[1].split()[0]
    assert run("tokens", "revoke", token_id).stdout == "Revoked mod.\n"
    assert "revoked" in str(run("audit", key=key).exception)
    assert "games:create" in command("tokens", "scopes").stdout
    assert entries(server, "only=operators")[-1]["detail"] == "mod (audit:read, bans:manage)"
