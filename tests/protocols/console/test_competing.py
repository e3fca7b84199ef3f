import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tests.actors.competition.seeded import documents_of, ended, signed_up, tournament_of
from tests.protocols.competition.test_results import KNOCKOUT, stored
from tests.protocols.console.visitor import MARKUP, PHONE
from tests.samples.test_competition import write_documents
from tests.support.clients import HttpBot
from tests.support.competing import finished, open_tournament


def test_a_tournament_leads_from_its_bracket_to_what_a_bot_answered(server, visit):
    visitor = visit(server, "enter")
    visitor.sees("Sign-up is closed")
    visitor.link("Tournaments").click()
    visitor.sees("No tournaments yet")
    with HttpBot(lambda _: "what?") as babbler:
        urls = {MARKUP: babbler.url, **dict.fromkeys(("one", "two", "three"), "builtin:easy")}
        path = open_tournament(server, urls, format="groups_knockout", group_size=2)
        tournament = finished(server, path)
    visitor.page.get_by_role("link", name=re.compile("^Cup")).click()
    expect(visitor.page.locator(".champion h2")).to_have_text(tournament["winner"])
    ties = visitor.page.get_by_role("group", name="Bracket").get_by_role("listitem")
    expect(ties).to_have_count(3)
    expect(ties.last.locator(".won .name")).to_have_text(tournament["winner"])
    standings = visitor.page.get_by_role("table", name="Standings")
    names = [row["name"] for row in tournament["standings"]]
    expect(standings.get_by_role("link")).to_have_text(names)
    with visitor.page.expect_download() as download:
        visitor.link("CSV").click()
    assert "three" in download.value.path().read_text()
    visitor.link(MARKUP, standings).click()
    visitor.link("Tick by tick").first.click()
    expect(visitor.page.locator(".said").first).to_have_text("what?")
    visitor.link("2").click()
    visitor.sees("Tick 2 of 5")
    expect(visitor.scores.filter(has_text=MARKUP)).to_contain_text("invalid2 misses")


def test_a_tournament_shows_a_cancel_a_withdrawal_and_a_tie_break(start_server, visit, tmp_path):
    cancelled, *matches = stored(1, played=9, score=lambda _: 0, **KNOCKOUT)
    entries = [replace(one, withdrew_in=2) if one.id == "3" else one for one in cancelled.entries]
    write_documents(tmp_path, documents_of([replace(cancelled, entries=entries), *matches]))
    visitor = visit(start_server(data_dir=tmp_path), f"tournament/{cancelled.id}", PHONE)
    for text in ("so nobody won it", "Not finished", "Won on seeding, 1 to", "on a drawn lot"):
        visitor.sees(text)
    standings = visitor.page.get_by_role("table", name="Standings")
    expect(
        standings.get_by_role("row").filter(has_text="withdrawn").get_by_role("link")
    ).to_have_text("3")
    expect(visitor.page.locator('.champion, [data-rank="1"]')).to_have_count(0)
    assert visitor.fits_the_screen()


@pytest.mark.long
def test_long_lists_come_a_page_at_a_time(start_server, visit, tmp_path):
    cups = [one for number in range(1, 26) for one in ended(tournament_of(2, number))]
    cups += ended(long := tournament_of(2, rotations=30))
    write_documents(tmp_path, documents_of([*signed_up(101), *cups]))
    server = start_server(data_dir=tmp_path, competition={"ladder": False})
    for page, items, button, counts in [
        ("tournaments", "a.tournament", "Older", (24, 2)),
        ("ladder", "a.entrant", "Lower", (100, 4)),
        (f"tournament/{long.id}/bot1", "li.match", "Later", (50, 10)),
    ]:
        visitor = visit(server, page)
        expect(visitor.page.locator(items)).to_have_count(counts[0])
        visitor.button(button).click()
        expect(visitor.page.locator(items)).to_have_count(counts[1])
        expect(visitor.button(button)).to_be_disabled()
    visitor = visit(server, "bot/bot1")
    visitor.sees(re.compile(r"after \d+ ladder match"))
    for number in (2, 3):
        expect(visitor.page.locator("li.match")).to_have_count(50)
        visitor.button("Older").click()
        visitor.sees(f"Page {number}")
    expect(visitor.page.locator("li.match")).to_have_count(10)


@pytest.mark.long
def test_every_match_that_is_being_played_can_be_reached(start_server, visit):
    server = start_server(competition={"ladder": False})
    slow = {"pace": "clock", "tick_ms": 60_000}
    path = open_tournament(
        server, dict.fromkeys("abcde", "builtin:easy"), settings=slow, matches_per_bot=8
    )
    visitor = visit(server, f"tournament/{path.rpartition('/')[2]}", PHONE)
    visitor.page.get_by_text("10 more").click()
    expect(visitor.link("Watch")).to_have_count(16)
