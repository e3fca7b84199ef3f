"""The installed example in Chromium, with no script of its own."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("example")]


def test_a_person_plays_a_round_by_its_buttons_while_another_watches(launch, visit):
    server = launch("--no-demo")
    game = server.create("outward", seed=7, bots=["builtin"], rounds=1, bot_step_ms=10)
    ada, watcher = visit(server, name="Ada"), visit(server, f"watch/{game['id']}")
    expect(ada.link("Play Outward")).to_be_visible()
    ada.go(f"play/outward/{game['id']}")
    ada.sees_on_the_board("Your hand.*Ada holds 9")
    assert "Your hand" not in watcher.sees_on_the_board(".*Ada holds 9.*")[0]

    name = re.compile("Lay |Draw a card|Pass")
    move, end = ada.page.get_by_role("button", name=name), ada.page.get_by_text("won round 1")
    assert watcher.page.get_by_role("button", name=name).count() == 0
    while True:
        expect(move.or_(end).first).to_be_visible()
        if end.count():
            break
        answered = server.show(game)["tick"] + 2  # By Ada's move, and then the bot's.
        move.first.click()
        expect(ada.page.get_by_text(f"Tick {answered}", exact=True).or_(end).first).to_be_visible()

    result = server.wait_for(game, "finished")
    winner = max(result["players"], key=lambda one: one["score"])
    for visitor in (ada, watcher):
        visitor.sees(f"{winner['name']} won round 1 (+{winner['score']})")
    watcher.go(f"replay/{game['id']}?tick=0")
    watcher.sees_on_the_board("Ada holds 9")
