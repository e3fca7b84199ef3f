"""One rule for names, wherever one is given or shown."""

import io

from rich.console import Console

from protocols.wires.seating import read_name as seat_name
from tests.support.competing import CLASSROOM, CODE, call, get, open_tournament, refusal, sign_up
from tests.support.names import JOINED
from tickhall.cli.games import print_columns
from tickhall.system.text import printable
from tickhall.terminal.tournament import draw_list


def test_bots_tournaments_players_tokens_and_seats_take_the_same_names(start_server):
    server, name = start_server(competition=CLASSROOM), " ".join(list(JOINED)[3:])
    bot = {"url": "http://127.0.0.1:9/", "invitation": CODE}
    assert get(server, sign_up(server, name, bot["url"])[0])["name"] == name
    twin = call(server, "POST", "/bots", {**bot, "name": name.replace("\u200c", "")})
    assert refusal(twin) == (409, "name")
    cup = get(server, open_tournament(server, {name: "builtin", "b": "builtin"}, name=name))
    assert cup["name"] == name and name in [row["name"] for row in cup["standings"]]
    for path, rest in [("player", {}), ("token", {"scopes": ["games:read"]})]:
        made, refused = (
            call(server, "POST", f"/{path}s", {"name": one, **rest}, key=server.token)
            for one in (name, "a\u202eb")
        )
        assert (made.json[path]["name"], refusal(refused)) == (name, (400, "name"))
    assert call(server, "POST", "/players", {"name": "A\u200dda"}).json["player"]["name"] == "Ada"
    assert seat_name(f"{name}\u202e") == f"{name}_"


def test_such_names_line_up_in_the_terminals_tables(capsys):
    print_columns([[name, "|"] for name in JOINED])
    shown = [name.replace("\u094d\u200d", "\u094d") for name in JOINED]
    assert capsys.readouterr().out.splitlines() == [
        f"{name}{' ' * (8 - cells)}|" for name, cells in zip(shown, JOINED.values(), strict=True)
    ]
    rest = {"id": "1", "state": "running", "matches_done": 0, "matches_total": 1}
    Console(file=(table := io.StringIO())).print(draw_list([{**rest, "name": n} for n in JOINED]))
    for line, name, cells in zip(
        table.getvalue().splitlines()[1:], shown, JOINED.values(), strict=True
    ):
        assert line.endswith(f" {name}{' ' * (6 - cells)}")
    assert printable("a\u202e\u200d\x1bb") == "a???b"
