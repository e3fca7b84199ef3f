"""What a game gets from being installed, and what happens when it cannot be."""

import dataclasses
import sqlite3
from contextlib import closing

import pytest
import trio
from openapi_spec_validator import validate

import tickhall
from tests.plugins import hunt
from tests.support.servers import run_tickhall
from tests.support.three_games import verify
from tests.support.waiting import eventually
from tickhall.config.plugins import installed_plugins
from tickhall.config.settings import load_settings
from tickhall.system.errors import CommandError

HEADER = "import dataclasses\nfrom tests.plugins.hunt import on_clock\n"


@pytest.mark.long
def test_a_game_has_a_table_and_variables_which_reach_the_workers(plugins, launch, tmp_path):
    (tmp_path / "settings.toml").write_text("[hunt-turns]\nmin-players = 1\n")
    variables = {"TICKHALL_HUNT_TURNS_GOAL_POINTS": "2"}
    server = launch("--workers=2", "--no-demo", "--config=settings.toml", env=variables)
    assert f"tickhall play hunt-turns {server.url}" in server.banner
    for game in [server.create("hunt-turns", bots=["builtin"]) for _ in range(4)]:
        assert server.wait_for(game, "finished")["players"][0]["score"] == 2
        verify(server, game["id"])
    assert server.metric("tickhall_ticks_total", game="hunt-turns") >= 8


@pytest.mark.parametrize(
    ("text", "variables", "message"),
    [
        ("[hunt]\ntick_ms = 1", {}, "hunt.tick_ms: expected a whole number of at least 10"),
        ("goal_points = 1", {}, "put it under [hunt] or"),
        ("[chess]\ntick_ms = 1", {}, "needs its plug-in installed"),
        ("", {"TICKHALL_HUNT_GOAL_POINT": "1"}, "did you mean TICKHALL_HUNT_GOAL_POINTS?"),
    ],
)
def test_a_wrong_setting_of_a_game_is_named(plugins, tmp_path, text, variables, message):
    (file := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(CommandError) as raised:
        load_settings({}, variables, file)
    assert message in str(raised.value)


def test_the_api_describes_each_games_types_even_if_their_names_clash(plugins, server):
    validate(described := server.request("GET", "/api/v1/openapi.json").json)
    schemas = described["components"]["schemas"]

    def follow(schema):
        return schemas[schema["$ref"].rpartition("/")[2]]

    choices = [choice["properties"] for choice in schemas["NewGame"]["oneOf"]]
    settings = {one["game"]["const"]: follow(one["settings"]) for one in choices}
    for game in ("hunt", "hunt-turns"):
        assert settings[game]["properties"]["goal_points"]["default"] == 1000
        assert [follow(one)["title"] for one in schemas[f"{game}.action"]["anyOf"]] == [
            "Walk",
            "Claim",
        ]
        assert "goal" in follow(schemas[f"{game}.view"])["properties"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_module", "cannot be loaded: ModuleNotFoundError: No module named"),
        ("raise SystemExit(0)", "cannot be loaded: SystemExit"),
        ("plugin = 5", "is not a tickhall.GamePlugin"),
        ("plugin = dataclasses.replace(on_clock, rules=[])", "ValueError: rules: expected"),
        ("plugin = dataclasses.replace(on_clock, name='arena')", "the name arena, which the plug"),
        ("plugin = dataclasses.replace(on_clock, name='limits')", "which the server itself uses"),
    ],
)
def test_a_plug_in_that_cannot_be_used_is_named(plugins, request, source, message):
    module = f"broken_{request.node.callspec.indices['source']}"
    (plugins.folder / f"{module}.py").write_text(HEADER + source)
    plugins.install({"aaa": f"{module}:plugin"})
    with pytest.raises(CommandError) as raised:
        installed_plugins()
    assert str(raised.value).startswith(f"the plug-in aaa ({module}:plugin, of the package test-")
    assert message in str(raised.value)


@pytest.mark.long
def test_a_broken_plug_in_stops_a_start_in_one_line_and_no_other_game(plugins, tmp_path):
    plugins.install({"broken": "no_such_module:plugin"})
    served = run_tickhall("serve", "--port=0", "--udp-port=0", "--workers=2", cwd=tmp_path)
    assert (served.returncode, served.stderr.count("\n")) == (1, 1)
    assert served.stderr.startswith("tickhall: the plug-in broken (")
    matched = run_tickhall("match", "builtin", "--ticks=1", "--pace=fast", "--quiet")
    assert (matched.returncode, "warning: the plug-in broken" in matched.stderr) == (0, True)
    assert "warning: the plug-in broken" in run_tickhall("play", "broken").stderr


