import re

import pytest
from playwright.sync_api import expect

from tests.protocols.console.visitor import MARKUP, PHONE, REFUSALS
from tests.protocols.matching.support import QUICK, await_waiting


def find_a_match(visitor, title):
    visitor.link("Find a match", visitor.page.get_by_role("article", name=title)).click()


def test_two_strangers_find_each_other(visit, start_server):
    server = start_server(matchmaking=QUICK)
    ann, bo = visit(server, name="Ann"), visit(server, "match/dynablaster", PHONE, name="Bo")
    expect(ann.link("Find a match")).to_have_count(2)
    bo.sees("1 person in the queue")
    assert bo.fits_the_screen()
    bo.link("Cancel").click()
    await_waiting(server, "dynablaster", 0)
    for visitor in (ann, bo):
        find_a_match(visitor, "Dynablaster")
    assert ann.game_id() == bo.game_id()
    server.wait_for(ann.game_id(), "running")
    expect(ann.scores.filter(has_text="Bo")).not_to_have_count(0)
    expect(ann.page.get_by_text(re.compile("^Invite"))).to_be_hidden()


@pytest.mark.long
def test_friends_queue_as_a_party(visit, start_server):
    server = start_server(matchmaking={**QUICK, "players": 3})
    ann = visit(server, "match/nuggets", name=MARKUP)
    ann.link("Queue with friends").click()
    ann.link("2 of us").click()
    ann.sees("Not here yet")
    ann.button("Copy: Send or scan this link").click()
    expect(ann.page.get_by_role("img", name="The link's QR code")).to_be_visible()
    link = ann.page.locator(".copyable code").inner_text()
    bo = visit(server, link.partition("#/")[2], name="Bo")
    expect(bo.page.get_by_role("list", name="Your party")).to_have_text(f"{MARKUP}Bo")
    late = visit(server, link.partition("#/")[2], expects=REFUSALS)
    late.sees("The party is full.")
    bo.page.goto(f"{server.url}/?elsewhere")  # A real unloading, as when a tab closes.
    ann.sees("Waiting for your friends")
    late.button("Try again").click()
    await_waiting(server, "nuggets", 2)
    bo.go("match/nuggets")
    assert ann.game_id() == late.game_id() == bo.game_id()


@pytest.mark.long
def test_a_second_tab_takes_the_place(visit, start_server):
    server = start_server(matchmaking=QUICK)
    ann = visit(server, "match/dynablaster")
    await_waiting(server, "dynablaster", 1)
    ann.page.context.new_page().goto(ann.page.url)
    ann.sees("You joined a queue from somewhere else.")
    ann.link("Go to the lobby").click()
    ann.sees("Live games")
    await_waiting(server, "dynablaster", 1)
