"""An entrant who missed a reply, or who read the bot long ago, loses nothing."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.competing import CLASSROOM, CODE, call, get, refusal, sign_up

URL = "http://127.0.0.1:9/"
ONCE = "7d1c0c1e-once"


def post(server, path, once, body=None, key=None):
    headers = {"Idempotency-Key": once} if once is not None else {}
    return server.request("POST", f"/api/v1{path}", body, token=key, headers=headers)


def enter(server, once=ONCE, **changes):
    return post(server, "/bots", once, {"name": "Ada", "url": URL, "invitation": CODE, **changes})


def test_a_repeated_sign_up_gets_the_same_key_and_nobody_else_does(start_server):
    server = start_server(competition={**CLASSROOM, "max_bots": 2})
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: enter(server), range(3))
    assert [(one.status, one.json) for one in others] == [(201, first.json)] * 2
    for once in ("another", None):
        assert refusal(enter(server, once)) == (409, "name")
    assert refusal(enter(server, url=URL + "v2")) == (409, "url")
    assert refusal(enter(server, invitation="guess")) == (403, "invitation")
    assert refusal(enter(server, "x" * 256)) == (400, "Idempotency-Key")
    second = enter(server, name="Bob").json
    assert second["key"].partition(".")[2] not in first.json["key"]
    assert (get(server, "/bots")["sign_up"], enter(server).json) == ("full", first.json)

    call(server, "DELETE", f"/bots/{second['bot']['id']}", key=second["key"])
    call(server, "POST", f"/bots/{first.json['bot']['id']}/key", key=server.token)
    assert refusal(enter(server)) == (409, "name")
    assert enter(server, name="Bob").json["bot"]["id"] != second["bot"]["id"]


@pytest.mark.long
def test_that_holds_after_a_crash_though_the_store_has_neither_key(launch, tmp_path):
    env = {f"TICKHALL_COMPETITION_{name.upper()}": str(one) for name, one in CLASSROOM.items()}
    first = enter(server := launch("--no-demo", env=env)).json
    server.kill()
    stored = b"".join(one.read_bytes() for one in tmp_path.rglob("*") if one.is_file())
    assert first["bot"]["id"].encode() in stored
    assert first["key"].partition(".")[2].encode() not in stored and ONCE.encode() not in stored
    assert enter(launch("--no-demo", env=env)).json == first


def test_a_replaced_key_works_only_to_repeat_its_replacement(start_server):
    server = start_server(competition=CLASSROOM)
    path, old = sign_up(server, "Ada", URL)
    new = post(server, f"{path}/key", ONCE, key=old).json["key"]
    assert post(server, f"{path}/key", ONCE, key=old).json["key"] == new != old
    for once, key in [("another", old), (None, old), (ONCE, None), (ONCE, old[:-1])]:
        assert post(server, f"{path}/key", once, key=key).status == 401
    assert [call(server, "GET", path, key=key).status for key in (old, new)] == [401, 200]
    assert post(server, f"{path}/key", ONCE, key=new).json["key"] != new
    assert post(server, f"{path}/key", ONCE, key=old).status == 401


def test_a_change_can_say_what_it_replaces(start_server):
    server = start_server(competition=CLASSROOM)
    path, key = sign_up(server, "Ada", URL)

    def change(**body):
        return call(server, "PATCH", path, body, key=key)

    newer = {"name": "Eve", "url": URL + "v2", "previous": {"name": "Ada", "url": URL}}
    assert [change(**newer).status for _ in range(2)] == [200, 200]
    stale = change(name="Zed", url=URL + "v3", previous={"url": URL})
    assert refusal(stale) == (409, "previous.url")
    assert refusal(change(url=URL, previous={"name": "Ada"})) == (409, "previous.name")
    now = call(server, "GET", path, key=key).json
    assert (now["name"], now["url"]) == ("Eve", URL + "v2")
    assert change(url=URL).json["url"] == URL
