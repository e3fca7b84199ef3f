"""Sixteen bots over real HTTP, from sign-up to standings, with a crash in the middle."""

import csv
import json
import os
import random
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.support.clients import HttpBot
from tests.support.competing import CLASSROOM, get, sign_up
from tests.support.servers import TICKHALL
from tests.support.three_games import free_ports, verify
from tests.support.waiting import eventually

CUP = """\
name = "Open"
format = "groups_knockout"
seed = 16
matches_per_bot = 3

[settings]
ticks = 10
tick_ms = 150
map = "A   B"
"""


def slow(_):
    time.sleep(5)  # Longer than any stall of the server, after which a reply would count.
    return "1"


def crashing(board):
    return board["no such key"]


@pytest.mark.long
def test_sixteen_bots_play_a_tournament_through_a_restart(launch, tmp_path):
    env = {f"TICKHALL_COMPETITION_{name.upper()}": str(one) for name, one in CLASSROOM.items()}
    ports, chance = free_ports(), random.Random(0)
    server = launch(*ports, "--no-demo", env=env)
    minds = {f"bot {n}": lambda _: chance.choice("LLRR23") for n in range(13)}
    minds |= {"slow": slow, "crashing": crashing, "nonsense": lambda _: "<html>¿qué?"}
    (tmp_path / "cup.toml").write_text(CUP)
    with ExitStack() as stack:
        for name, mind in minds.items():
            sign_up(server, name, stack.enter_context(HttpBot(mind)).url)
        command = subprocess.Popen(
            [*TICKHALL, "tournament", "cup.toml", "--csv=out.csv", "--json=out.json"],
            cwd=tmp_path,
            env={**os.environ, "TICKHALL_URL": server.url},
            stdout=subprocess.PIPE,
            text=True,
        )
        stack.callback(command.kill)
        (listed,) = eventually(lambda: get(server, "/tournaments")["tournaments"])
        cup = f"/tournaments/{listed['id']}"
        eventually(lambda: get(server, cup)["matches_done"] >= 15)
        before = get(server, f"{cup}/matches")["matches"]
        server.kill()
        assert {"finished", "running"} <= {match["state"] for match in before}
        server = launch(*ports, "--no-demo", env=env)
        printed, _ = command.communicate(timeout=120)

    shown, matches = get(server, cup), get(server, f"{cup}/matches")["matches"]
    assert (command.returncode, shown["state"], shown["seed"]) == (0, "finished", 16)
    assert "62/62 matches" in printed and f"{shown['winner']} wins" in printed
    assert Counter(match["stage"].split()[0] for match in matches) == {
        "group": 48,
        "quarter-final": 8,
        "semi-final": 4,
        "final": 2,
    }
    assert all(match in matches for match in before if match["state"] == "finished")

    games = {game["id"]: game for game in server.games("game=arena")}
    assert sorted(games) == sorted(match["game"] for match in matches)
    points = Counter()
    for match in matches:
        game = games[match["game"]]
        assert (game["tick"], game["seed"]) == (10, match["seed"])
        for one, rival in (game["players"], game["players"][::-1]):
            points[one["name"]] += 3 * (one["score"] > rival["score"])
            points[one["name"]] += one["score"] == rival["score"]
    rows = json.loads((tmp_path / "out.json").read_text())["standings"]
    assert {row["name"]: row["points"] for row in rows} == dict(points)
    with (tmp_path / "out.csv").open(newline="") as file:
        exported = [(row["name"], row["replays"].split()) for row in csv.DictReader(file)]
    assert exported == [(row["name"], row["replays"]) for row in rows]
    assert server.request("GET", urlsplit(rows[0]["replays"][0]).path).status == 200
    verify(server, next(match["game"] for match in before if match["state"] == "running"))

    for name, outcome in [("slow", "late"), ("crashing", "refused"), ("nonsense", "invalid")]:
        outcomes = Counter()
        for game in next(row["games"] for row in rows if row["name"] == name):
            seat = next(one["id"] for one in games[game]["players"] if one["name"] == name)
            outcomes.update(get(server, f"/games/{game}/players/{seat}/ticks")["outcomes"])
        assert outcomes.most_common(1)[0][0] == outcome and "ok" not in outcomes
    assert server.metric("tickhall_errors_total") == 0
