"""Tokens, the audit log and bans across workers and nodes, and through kill -9."""

import pytest
from websockets.exceptions import InvalidStatus

from tests.protocols.operators.support import (
    ELSEWHERE,
    ban,
    bomber_from,
    call,
    entries,
    made,
    mint,
    status_from,
)
from tests.protocols.operators.test_bans import last_words
from tests.support.competing import CODE, sign_up
from tests.support.services import Service

pytestmark = pytest.mark.long


def check_two_ways_in(first, second):
    token_id, key = mint(first, "games:create", "games:manage")
    games = [made(second.api("POST", "", {"game": "dynablaster"}, token=key)) for _ in range(4)]
    sockets = []
    for game in games:
        for node in (first, second):  # One of them must relay it.
            assert node.api("POST", f"/{game['id']}/resume", token=key).status == 200
            sockets.append(bomber_from(node, ELSEWHERE, f"/?game={game['id']}"))
            assert "error" not in sockets[-1].start()
    mine = [one for one in entries(second) if one["by"]["id"] == token_id]
    assert [one["action"] for one in mine] == ["create_game"] * 4 + ["resume_game"] * 8
    assert {(one["outcome"], one["address"]) for one in mine} == {("done", "127.0.0.1")}
    ban(first, address=ELSEWHERE)
    assert {status_from(node, ELSEWHERE) for node in (first, second) * 4} == {403}
    for socket in sockets:
        with socket:
            assert last_words(socket) is not None
    assert call(second, "DELETE", f"/tokens/{token_id}").status == 200
    assert {node.api("GET", token=key).status for node in (first, second) * 4} == {401}


def test_across_nodes(redis, launch):
    service = Service(redis, launch)
    env = {"TICKHALL_COMPETITION_INVITATION": CODE, "TICKHALL_COMPETITION_LADDER": "false"}
    env["TICKHALL_COMPETITION_ALLOW_NETWORKS"] = "127.0.0.0/8"
    first, second = (service.add_node(env=env) for _ in range(2))
    check_two_ways_in(first, second)
    path, key = sign_up(first, "Ada's", first.url)
    for node in (first, second):  # Only the leader knows whose key it is.
        assert "Tickhall-Caller" not in call(node, "PATCH", path, {"name": "Bob's"}, key).headers
    assert [one["by"]["kind"] for one in entries(first, "only=public")] == ["bot"] * 3


def test_across_workers_and_through_a_kill(launch):
    server = launch("--no-demo", "--workers=2")
    check_two_ways_in(server, server)
    before, (_, key) = entries(server), mint(server, "audit:read")
    server.kill()
    server = launch("--no-demo")
    with pytest.raises(InvalidStatus, match="403"):
        bomber_from(server, ELSEWHERE)
    assert status_from(server, ELSEWHERE, "/api/v1/audit", key) == 200
    *kept, last = entries(server)
    assert (kept, last["action"], last["outcome"]) == (before, "create_token", "done")
