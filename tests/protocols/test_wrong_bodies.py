"""Every route that takes a body says in plain words what is wrong with one."""

import re

from tests.support.competing import CLASSROOM, call, get, refusal, sign_up

UNREADABLE = {
    b'{"name":\n  Ada}': "the body is not JSON: it goes wrong near line 2, column 3; expected an",
    b'{"name": "Ada': "the body is not JSON: it ends too soon",
    b'{"name": "\xff"}': "the body is not JSON: it is not text in UTF-8",
    b'{"name": 1e999}': "a number in the body is too large",
    b"[1]": "expected the body to be a JSON object, in braces, but got a list of 1 item",
}


def test_a_body_that_is_no_object_is_told_why(server):
    for body, detail in UNREADABLE.items():
        answer = call(server, "POST", "/players", body)
        assert refusal(answer) == (400, None) and answer.json["detail"].startswith(detail)


def test_each_field_of_each_route_says_what_it_expected_and_what_came(start_server):
    server = start_server(competition=CLASSROOM)
    described = server.request("GET", "/api/v1/openapi.json").json
    bot = get(server, sign_up(server, "Ada", "http://127.0.0.1:9/")[0])["id"]
    player = call(server, "POST", "/players", {"name": "Ada"}).json["key"]
    ids = {"bot_id": bot, "game_id": server.create("arena")["id"], "game": "dynablaster"}
    explained = set()
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            if not (body := operation.get("requestBody")):
                continue
            name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
            key = player if re.search("/me|/queues", path) else server.token
            address = re.sub(r"{(\w+)}", lambda found: ids.get(found[1], "A"), path)
            for field in described["components"]["schemas"][name]["properties"]:
                answer = server.request(method.upper(), address, {field: [[1]] * 2}, token=key)
                if answer.status == 400:  # Some first need a seat.
                    explained.add(name)
                    plain = rf"{field}(\[0\])?: expected [^`|<>]+, but got a list of \d items?"
                    assert re.fullmatch(plain, answer.json["detail"]), path
                    assert "another kind" not in answer.json["detail"]
    assert {"SignUp", "BotChange", "NewTournament", "NewGame", "NewBan", "NewWebhook"} < explained
