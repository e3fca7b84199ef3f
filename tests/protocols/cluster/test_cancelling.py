"""A competition ends its games, on whichever node they are."""

import signal

import pytest

from tests.support.competing import call, finished, get, open_tournament
from tests.support.servers import TOKEN
from tests.support.waiting import eventually

pytestmark = pytest.mark.long
PAIR = dict.fromkeys("ab", "builtin:easy")
ENDLESS = {"ticks": 99_999, "tick_ms": 200, "pace": "clock"}


def games_of(node, cup):
    def started():
        games = [one["game"] for one in get(node, f"{cup}/matches")["matches"]]
        return all(game and node.show(game).get("tick") for game in games) and games

    return eventually(started)


def move(games, giver, taker):
    giver.call(lambda: giver.node.membership.announce(takes_games=False))
    giver.run(giver.node._ownership.hand_over)
    eventually(lambda: set(games) <= set(taker.lobby.games))


def test_a_match_that_has_moved_is_stopped_when_nobody_plays(plugins, nodes):
    leader, other = nodes
    sleepers = dict.fromkeys("ab", "builtin:asleep")
    cup = open_tournament(leader, sleepers, game="hunt-turns", settings={}, turn_limit_s=1)
    eventually(lambda: len(leader.games("game=hunt-turns")) == 2)
    move([one["id"] for one in leader.games("game=hunt-turns")], leader, other)
    finished(leader, cup, patience=60)
    assert all("no move" in one["note"] for one in get(leader, f"{cup}/matches")["matches"])


def test_cancelling_ends_games_that_have_moved(nodes):
    leader, other = nodes
    games = games_of(leader, cup := open_tournament(leader, PAIR, settings=ENDLESS))
    move(games, leader, other)
    assert call(leader, "DELETE", cup, key=TOKEN).json["state"] == "cancelled"
    for game in games:
        other.wait_for(game, "finished")


def test_they_end_though_the_leader_dies_and_the_tournament_is_deleted(redis, launch):
    env = {"TICKHALL_ADMIN_TOKEN": TOKEN, "TICKHALL_COMPETITION_KEEP_TOURNAMENTS": "1"}
    first, *pair = (launch(f"--store={redis.url}", "--no-demo", env=env) for _ in range(3))
    cups = [open_tournament(first, PAIR, settings=ENDLESS) for _ in range(3)]
    games = [game for cup in cups for game in games_of(first, cup)]
    first.process.terminate()
    eventually(lambda: sum(node.metric("tickhall_games", game="arena") for node in pair) == 6)
    eventually(lambda: any(node.metric("tickhall_games", game="nuggets") for node in pair))
    other, leader = sorted(pair, key=lambda node: node.metric("tickhall_games", game="nuggets"))
    assert other.metric("tickhall_games", game="arena") > 0
    other.process.send_signal(signal.SIGSTOP)  # So that the leader cannot reach it in time.
    for cup in cups:
        assert call(leader, "DELETE", cup, key=TOKEN).json["state"] == "cancelled"
    leader.kill()
    other.process.send_signal(signal.SIGCONT)
    eventually(lambda: call(other, "GET", cups[0]).status == 404, patience=60)
    for game in games:
        eventually(lambda game=game: other.show(game).get("state") == "finished", patience=60)
