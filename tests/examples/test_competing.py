"""The installed example's competition, with real bots: from the browser, and through a crash."""

import csv
import os
import subprocess
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.protocols.competition.test_plug_ins import lay_a_card
from tests.support.clients import HttpBot
from tests.support.competing import CLASSROOM, CODE, get, sign_up
from tests.support.servers import TICKHALL
from tests.support.three_games import free_ports
from tests.support.waiting import eventually

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("example")]
CUP = """\
name = "Card night"
game = "outward"
format = "groups_knockout"
group_size = 2

[settings]
rounds = 1
"""


def variables(**competition):
    given = {**CLASSROOM, **competition}
    env = {f"TICKHALL_COMPETITION_{name.upper()}": str(one) for name, one in given.items()}
    return {**env, "TICKHALL_OUTWARD_BOT_STEP_MS": "20", "TICKHALL_OUTWARD_ROUNDS": "1"}


def test_a_ladder_and_a_tournament_go_on_through_a_crash(launch, tmp_path):
    ports, env = free_ports(), variables(ladder=True, ladder_rest_s=0.1)
    server = launch(*ports, "--no-demo", env=env)
    (tmp_path / "cup.toml").write_text(CUP)
    with ExitStack() as stack:
        for name in "abcd":
            sign_up(server, name, stack.enter_context(HttpBot(lay_a_card)).url, game="outward")
        eventually(lambda: get(server, "/ladders/outward")["standings"][0]["played"])
        command = subprocess.Popen(
            [*TICKHALL, "tournament", "cup.toml", "--csv=out.csv"],
            cwd=tmp_path,
            env={**os.environ, "TICKHALL_URL": server.url},
            stdout=subprocess.PIPE,
            text=True,
        )
        stack.callback(command.kill)
        (cup,) = eventually(lambda: get(server, "/tournaments?game=outward")["tournaments"])
        path = f"/tournaments/{cup['id']}"
        eventually(lambda: get(server, path)["matches_done"] >= 2)
        before = get(server, f"{path}/matches")["matches"]
        rated = sum(row["played"] for row in get(server, "/ladders/outward")["standings"])
        server.kill()
        server = launch(*ports, "--no-demo", env=env)
        printed, _ = command.communicate(timeout=120)
        ladder = "/ladders/outward"
        eventually(lambda: sum(row["played"] for row in get(server, ladder)["standings"]) > rated)
    assert command.returncode == 0 and "10/10 matches" in printed and " wins" in printed
    matches, scores = get(server, f"{path}/matches")["matches"], dict.fromkeys("abcd", 0)
    assert len(before) < 10 and all(one in matches for one in before if one["state"] == "finished")
    for match in matches:
        assert (match["state"], match["note"]) == ("finished", "")
        for player in server.show(match["game"])["players"]:
            scores[player["name"]] += player["score"]
    with (tmp_path / "out.csv").open(newline="") as file:
        assert {row["name"]: int(row["score"]) for row in csv.DictReader(file)} == scores
    assert sum(scores.values()) >= 10 and server.metric("tickhall_errors_total") == 0


def test_an_entrant_signs_up_for_the_game_and_finds_a_failed_request(launch, visit):
    server = launch("--no-demo", env=variables(ladder=True, ladder_rest_s=1))
    entrant = visit(server, "ladder")
    entrant.link("builtin:easy").wait_for()
    entrant.link("Outward").click()
    entrant.link("Your bot").click()
    asked = set()

    def mind(request):
        is_first = request["game"] not in asked
        asked.add(request["game"])
        return "oops" if is_first and request["game"] != "check" else lay_a_card(request)

    with HttpBot(mind) as bot:
        entrant.fill({"Bot's name": "Ada", "Bot's URL": bot.url, "Invitation code": CODE})
        entrant.button("Check it first").click()
        entrant.sees("Your bot passed")
        entrant.button("Sign up").click()
        expect(entrant.button("Withdraw")).to_be_visible()
        entrant.link("Arena").click()
        expect(entrant.button("Sign up")).to_be_visible()
        entrant.link("Outward").click()
        entrant.link("See its matches").click()
        entrant.link("Tick by tick").first.click()
    entrant.page.get_by_label("Only moves that did not count").check()
    expect(entrant.page.locator("details")).to_have_count(1)
    entrant.page.get_by_text("it is not JSON").click()
    expect(entrant.page.locator(".request code")).to_contain_text('"playable"')
    game, seat = entrant.page.url.split("/")[-2:]
    entrant.go(f"account/{game}/{'B' if seat == 'A' else 'A'}")
    entrant.sees("No request was sent to this bot")
    entrant.link("Ladder").click()
    expect(entrant.page.get_by_role("table", name="Ladder").get_by_role("link")).to_have_count(2)
    entrant.link("Tournaments").click()
    entrant.sees("No tournaments yet")
    entrant.go("leaderboards/outward")
    entrant.sees("Nobody is rated yet")
