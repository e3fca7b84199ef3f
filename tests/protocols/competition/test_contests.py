import csv
import io
import json
from urllib.parse import quote

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.samples.test_competition import write_documents
from tests.support.clients import HttpBot
from tests.support.competing import (
    CLASSROOM,
    CODE,
    SHORT,
    call,
    finished,
    get,
    open_tournament,
    refusal,
    sign_up,
)
from tests.support.waiting import eventually

PAIR = {"a": "builtin", "b": "builtin:easy"}


def test_the_ladder_starts_with_the_first_bot_and_rates_it(start_server):
    ladder = {**CLASSROOM, "ladder": True, "ladder_rest_s": 0.1}
    # Ada dies twice in her own fire, and with this penalty no lucky kill lifts her from last place.
    server = start_server(competition=ladder, arena={**SHORT, "suicide_penalty": 100})
    assert get(server, "/leaderboards/arena")["running"] is False
    with HttpBot(lambda _: "1") as bot:
        path, _ = sign_up(server, "Ada", bot.url)
        eventually(lambda: get(server, path)["matches"] >= 3)
        board = get(server, "/leaderboards/arena")
    assert (board["running"], board["standings"][-1]["name"]) == (True, "Ada")
    match = get(server, f"{path}/matches")["matches"][-1]
    (ada,) = [player for player in match["players"] if player["name"] == "Ada"]
    assert (ada["score"] < 0, ada["place"], match["stage"]) == (True, 4, "ladder")
    assert server.request("GET", match["replay"]).status == 200
    assert call(server, "GET", "/leaderboards/arena?format=csv").text.startswith("rank,bot,name,")
    assert call(server, "GET", "/leaderboards/chess").status == 404


def test_a_seed_repeats_a_tournament_and_shows_only_at_its_end(server):
    def scores():
        bots = dict.fromkeys("abc", "builtin:easy")
        cup = open_tournament(server, bots, seed=5, settings={**SHORT, "ticks": 60})
        assert finished(server, cup)["seed"] == 5
        matches = get(server, f"{cup}/matches")["matches"]
        return [(one["seed"], p["name"], p["score"]) for one in matches for p in one["players"]]

    assert (first := scores()) == scores() and any(score for *_, score in first)
    live = open_tournament(server, PAIR, seed=5, settings={"pace": "clock"})
    matches = get(server, f"{live}/matches")["matches"]
    assert {one["seed"] for one in (get(server, live), *matches)} == {None}
    assert call(server, "DELETE", live).status == 401
    assert call(server, "DELETE", live, key=server.token).json["state"] == "cancelled"


def test_no_name_becomes_a_formula_in_a_spreadsheet(server):
    names = ["=1+1", "+1", "-1", "@A1", "x;=1", 'Zoë, "Z"']
    cup = open_tournament(server, dict.fromkeys(names, "builtin"), players_per_match=6)
    finished(server, cup)
    answer = call(server, "GET", f"{cup}/standings?format=csv")
    assert answer.data.startswith(b"\xef\xbb\xbf")
    cells = {row["name"] for row in csv.DictReader(io.StringIO(answer.text))}
    assert cells == {"'=1+1", "'+1", "'-1", "'@A1", "x;'=1", 'Zoë, "Z"'}
    assert {row["name"] for row in get(server, f"{cup}/standings")["standings"]} == set(names)


def test_a_tournament_that_cannot_be_played_names_the_field(server):
    pair = [{"name": name, "url": url} for name, url in PAIR.items()]
    for changes, field in [
        ({"entrants": None}, "entrants"),
        ({"entrants": [*pair, {"name": "A", "url": "builtin"}]}, "entrants[2].name"),
        ({"entrants": [*pair, {"name": "nobody"}]}, "entrants[2].url"),
        ({"entrants": [*pair, {"name": "c", "url": "builtin:best"}]}, "entrants[2].url"),
        ({"settings": {"tick": 1}}, "settings.tick"),
        ({"settings": {"map": "?"}}, "settings.map"),
        ({"format": "swiss"}, "format"),
        ({"name": "\t"}, "name"),
    ]:
        body = {"name": "Cup", "entrants": pair, **changes}
        assert refusal(call(server, "POST", "/tournaments", body, key=server.token)) == (400, field)
    assert get(server, "/tournaments") == {"tournaments": [], "next": None}


