"""The routes that show a game's occupants and settings."""

from tests.support.clients import Miner
from tests.support.waiting import eventually


def test_a_removal_that_names_an_occupant_spares_the_next_of_that_name(server):
    game = server.create("arena", bots=["builtin"], ticks=100_000)
    path, bot = f"/{game['id']}", {"name": "bot 0", "url": "builtin"}
    (first,) = server.api("GET", f"{path}/players").json["players"]
    assert server.api("DELETE", f"{path}/players/A").status == 200
    server.api("POST", f"{path}/bots", bot)
    (second,) = server.api("GET", f"{path}/players").json["players"]
    assert (first["id"], first["name"]) == (second["id"], second["name"])
    for stale in (first["occupant"], ""):
        refused = server.api("DELETE", f"{path}/players/A?occupant={stale}")
        assert (refused.status, refused.json["field"]) == (409, "occupant")
    assert len(server.show(game)["players"]) == 1
    removed = server.api("DELETE", f"{path}/players/A?occupant={second['occupant']}")
    assert removed.json["players"] == []
    assert server.api("GET", f"{path}/players/A").status == 404


def test_the_rules_say_whose_leaving_ends_a_game(server):
    game = server.create("nuggets", built_in_players=1)

    def ending():
        players = server.api("GET", path := f"/{game['id']}/players").json["players"]
        shown = (server.api("GET", f"{path}/{one['id']}").json for one in players)
        return [one["name"] for one in shown if one["leaving_ends_game"]]

    with Miner(game) as ada, Miner(game) as bob:
        ada.join("PLAY Ada")
        eventually(lambda: len(server.show(game)["players"]) == 2)
        assert ending() == ["Ada"]
        bob.join("PLAY Bob")
        assert ending() == []
    assert server.show(game)["state"] == "running"


def test_settings_are_the_operators_while_live_and_seeds_nobodys(server):
    game = server.create("nuggets", map="random", map_seed=987_654, gold_pieces=17)
    path = f"/{game['id']}/settings"
    assert server.api("GET", path, token=None).status == 401
    live = server.api("GET", path)
    assert (live.json["withheld"], "987654" in live.text) == (["map_seed"], False)
    assert live.json["settings"].items() >= {("gold_pieces", 17), ("food_spots", 10)}
    server.api("DELETE", f"/{game['id']}")
    whole = {**live.json["settings"], "map_seed": 987_654}
    assert server.api("GET", path, token=None).json == {"settings": whole, "withheld": []}


def test_a_private_games_settings_stay_private_once_it_has_ended(server):
    game = server.api("POST", "", {"game": "arena", "private": True}).json
    server.api("DELETE", f"/{game['id']}")
    path, invited = f"/{game['id']}/settings", {"Tickhall-Invitation": game["invitation"]}
    assert server.api("GET", path, token=None).status == 403
    assert server.api("GET", path, token=None, headers=invited).status == 200
