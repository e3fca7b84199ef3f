import re

import pytest
from playwright.sync_api import expect

from tests.protocols.console.visitor import MARKUP, PHONE, REFUSALS
from tests.protocols.operators.support import ELSEWHERE, status_from
from tests.support.clients import Miner


@pytest.mark.long
def test_a_moderator_gets_a_token_bans_a_player_and_is_revoked(server, visit):
    admin = visit(server, "operate/tokens", expects=REFUSALS)
    admin.sign_in()
    admin.button("New token").click()
    admin.fill({"Name": MARKUP})
    admin.button("Create the token").click()
    admin.sees("Choose at least one scope")
    for scope in ("games:read", "bans:manage"):
        admin.page.get_by_label(scope).check()
    admin.page.get_by_label("Expires").select_option("In a week")
    admin.button("Create the token").click()
    key = admin.page.locator(".copyable code").inner_text()
    admin.button("Close").click()
    admin.sees("bans:manage, games:read")

    game = server.create("nuggets")
    moderator = visit(server, "operate/audit", PHONE, expects=REFUSALS)
    moderator.fill({"Admin token": key})
    moderator.button("Sign in").click()
    moderator.sees("Your token is too narrow")
    tabs = moderator.page.get_by_role("navigation", name="Operate")
    expect(tabs.get_by_role("link")).to_have_text(["Games", "Bans"])
    moderator.link("Games", tabs).click()
    with Miner(game, source=ELSEWHERE) as eve:
        eve.join("PLAY Eve")
        moderator.button("Players", moderator.page.locator(f'[data-key="{game["id"]}"]')).click()
        expect(moderator.button("Ban Eve")).to_be_visible()
        moderator.button("Ban Eve").click()
        moderator.fill({"Reason": MARKUP})
        moderator.button("Ban").click()
        eve.until("QUIT")
    moderator.link("Bans", tabs).click()
    moderator.button("New ban").click()
    moderator.fill({"Who": "nobody"})
    moderator.button("Ban").click()
    moderator.sees("expected an IP address")
    moderator.fill({"Who": "2001:db8::1"})
    moderator.button("Ban").click()
    expect(moderator.button("Lift the ban of 2001:db8::/64")).to_be_visible()
    assert moderator.fits_the_screen()
    moderator.button(f"Lift the ban of {ELSEWHERE}").click()
    moderator.button("Lift the ban").click()
    moderator.sees("The ban is lifted")
    assert status_from(server, ELSEWHERE) == 200

    admin.button(f"Revoke {MARKUP}").click()
    admin.button("Revoke the token").click()
    admin.sees("No tokens")
    moderator.sees("The server no longer takes that token")
    admin.link("Audit").click()
    rows = admin.page.get_by_role("row").filter(has_text=re.compile("Add ban"))
    expect(rows).to_have_count(3)
    expect(rows.first).to_contain_text(f"Token {MARKUP}")
    admin.page.get_by_label("Show").select_option("Refusals")
    admin.sees("No entries")
