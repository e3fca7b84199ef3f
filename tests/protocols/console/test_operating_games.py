import re

from playwright.sync_api import expect

from tests.protocols.console.visitor import OUTAGES, PHONE, REFUSALS
from tests.support.clients import Bomber
from tests.support.waiting import eventually


def test_new_game_has_the_servers_defaults_and_a_lost_reply_makes_no_second(start_server, visit):
    server = start_server(nuggets={"gold_pieces": 77, "status_line": True, "map_seed": 987_654})
    operator, before = visit(server, "operate", expects=OUTAGES), len(server.games())
    operator.sign_in()
    dialog = operator.page.get_by_role("dialog")

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    def open_the_form():
        operator.button("New game").click()
        dialog.get_by_label(re.compile("^Game")).select_option("Nuggets")

    open_the_form()
    expect(dialog.get_by_label("Gold pieces")).to_have_attribute("placeholder", "77")
    expect(dialog.get_by_label("Status line")).to_contain_text("Default: true")
    expect(dialog.get_by_label("Map seed")).to_have_attribute("placeholder", "Set on the server")
    operator.page.route("**/api/v1/games", lose_the_reply, times=2)
    for _ in range(2):
        operator.button("Create").click()
        operator.sees("The server cannot be reached")
        operator.button("Cancel").click()
        open_the_form()
    operator.button("Create").click()
    expect(dialog).to_have_count(0)
    assert len(server.games()) == before + 1
    open_the_form()
    operator.button("Create").click()
    expect(dialog).to_have_count(0)
    assert len(server.games()) == before + 2
    operator.button("Settings", operator.page.locator(".game").first).click()
    expect(dialog).to_contain_text(re.compile("Gold pieces77.*Map seedSecret until the game ends"))
    operator.button("Close").click()


def test_a_removal_spares_a_newcomer_and_warns_before_it_ends_a_game(server, visit):
    arena = server.create("arena", bots=["builtin"], ticks=100_000)
    operator = visit(server, "operate", PHONE, expects=REFUSALS)
    operator.sign_in()

    def ask_to_remove(game, name):
        operator.button("Players", operator.page.locator(".game", has_text=game["id"][:6])).click()
        operator.button(f"Remove {name}").first.click()
        operator.sees("They lose their seat")

    ask_to_remove(arena, "bot 0")
    expect(operator.page.get_by_role("alert")).to_have_count(0)
    server.api("DELETE", f"/{arena['id']}/players/A")
    server.api("POST", f"/{arena['id']}/bots", {"name": "Newcomer", "url": "builtin"})
    operator.button("Remove the player").click()
    operator.sees("nobody was removed")
    operator.button("Cancel").click()
    assert [one["name"] for one in server.show(arena)["players"]] == ["Newcomer"]
    assert operator.fits_the_screen()

    game = server.create("dynablaster", max_bots=1)
    path = f"/ws/dynablaster?game={game['id']}"
    with Bomber(server, f"{path}&name=Ada") as ada, Bomber(server, f"{path}&name=Bob") as bob:
        ada.start()
        bob.start()
        ask_to_remove(game, "Ada")
        bob.send("QUIT")
        eventually(lambda: all(one["name"] != "Bob" for one in server.show(game)["players"]))
        operator.button("Remove the player").click()
        operator.sees("The game has changed")
        operator.button("Cancel").click()
        ask_to_remove(game, "Ada")
        operator.sees("this ends it for everyone")
        operator.button("Remove the player").click()
        result = server.wait_for(game, "finished")

    operator.go(f"replay/{game['id'][:6]}?tick={result['tick']}")
    names = operator.scores.locator(".name")
    expect(names).to_have_count(len(result["players"]))
    shown = zip(names.all_inner_texts(), operator.scores.locator(".score").all(), strict=True)
    assert sorted((name, int(score.inner_text())) for name, score in shown) == sorted(
        (one["name"], one["score"]) for one in result["players"]
    )
    assert {"Ada", "Bob"} <= set(names.all_inner_texts())


def test_replays_are_dated_searched_and_opened_by_their_short_id(server, visit):
    bots = ([{"name": name, "url": "builtin"}] for name in ("Ada", "Bob", "Cy"))
    ada, bob, live = (server.api("POST", "", {"game": "arena", "bots": one}).json for one in bots)
    for game in (bob, ada):
        server.api("DELETE", f"/{game['id']}")
    visitor = visit(server, "replays")
    rows = visitor.page.locator(".game")
    expect(rows).to_contain_text(["Ada", "Bob"])
    expect(rows.locator("time")).to_contain_text([re.compile(r"20\d\d")] * 2)
    visitor.page.get_by_role("searchbox").fill("bo")
    expect(rows).to_have_count(1)
    visitor.link(bob["id"][:6]).click()
    visitor.button("Settings").click()
    expect(visitor.page.get_by_role("dialog")).to_contain_text("Tick ms500")
    visitor.go(f"watch/{live['id'][:6]}")
    assert visitor.game_id() == live["id"]
    visitor.go(f"replay/{'0' * 15}")
    visitor.sees("No live game or replay has an id that starts with")
