"""The stock scenes over real sockets, against our own server."""

import json

import pytest

from tests.conformance.stock.memory import named
from tests.support.plugins import HUNTS
from tests.support.servers import run_tickhall
from tickhall.config.plugins import working_plugins
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.text import report_lines
from tickhall.stock_checks.scenes import stock_scenes

GAMES = HUNTS | {"outward": "outward:plugin"}


@pytest.mark.parametrize(
    "name", ["outward", *(pytest.param(name, marks=pytest.mark.long) for name in HUNTS)]
)
async def test_a_plug_in_passes_with_no_code_of_its_own(name, plugins, start_server):
    plugins.install({name: GAMES[name]})
    url = f"ws://127.0.0.1:{start_server().port}/ws/{name}"
    scenes = stock_scenes(working_plugins()[name])
    report = await run_scenes(scenes, url, title=name, at_once=len(scenes))
    text = "\n".join(report_lines(report))
    assert (report.verdict, named(report, "not reached")) == ("passed", set()), text


def test_the_command_plays_a_plug_ins_own_scenes_after_the_stock_ones(plugins, start_server):
    plugins.install({"hunt": "tests.conformance.stock.with_a_scene:plugin"})
    url = f"ws://127.0.0.1:{start_server().port}"
    done = run_tickhall("check-server", "hunt", url, "--json", "-")
    report = json.loads(done.stdout)
    assert (done.returncode, report["subject"]) == (1, f"the Hunt server at {url}/ws/hunt")
    *stock, start, goal = report["checks"]
    assert len(stock) > 10 and {one["outcome"] for one in stock} == {"passed"}
    assert (start["name"], start["outcome"]) == ("hunt.start", "passed")
    assert (goal["name"], goal["outcome"]) == ("hunt.goal", "failed")
    assert '"goal"' in goal["findings"][0]["exchange"][0]["text"]
