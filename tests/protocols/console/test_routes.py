import re
from pathlib import Path

import msgspec

from protocols import console
from protocols.console.overview import Overview, merge

HTML = {"Accept": "text/html,*/*;q=0.8"}


def test_a_browser_gets_the_console_and_anything_else_gets_directions(server):
    page = server.request("GET", "/", headers=HTML)
    assert "default-src 'none'" in (policy := page.headers["Content-Security-Policy"])
    assert "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert page.headers["Vary"] == "Accept, Origin"
    assert server.request("GET", "/", headers={"Accept": "*/*"}).text.startswith("Tickhall is")


def test_files_are_kept_for_good_only_under_the_stamp_of_this_release(server):
    path = "/" + re.search(r'src="(.*main\.js)"', server.request("GET", "/", headers=HTML).text)[1]
    assert "immutable" in server.request("GET", path).headers["Cache-Control"]
    other = server.request("GET", "/console/assets/older/main.js")
    assert (other.status, other.headers["Cache-Control"]) == (200, "no-store")
    for name in ("index.html", "../assets.py", "%2e%2e/assets.py", "lib"):
        assert server.request("GET", f"/console/assets/older/{name}").status == 404


def test_a_games_own_files_are_listed_and_served(server):
    games = {one["name"]: one for one in server.request("GET", "/console/games").json["games"]}
    assert "play.js" in games["nuggets"]["files"] and "play.js" not in games["arena"]["files"]
    for name, game in games.items():
        for file in game["files"]:
            assert server.request("GET", f"/console/assets/any/games/{name}/{file}").status == 200
    assert server.request("GET", "/console/assets/any/games/arena/../plugin.py").status == 404


def test_the_console_names_no_game():
    files = Path(console.__file__).parent.rglob("*")
    texts = {one: one.read_text() for one in files if one.suffix in (".py", ".js", ".css", ".html")}
    names = re.compile("arena|dynablaster|nuggets", re.IGNORECASE)
    assert texts and [path for path, text in texts.items() if names.search(text)] == []


def test_another_site_can_neither_send_the_token_nor_read_the_overview(server):
    cookie = {"Cookie": f"token={server.token}"}
    path = f"/console/overview?token={server.token}"
    assert server.request("GET", path, token=None, headers=cookie).status == 401
    asking = {"Origin": "https://other.example", "Access-Control-Request-Method": "POST"}
    answer = server.request("OPTIONS", "/api/v1/drain", token=None, headers=asking)
    assert not [name for name in answer.headers if name.lower().startswith("access-control")]


def test_the_consoles_routes_are_not_in_the_apis_description(server):
    paths = server.request("GET", "/api/v1/openapi.json").json["paths"]
    assert not [path for path in paths if path == "/" or path.startswith("/console")]


def test_the_overviews_of_several_processes_add_up():
    early, late = {"timestamp": "2026-01-01T00:00:01Z"}, {"timestamp": "2026-01-01T00:00:02Z"}
    one = Overview(1, 0, {"arena": 2}, {"http": 1}, {"0.001": 5, "+Inf": 6}, 1.5, 100, [early])
    other = Overview(1, 1, {"arena": 1, "nuggets": 0}, {}, {"0.001": 0, "+Inf": 1}, 2, 50, [late])
    games, lateness = {"arena": 3, "nuggets": 0}, {"0.001": 5, "+Inf": 7}
    assert merge(map(msgspec.json.encode, (one, other))) == Overview(
        2, 1, games, {"http": 1}, lateness, 3.5, 150, [late, early]
    )
