"""A private game on another node, after a crash, and beside a release that knows none."""

from functools import partial

import pytest

from tests.protocols.private.support import (
    INVITATION,
    WRONG,
    ask_for_seat,
    create,
    first_answer,
    is_seated,
    listed,
    read,
)
from tests.support.clients import Miner
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def _check(server, game):
    path, seat = f"/api/v1/games/{game['id']}", f"game={game['id']}"
    assert [read(server, path, one).status for one in (None, WRONG, INVITATION)] == [403, 403, 200]
    assert game["id"] not in listed(server) and game["id"] in listed(server, token=server.token)
    assert "needs its invitation" in ask_for_seat(server, "nuggets", seat)
    assert is_seated("nuggets", ask_for_seat(server, "nuggets", f"{seat}&invitation={INVITATION}"))
    assert "needs its invitation" in first_answer(server, f"/ws/watch/{game['id']}")
    assert "closed" in first_answer(server, f"/ws/watch/{game['id']}?invitation={INVITATION}")


def _create(server):
    return create(server, "nuggets", private=True, invitation=INVITATION, watching="closed")


def test_it_stays_private_through_workers_and_a_kill_and_nothing_keeps_its_invitation(
    launch, tmp_path
):
    server = launch("--no-demo", "--trace", "--data-dir=data")
    with Miner(game := _create(server)) as miner:
        miner.ask(f"PLAY {WRONG}:ann")
        miner.join(f"PLAY {INVITATION}:ann")
        _check(server, game)
        server.api("POST", f"/{game['id']}/resume")  # It answers once the seat is stored.
        server.kill()
        server = launch("--no-demo", "--data-dir=data", "--workers=2")
        eventually(lambda: game["id"] in listed(server, token=server.token))
        for _ in range(3):
            _check(server, game)
    server.api("DELETE", f"/{game['id']}")
    assert read(server, f"/api/v1/games/{game['id']}/replay").status == 403
    files = [one.read_bytes() for one in tmp_path.rglob("*") if one.is_file()]
    assert any(b"PLAY ...:ann" in data for data in files)
    assert not any(INVITATION[:-1].encode() in data for data in files)


def test_every_node_guards_it_and_it_moves_with_its_access(redis, start_server):
    nodes = [start_server(store=redis.url) for _ in range(2)]
    with Miner(game := _create(nodes[0])) as miner:
        miner.join(f"PLAY {INVITATION}:ann")
        for node in nodes:
            _check(node, game)
        owner, other = sorted(nodes, key=lambda node: game["id"] not in node.lobby.games)
        owner.stop()
        eventually(lambda: game["id"] in other.lobby.games)
        _check(other, game)


def test_an_older_node_is_sent_no_such_game(redis, start_server):
    new, old = (start_server(store=redis.url) for _ in range(2))
    old.call(partial(old.node.membership.announce, access_version=0))
    eventually(
        lambda: [one.info.access_version for one in new.node.membership.peers.values()] == [0]
    )
    assert all(_create(new)["id"] in new.lobby.games for _ in range(4))
    assert create(new, "arena")["id"] in old.lobby.games