def test_records_that_cannot_be_read_stop_competitions_and_nothing_else(start_server, tmp_path):
    write_documents(tmp_path, {"competition/bots/x": b'{"version": 99, "record": {}}'})
    server = start_server(data_dir=tmp_path)
    answer = call(server, "GET", "/bots")
    assert answer.status == 503 and "from a newer release" in answer.json["detail"]
    assert server.create("arena")["state"] == "waiting"


def test_every_route_is_described_and_the_description_is_true(start_server):
    server = start_server(competition=CLASSROOM)
    description = get(server, "/openapi.json")
    with HttpBot(lambda _: "R") as bot:
        path, _ = sign_up(server, "Ada", bot.url)
        entrants = {**PAIR, "Ada": None}
        shown = finished(server, open_tournament(server, entrants, format="groups_knockout"))
        values = {"bot_id": path[6:], "tournament_id": shown["id"], "game": "arena"}
        values |= {"game_id": shown["standings"][0]["games"][0], "player_id": "A"}
        bodies = {
            "sign_up": {"name": "Bob", "url": bot.url},
            "check_bot": {"url": bot.url},
            "create_tournament": {"name": "Cup", "settings": SHORT},
        }
        ours = ("/bot", "/tournaments", "/leaderboards/{game}", "/ladders", "/ticks")
        operations = [
            (method.upper(), route.format(**values), operation)
            for route, methods in description["paths"].items()
            for method, operation in methods.items()
            if any(part in route for part in ours) and operation["operationId"] != "add_bot"
        ]
        assert len(operations) == 17
        for method, route, operation in sorted(operations, key=lambda one: one[0] == "DELETE"):
            answer = server.request(method, route, bodies.get(operation["operationId"]))
            expected = "default" if operation["operationId"] == "cancel_tournament" else None
            content = operation["responses"][expected or str(answer.status)]["content"]
            schema = content[answer.headers["Content-Type"]]["schema"]
            jsonschema.validate(answer.json, {**description, **schema})


# No text here is a URL or has a host, so nothing is looked up or dialled.
ODD = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from([2, 3, 2**63, 1e308, "builtin", "groups_knockout", "http://", "http://["])
    | st.text(st.characters(exclude_characters=":"), max_size=60),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "url", "ticks", "map", "\ud800"]), inner)
    ),
    max_leaves=6,
)
VALID = {
    "/bots": {"name": "n", "url": "builtin", "invitation": CODE},
    "/bot-checks": {"url": "builtin", "invitation": CODE},
    "/tournaments": {
        "name": "n",
        "entrants": [{"name": "builtin:easy"}, {"name": "builtin:medium"}],
        "settings": SHORT,
        "seed": 1,
        "format": "round_robin",
        "advance": 2,
        "players_per_match": 2,
    },
}


@pytest.mark.parametrize("path", VALID)
def test_no_body_or_query_is_a_fault_of_the_servers(start_server, path):
    server = start_server(competition={**CLASSROOM, "matches_at_once": 1}, rate_limits=False)

    @settings(max_examples=30)
    @given(st.sampled_from(sorted(VALID[path])), ODD, st.sampled_from([None, server.token]))
    def attempt(field, value, key):
        assert call(server, "POST", path, {**VALID[path], field: value}, key=key).status < 500
        odd = quote(json.dumps(value, ensure_ascii=False), "", errors="surrogatepass")[:200]
        for target in (f"{path}/{odd}", f"/bots/builtin-easy/matches?limit={odd}"):
            assert call(server, "GET", target).status < 500

    attempt()
