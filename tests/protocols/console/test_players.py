"""A player's identity, profile, leaderboards and result in the console."""

import pytest
from playwright.sync_api import expect

from tests.protocols.console.visitor import MARKUP, OUTAGES, PHONE, REFUSALS
from tests.support.players import KnownPlayer, await_a_tick, duel
from tests.support.waiting import eventually

QUICK = {"tick_ms": 50}


def key_of(visitor):
    return eventually(lambda: visitor.page.evaluate("localStorage['tickhall.player_key']"))


def use_key(visitor, key):
    visitor.button("I have a key").click()
    visitor.fill({"Key": key})
    visitor.button("Use this key").click()


def name_of(server, key):
    return server.request("GET", "/api/v1/players/me", token=key).json.get("name")


def test_a_newcomer_is_rated_without_being_asked_anything(visit, start_server):
    server = start_server(dynablaster=QUICK)
    bob, game_id = KnownPlayer(server, MARKUP), server.create("dynablaster")["id"]
    ada, urls = visit(server, "replays", name="Ada"), []
    ada.page.on("request", lambda request: urls.append(request.url))
    ada.page.on("websocket", lambda socket: urls.append(socket.url))
    ada.go(f"play/dynablaster/{game_id}")
    eventually(lambda: server.show(game_id)["tick"])
    with bob.sit(game_id) as quitter:
        await_a_tick(server, game_id)
        quitter.send("QUIT", "GETMAP")
        quitter.error()
    server.api("DELETE", f"/{game_id}")
    ada.sees("You scored 0.")
    assert any("pass=" in url for url in urls) and key_of(ada) not in "".join(urls)
    ada.link("Rating").click()
    rows = ada.page.get_by_role("row")
    expect(rows).to_contain_text(["Rank", "Ada you", MARKUP])
    for choice in ("This week", "Around me", "All time", "Top"):
        ada.link(choice).click()
        expect(ada.link(choice)).to_have_attribute("aria-current", "page")
        expect(rows).to_have_count(3)
    ada.link(MARKUP).click()
    ada.sees("Left early")
    ada.link("Replay").click()
    assert ada.game_id() == game_id


@pytest.mark.long
def test_a_result_tells_of_a_personal_best(visit, start_server):
    server = start_server(dynablaster=QUICK | {"fuse_ms": 200, "barrier_percent": 100})
    ada = visit(server, "play/dynablaster")
    game_id = ada.game_id()

    def has_scored():
        for key in ("ArrowRight", "Space", "ArrowDown", "Space"):
            ada.page.keyboard.press(key, delay=120)
        return any(one["score"] for one in server.show(game_id)["players"][:1])

    eventually(has_scored)
    score = server.api("DELETE", f"/{game_id}").json["holders"][0]["score"]
    ada.sees(f"New personal best: {score}")


def test_a_player_renames_moves_and_deletes_themselves(visit, server):
    desk = visit(server, "profile", expects=REFUSALS)
    desk.fill({"Name": "Countess"})
    desk.button("Save").click()
    desk.sees("Saved")
    expect(desk.page.get_by_text(key := key_of(desk))).to_have_count(0)
    desk.button("Show my key").click()
    desk.sees(key)

    phone = visit(server, "profile", PHONE, expects=REFUSALS)
    use_key(phone, "thp_wrong")
    phone.sees("That is not the key of any player.")
    phone.button("Cancel").click()
    use_key(phone, f" {key} ")
    expect(phone.page.get_by_label("Name")).to_have_value("Countess")
    assert phone.fits_the_screen()
    phone.link("Lobby").click()
    phone.fill({"Playing as": "Lovelace"})
    phone.page.keyboard.press("Enter")
    eventually(lambda: name_of(server, key) == "Lovelace")
    desk.link("Lobby").click()
    expect(desk.page.get_by_label("Playing as")).to_have_value("Lovelace")

    desk.link("Players").click()
    desk.link("Your profile").click()
    desk.button("New key").click()
    desk.button("Replace the key").click()
    desk.sees("Your key is replaced")
    old, key = key, key_of(desk)
    assert (name_of(server, old), name_of(server, key)) == (None, "Lovelace")
    desk.button("Delete my player").click()
    desk.button("Delete for good").click()
    expect(desk.page.get_by_label("Playing as")).not_to_have_value("Lovelace")
    assert name_of(server, key) is None


def test_a_player_outlives_a_lost_reply_to_a_new_key(visit, server):
    ada = visit(server, "profile", name="Ada", expects=OUTAGES)
    old = key_of(ada)
    player = server.request("GET", "/api/v1/players/me", token=old).json
    ada.lose_next_reply("/players/me/key")
    ada.button("New key").click()
    ada.button("Replace the key").click()
    ada.sees("The server cannot be reached")
    ada.page.reload()
    expect(ada.button("New key")).to_be_visible()
    assert name_of(server, old) is None
    assert server.request("GET", "/api/v1/players/me", token=key_of(ada)).json == player


@pytest.mark.long
def test_a_history_is_paged_and_opens_a_private_replay(visit, start_server):
    server = start_server(dynablaster=QUICK)
    ada, bob = KnownPlayer(server), KnownPlayer(server, "Bob")
    game = server.api("POST", "", {"game": "dynablaster", "private": True}).json
    with ada.sit(game["id"], f"&invitation={game['invitation']}"):
        await_a_tick(server, game["id"])
    ada.played(game["id"])
    ada.played([duel(server, ada, bob) for _ in range(10)][-1])
    visitor = visit(server, "profile", expects=REFUSALS)
    visitor.link("Play a game").click()
    visitor.go("profile")
    use_key(visitor, ada.key)
    visitor.sees("11 games, 10 rated wins")
    for turn, rows in [("Older", 1), ("Newer", 10), ("Older", 1)]:
        visitor.button(turn).click()
        expect(visitor.link("Replay")).to_have_count(rows)
    visitor.link("Replay").click()
    expect(visitor.scores).to_contain_text(["Ada"])


@pytest.mark.long
def test_where_sign_up_is_closed_one_plays_anonymously(visit, start_server):
    visitor = visit(start_server(players={"sign_up": False}), "profile", expects=REFUSALS)
    visitor.sees("You are playing anonymously")
    visitor.button("Try again").click()
    visitor.sees("takes no new players")
    visitor.go("play/dynablaster")
    assert visitor.game_id()
