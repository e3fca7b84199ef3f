"""A rolling upgrade from the last release that knew only format 1."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.competing import get
from tests.support.programs import need
from tests.support.services import Service, check_the_tournament, listed, open_a_long_tournament
from tests.support.three_games import ThreeGames, verify
from tests.support.waiting import eventually

pytestmark = pytest.mark.long
RELEASE = "26c5c45"


@pytest.fixture
def released(tmp_path):
    """What makes `python -m tickhall` run that release."""
    command = need("git"), "-C", Path(__file__).parents[2], "archive", RELEASE
    if (archive := subprocess.run(command, capture_output=True)).returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    (folder := tmp_path / "released").mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return {"PYTHONPATH": str(folder)}


def drain(node):
    node.request("POST", "/api/v1/drain", {"deadline_s": 30})
    assert node.process.wait(60) == 0


def test_games_results_and_a_tournament_carry_over(released, redis, launch, tmp_path):
    service = Service(redis, launch)
    first, second = service.add_node(env=released), service.add_node(env=released)
    assert redis.say("GET tickhall:format") == "$1\r\n1\r\n"
    for _ in range(4):
        first.wait_for(first.create("arena", bots=["builtin"], ticks=9, pace="fast"), "finished")
    with ThreeGames(first) as games:
        cup = open_a_long_tournament(first)
        service.take_stock(second)

        new = service.add_node()
        drain(first)
        eventually(lambda: service.all_are_back(second))
        made = second.create("arena", bots=["builtin"], ticks=9, pace="fast")
        assert second.wait_for(made, "finished") == new.show(made)
        service.take_stock(second)
        assert get(second, cup)["state"] == "running"
        assert redis.say("KEYS *{[^t]*") == "*0\r\n"  # Tables are the same in either format.

        newer = service.add_node()
        drain(second)
        eventually(lambda: redis.say("EXISTS tickhall:upgrade") == ":0\r\n")
        eventually(lambda: service.all_are_back(newer))
        service.take_stock(newer)
        assert service.ended.keys() <= listed(new, "ended").keys()
        assert games.sit(newer) == games.seat
        check_the_tournament(newer, cup)
        for game_id in games.ids.values():
            new.api("DELETE", f"/{game_id}")
    for game_id in listed(new, "ended"):
        verify(newer, game_id)
    assert len(endings := service.endings_logged()) == len(set(endings))
    assert [node.metric("tickhall_errors_total") for node in (new, newer)] == [0, 0]
    assert redis.say("KEYS tickhall:game:*") == "*0\r\n"

    command = sys.executable, "-m", "tickhall", "serve", "--port=0", "--udp-port=0", "--cs50-port=0"
    env = {**os.environ, **released, "TICKHALL_STORE": redis.url}
    late = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, timeout=60)
    assert (late.returncode, b"from a newer release (format 2" in late.stderr) == (1, True)
