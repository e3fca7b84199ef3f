import re

import pytest
from playwright.sync_api import expect

from actors.storage.replay import read_replay
from tests.protocols.console.visitor import PHONE, REFUSALS
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


def _route(link):
    return link.partition("#/")[2]


def test_a_game_with_friends_is_theirs_alone(server, visit):
    host = visit(server, "play/nuggets/new", name="Ada")
    game, link = host.game_id(), host.page.url
    assert re.search(r"\?invitation=\w{24}$", link)
    expect(host.page.locator(".copyable code", has_text=link).first).to_be_visible()
    friend = visit(server, _route(link), name="Grace")
    friend.button("Start the game").click()
    expect(friend.scores.filter(has_text="Grace")).to_contain_text("you")
    stranger = visit(server, expects=REFUSALS)
    expect(stranger.page.locator("li.game").first).to_be_visible()
    expect(stranger.page.get_by_text("Grace")).to_have_count(0)
    for page in ("play/nuggets", "watch", "replay"):
        stranger.go(f"{page}/{game}")
        stranger.sees("needs its invitation")
    eventually(lambda: server.show(game)["tick"])
    server.api("DELETE", f"/{game}")
    friend.link("Watch the replay").click()
    with friend.page.expect_download() as download:
        friend.link("Download").click()
    assert read_replay(download.value.path().read_bytes()).result.id == game


def test_the_operator_chooses_privacy_and_watching(server, visit):
    operator = visit(server, "operate")
    operator.sign_in()
    operator.button("New game").click()
    form = operator.page.get_by_role("dialog", name="New game")
    form.locator("[name=game]").select_option("dynablaster")
    form.get_by_label("Who may come").select_option("yes")
    form.locator("[name=watching]").select_option("delayed")
    operator.fill({"Delay for watchers": 600}, form)
    operator.button("Create", form).click()
    invite = operator.page.get_by_role("dialog", name="Invite people")
    operator.button("Copy: Invitation", invite).click()
    to_play, to_watch, _ = invite.locator("code").all_inner_texts()
    operator.button("Close", invite).click()
    operator.sees("private · watching delayed")

    watcher = visit(server, _route(to_watch), PHONE)
    watcher.sees("This view is delayed")
    watcher.sees("Delayed by 600 s")
    assert watcher.fits_the_screen()
    visit(server, _route(to_play)).sees_on_the_board("You: column")  # A player waits for nothing.
    closed = server.api("POST", "", {"game": "nuggets", "watching": "closed"}).json["id"]
    watcher.go(f"watch/{closed}")
    watcher.sees("This game is closed to watchers")
    watcher.go("")
    row = watcher.page.locator("li.game", has_text="no watchers")
    expect(watcher.link("Play", row)).to_be_visible()
    expect(watcher.link("Watch", row)).to_have_count(0)
