import re

import pytest

from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal

pytestmark = pytest.mark.long


def test_a_player_invites_a_friend(server):
    with Terminal("play", "dynablaster", server.url, "--game=private", size=(100, 32)) as host:
        flags = re.search(r"join with (.*)", host.shows("--invitation"))[1].split()
        with Terminal("play", "dynablaster", server.url, *flags) as friend:
            friend.shows("Friends join with")
            refused = run_tickhall("watch", flags[1], "--url", server.url)
            assert "needs its invitation (see --invitation)" in refused.stderr


def test_the_commands_take_the_invitation_and_say_that_a_view_is_delayed(server, tmp_path):
    env = {"TICKHALL_URL": server.url, "TICKHALL_ADMIN_TOKEN": server.token}
    access = "--private", "--watching=delayed", "--watch-delay-s=1"
    said = run_tickhall("games", "create", "nuggets", *access, env=env).stdout
    game, port = re.search(r"(\w{16}) .*?127.0.0.1:(\d+)", said).groups()
    invited = "--invitation", re.search(r"Invitation: (\w+)", said)[1]
    assert game in run_tickhall("games", "list", "--admin", env=env).stdout
    with (
        Terminal("play", "nuggets", server.host, port, "Ann", *invited) as player,
        Terminal("play", "nuggets", server.host, port, *invited) as spectator,
        Terminal("watch", game, "--url", server.url, *invited) as watcher,
    ):
        player.shows("Player A")
        spectator.shows("delayed by 1 s")
        spectator.shows("*")
        watcher.shows("running, delayed by 1 s")
    server.api("DELETE", f"/{game}")
    assert (
        run_tickhall("games", "replay", game, tmp_path / "file", *invited, env=env).returncode == 0
    )
    assert "Ann" in run_tickhall("replay", game, "--verify", *invited, env=env).stdout
