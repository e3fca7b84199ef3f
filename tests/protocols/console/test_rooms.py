"""Waiting rooms, timed rounds and rematches, with several people at once."""

import re

import pytest
import segno
from playwright.sync_api import expect

from tests.protocols.console.visitor import MARKUP, OUTAGES, PHONE, REFUSALS
from tests.support.clients import Bomber
from tests.support.three_games import free_ports

SMALL_PHONE = {**PHONE, "viewport": {"width": 375, "height": 553}}
SIDEWAYS = {**PHONE, "viewport": {"width": 667, "height": 331}}


def room_of(player):
    return player.page.get_by_role("region", name="Waiting room")


def names_in(player):
    return room_of(player).get_by_role("listitem")


def link_of(player):
    return room_of(player).locator("code").inner_text()


def follow(visit, server, link, **options):
    return visit(server, link.partition("#/")[2], **options)


def shown_code(player):
    """Its rows, as the browser fills them."""
    return player.page.get_by_role("img", name="The link's QR code").evaluate(
        """(code) => {
          const at = [...Array(code.viewBox.baseVal.width).keys()];
          const isDark = (x, y) => code.firstChild.isPointInFill(new DOMPoint(x + 0.5, y + 0.5));
          return at.map((y) => at.map((x) => Number(isDark(x, y))));
        }"""
    )


def press_play_again(*players):
    """Returns the game that they all end up in."""
    old = players[0].game_id()
    for player in players:
        player.button("Play again").click()
    for player in players:
        expect(player.page).not_to_have_url(re.compile(old))
    (new,) = {player.game_id() for player in players}
    return new


@pytest.mark.long
def test_friends_gather_play_a_timed_round_and_play_again(start_server, visit):
    server = start_server(dynablaster={"round_ms": 4000, "fuse_ms": 250, "detonation_ms": 250})
    host = visit(server, "play/dynablaster/new", name="Ada")
    game, link = host.game_id(), link_of(host)
    host.sees("This link works only on this machine")
    assert shown_code(host) == [list(row) for row in segno.make_qr(link, "m").matrix_iter()]
    friend = follow(visit, server, link, device=SMALL_PHONE, name=MARKUP)
    expect(names_in(host).filter(has_text=MARKUP)).to_be_visible()
    expect(friend.button("Medium")).to_have_attribute("aria-pressed", "true")
    host.button("Easy").click()
    expect(friend.button("Easy")).to_have_attribute("aria-pressed", "true")
    for size in (SIDEWAYS, SMALL_PHONE):
        friend.page.set_viewport_size(size["viewport"])
        for part in (friend.button("Start the game"), *room_of(friend).locator(".sharing *").all()):
            expect(part).to_be_in_viewport(ratio=0.99)
    assert server.show(game)["tick"] == 0

    friend.button("Start the game").tap()
    expect(host.page.get_by_role("timer", name="Countdown")).to_have_text(re.compile("[123]"))
    expect(host.page.get_by_role("timer", name="Time left")).to_be_visible()
    players = server.wait_for(game, "finished")["players"]
    best = max(one["score"] for one in players)
    for player in (host, friend):
        player.sees(re.compile(rf"(wins with|A draw at) {best}\."))

    host.button("Play again").click()
    host.sees("Waiting for 1 more player")
    expect(host.button("Easy")).to_have_attribute("aria-pressed", "true")
    assert press_play_again(friend) == host.game_id() != game
    assert server.wait_for(host.game_id(), "finished")["tick"] == 16


@pytest.mark.long
def test_players_and_watchers_are_told_who_killed_whom(server, visit):
    quick = {"max_bots": 0, "barrier_percent": 0, "fuse_ms": 250, "fire_cells": 12, "tick_ms": 50}
    game = server.create("dynablaster", **quick, respawn_ms=60_000, round_ms=600_000)["id"]
    ada = visit(server, f"play/dynablaster/{game}", name="Ada")
    ada.sees_on_the_board("You: column 1, row 1")
    with Bomber(server, f"/?game={game}&name=Bo") as bo:
        bo.start()
        for row in reversed(range(10)):
            bo.send("ACT_UP")
            bo.until(lambda _, row=row: (12, row) in bo.find("Player"))
        bo.send("ACT_BOMB")
        ada.sees("Bo killed you.")
        watcher = visit(server, f"watch/{game}")
        kills = watcher.page.get_by_role("log", name="Kills").locator("p")
        expect(kills).to_have_text(
            [re.compile("Bo killed .*Ada"), re.compile("Bo self-destructed")]
        )
        expect(watcher.page.get_by_role("timer", name="Time left")).to_have_text(
            re.compile(r"\d:\d\d")
        )


@pytest.mark.long
@pytest.mark.parametrize("kind", ["nuggets", "hunt-turns"])
def test_every_kind_waits_and_keeps_its_group(plugins, server, visit, kind):
    host = visit(server, f"play/{kind}/new", name="Ada")
    friend = follow(visit, server, link_of(host), name="Bo")
    expect(names_in(host).filter(has_text="Bo").first).to_be_visible()
    host.button("Start the game").click()
    server.wait_for(host.game_id(), "running")
    expect(friend.board).to_be_visible()
    server.api("DELETE", f"/{host.game_id()}")
    again = server.wait_for(press_play_again(host, friend), "running")
    assert {"Ada", "Bo"} <= {one["name"] for one in again["players"]}


@pytest.mark.long
def test_a_solo_game_only_counts_down_and_its_rematch_is_solo(server, visit):
    player = visit(server, "play/dynablaster")
    server.wait_for(player.game_id(), "running")
    server.api("DELETE", f"/{player.game_id()}")
    assert server.wait_for(press_play_again(player), "running")["endpoints"] == {}


@pytest.mark.long
def test_a_room_outlasts_a_crash_and_says_when_it_has_closed(launch, visit):
    flags = *free_ports(), "--no-demo"
    server = launch(*flags)
    host = visit(server, "play/nuggets/new", expects=OUTAGES)
    host.button("Hard").click()
    expect(host.button("Hard")).to_have_attribute("aria-pressed", "true")
    host.button("Copy: Send or scan this link").click()
    server.api("POST", f"/{host.game_id()}/resume")  # It answers once all is stored.
    server.kill()
    host.sees("Reconnecting")
    server = launch(*flags)
    expect(host.button("Hard")).to_have_attribute("aria-pressed", "true")
    server.api("DELETE", f"/{host.game_id()}")
    host.sees("The waiting room has closed")
    press_play_again(host)


@pytest.mark.long
def test_a_dead_link_offers_a_new_game_whose_link_is_the_public_one(start_server, visit):
    server = start_server(public_url="https://games.example/hall")
    player = visit(server, "play/nuggets/0123", expects=REFUSALS)
    player.button("Start a new game").click()
    assert link_of(player).startswith("https://games.example/hall/#/play/nuggets/")
    expect(room_of(player)).not_to_contain_text("only on this machine")