def test_a_cadence_that_is_called_says_what_to_write():
    with pytest.raises(TypeError, match=r"cadence=tickhall\.OnClock, with no brackets"):
        tickhall.OnClock()


class NoSettings(tickhall.State):
    pass


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "My Game"}, "name: expected up to 40 small letters"),
        ({"rules": hunt.Hunt}, "rules: expected a list"),
        ({"rules": [hunt.Hunt2, hunt.Hunt]}, "each version must be above the one before"),
        ({"rules": [hunt.Hunt, hunt.Hunt]}, "each version must be above the one before"),
        ({"rules": [tickhall.World]}, "World lacks join, leave, ready"),
        ({"rules": [type("Bare", (hunt.Hunt,), {"state_type": NoSettings})]}, "field `settings`"),
        ({"cadence": "clock"}, "cadence: expected tickhall.OnClock"),
        ({"wires": [tickhall.JsonSocket]}, "wires: expected a list such as"),
        ({"wires": [tickhall.HttpPoll()] * 2}, "list each one once"),
        ({"bots": {"hard": hunt.Seeker}}, "expected builtin or builtin:NAME"),
        ({"bots": {"builtin:hard": hunt.Seeker}}, "name the usual one builtin"),
    ],
)
def test_a_plug_in_that_is_written_wrongly_says_what_to_mend(changes, message):
    with pytest.raises(ValueError, match=message):
        dataclasses.replace(hunt.on_clock, **changes)


def rows_of(folder, game):
    with closing(sqlite3.connect(folder / "tickhall.db")) as database:
        return [
            database.execute(f"SELECT * FROM {table} WHERE id = ?", [game["id"]]).fetchall()
            for table in ("games", "records", "snapshots", "parts", "chunks")
        ]


@pytest.mark.long
@pytest.mark.parametrize("flags", [[], ["--workers=2"]], ids=["alone", "workers"])
def test_games_wait_untouched_while_their_plug_in_is_absent(
    plugins, start_server, launch, tmp_path, flags
):
    server = start_server(data_dir=(folder := tmp_path / "tickhall-data"))
    game, _ = (server.create("hunt", bots=["builtin"] * 2) for _ in range(2))
    ended = server.api("DELETE", f"/{server.create('hunt')['id']}").json
    arena = server.create("arena", bots=["builtin"], ticks=100_000)
    eventually(lambda: server.show(game)["tick"] > 3)
    server.stop()
    stored = rows_of(folder, game)

    plugins.install({})
    server = launch("--no-demo", *flags)
    eventually(lambda: server.show(arena).get("tick", 0) > 4)
    answer = server.api("GET", f"/{game['id']}")
    assert (answer.status, "plug-in for hunt is not installed" in answer.text) == (503, True)
    assert server.show(ended) == ended
    lines = server.events("stored games must wait")
    assert 1 <= len(lines) <= 1 + len(flags)  # One from each process, at most.
    assert (lines[0]["kind"], lines[0]["games"], server.events("fault")) == ("hunt", 2, [])
    server.process.terminate()
    server.process.wait()
    assert rows_of(folder, game) == stored

    plugins.install()
    server = start_server(data_dir=folder)
    tick = server.show(game)["tick"]
    eventually(lambda: server.show(game)["tick"] > tick > 3)


def test_a_node_keeps_the_games_that_no_other_can_play(plugins, redis, start_server):
    able = start_server(store=redis.url)
    plugins.install({})
    unable = start_server(store=redis.url)
    eventually(lambda: able.node.membership.peers and unable.node.membership.peers)
    made = [node.create("hunt", bots=["builtin"] * 2) for node in (able, unable) * 3]
    arena = able.call(able.lobby.create, "arena").id
    assert able.request("POST", "/api/v1/drain", {}).status == 200
    able.call(trio.lowlevel.spawn_system_task, able.node.drain.wait)
    eventually(lambda: arena in unable.lobby.games)
    assert {game["id"] for game in made} <= able.lobby.games.keys()
    assert unable.show(made[0])["state"] == "running"
