"""The page on which an entrant signs a bot up and looks after it."""

import pytest
from playwright.sync_api import expect

from tests.protocols.arena.test_polling import play
from tests.protocols.console.visitor import MARKUP, OUTAGES, PHONE, REFUSALS
from tests.support.clients import HttpBot
from tests.support.competing import CLASSROOM, CODE, call, get, sign_up
from tests.support.shell import paste

URL = "http://127.0.0.1:9/"


def shown_key(entrant):
    expect(card := entrant.page.get_by_role("region", name="Your bot's key")).to_be_in_viewport()
    return card.locator("code").inner_text()


def copied_request(visitor):
    visitor.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visitor.button("Copy as curl").first.click()
    visitor.sees("Copied")
    assert visitor.fits_the_screen()
    return visitor.page.evaluate("navigator.clipboard.readText()")


def test_an_entrant_checks_a_bot_signs_it_up_renames_it_and_withdraws_it(start_server, visit):
    server = start_server(competition=CLASSROOM, arena={"tick_ms": 2000})
    entrant = visit(server, "enter", PHONE, expects=REFUSALS)
    answers, name = [MARKUP], "Sapper 👩\u200d💻"
    with HttpBot(lambda _: answers[-1]) as bot:
        entrant.fill({"Bot's name": name, "Bot's URL": bot.url, "Invitation code": "guess"})
        entrant.button("Sign up").click()
        expect(entrant.page.get_by_label("Invitation code")).to_have_attribute(
            "aria-invalid", "true"
        )
        entrant.fill({"Invitation code": CODE})
        entrant.button("Check it first").click()
        entrant.sees("Your bot needs mending")
        entrant.sees(MARKUP)
        entrant.page.get_by_text("Send this request again").first.click()
        assert paste(copied_request(entrant), bot)["body"] == bot.requests[0]["body"]
        answers.append("L")
        entrant.button("Sign up").click()
        entrant.sees("Your bot passed")
        entrant.sees("Hint: After this the fire cannot be escaped")
    key = shown_key(entrant)
    entrant.button("Copy: Key").click()
    assert entrant.page.evaluate("navigator.clipboard.readText()") == key
    entrant.fill({"Bot's URL": bot.url + "v2"})
    entrant.sees("Not checked yet")
    entrant.button("Save").click()
    entrant.sees("Saved")
    entrant.page.reload()
    assert shown_key(entrant) == key
    entrant.button("I have saved it").click()
    expect(entrant.page.get_by_text(key)).to_have_count(0)
    entrant.button("Show my key").click()
    assert shown_key(entrant) == key
    entrant.button("Sign out").click()
    entrant.button("Sign out anyway").click()
    entrant.fill({"Your bot's key": key})
    entrant.button("Open my bot").click()
    expect(entrant.page.get_by_label("Bot's URL")).to_have_value(bot.url + "v2")
    entrant.fill({"Bot's name": MARKUP})
    entrant.button("Save").click()
    expect(entrant.page.get_by_role("heading", name=MARKUP)).to_be_visible()
    entrant.link("Ladder").click()
    entrant.link(MARKUP).click()
    entrant.sees("No matches yet")
    entrant.link("Your bot").click()
    entrant.button("Withdraw").click()
    entrant.sees("This is for good")
    entrant.sees("forfeits every match that has not begun")
    entrant.button("Withdraw for good").click()
    expect(entrant.button("Sign up")).to_be_visible()
    assert all(one["built_in"] for one in get(server, "/bots")["bots"])


@pytest.mark.long
def test_a_key_whose_reply_is_lost_is_got_again_after_a_reload(start_server, visit):
    server = start_server(competition={**CLASSROOM, "max_bots": 1})
    entrant = visit(server, "enter", PHONE, expects=OUTAGES)
    with HttpBot(lambda _: " ") as bot:
        entrant.fill({"Bot's name": "Ada", "Bot's URL": bot.url, "Invitation code": CODE})
        entrant.lose_next_reply("/bots")
        entrant.button("Sign up").click()
        entrant.sees("Sign up again with the same name")
        entrant.page.reload()
        entrant.sees("Your last sign-up got no reply")
        entrant.button("Sign up").click()
        entrant.sees("Your bot passed")
    path = f"/bots/{(old := shown_key(entrant)).partition('.')[0]}"
    assert call(server, "GET", path, key=old).json["url"] == bot.url
    entrant.button("I have saved it").click()
    entrant.lose_next_reply(f"{path}/key")
    entrant.button("New key").click()
    entrant.button("Replace the key").click()
    entrant.sees("The server cannot be reached")
    entrant.page.reload()
    keys = old, shown_key(entrant)
    assert [call(server, "GET", path, key=key).status for key in keys] == [401, 200]


@pytest.mark.long
def test_an_older_tab_undoes_nothing_and_shows_no_check_of_another_url(start_server, visit):
    server = start_server(competition=CLASSROOM, arena={"tick_ms": 2000})
    with HttpBot(lambda _: " ") as bot:
        path, key = sign_up(server, "Ada", bot.url)
        older, held = visit(server, "enter", expects=REFUSALS), []
        older.fill({"Your bot's key": key})
        older.button("Open my bot").click()
        older.page.route("**/bot-checks", lambda route: held.append(route), times=1)
        older.button("Check").click()
        older.sees("Posting positions")
        older.fill({"Bot's URL": URL})
        while not held:
            older.page.wait_for_timeout(10)
        held[0].continue_()
        expect(older.page.locator("form")).not_to_have_attribute("aria-busy", "true")
        older.sees("Not checked yet")
        older.fill({"Bot's URL": bot.url})
        older.button("Check").click()
        older.sees("Your bot passed")

    call(server, "PATCH", path, {"url": URL + "newer"}, key=key)
    older.fill({"Bot's name": "Eve"})
    older.button("Save").click()
    expect(older.page.get_by_label("Bot's URL")).to_have_value(URL + "newer")
    older.sees("Not checked yet")
    call(server, "PATCH", path, {"url": URL + "newest"}, key=key)
    older.fill({"Bot's URL": URL + "mine"})
    older.button("Save").click()
    older.sees(f"Your bot's URL was changed elsewhere, to “{URL}newest”")
    assert call(server, "GET", path, key=key).json["url"] == URL + "newest"
    with older.page.expect_response(lambda response: response.request.method == "PATCH") as saved:
        older.button("Save").click()
    assert (saved.value.json()["name"], saved.value.json()["url"]) == ("Eve", URL + "mine")


@pytest.mark.long
def test_the_request_of_a_failed_tick_is_copied_whole(server, visit):
    with HttpBot(lambda _: "what?") as bot:
        game = play(server, bot.url, ticks=2)
        visitor = visit(server, f"account/{game['id']}/A", PHONE)
        visitor.page.locator("td summary").last.click()
        again, first = paste(copied_request(visitor), bot), bot.requests[1]
        expect(visitor.page.get_by_text("what?").first).to_be_in_viewport()
    assert (again["body"], again["headers"]["X-Tickhall-Tick"]) == (first["body"], "1")
