"""The checks over real sockets, against our own server."""

import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
import trio

from tests.support.servers import TICKHALL, run_tickhall
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.text import report_lines
from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.scenes import LIMIT_S, SCENES
from tickhall.games.dynablaster.check_server.session import Server

SEEDS = int(os.environ.get("CHECK_SEEDS", "4"))
AT_ONCE = 6
# Their scripts or measurements have only seconds to spare, so a busy machine may not reach them.
NEED_A_CALM_MACHINE = {
    *("bomb.limit", "bomb.growth", "bomb.second", "bomb.fuse", "bomb.dead"),
    *("death.commands", "death.time", "death.reset"),
}


def test_a_wrong_url_exits_with_2():
    done = run_tickhall("check-server", "dynablaster", "http://127.0.0.1:1/")
    assert (done.returncode, done.stdout) == (2, "")
    assert "expected ws://" in done.stderr


@pytest.mark.long
async def test_our_server_passes_on_several_seeds_and_by_the_command(launch, tmp_path):
    url = f"ws://127.0.0.1:{launch().port}/ws/dynablaster"
    reports, turns = [], trio.CapacityLimiter(AT_ONCE)

    async def play(seed):
        options = {"seed": seed, "at_once": len(SCENES), "limit_s": LIMIT_S}
        async with turns:
            reports.append(await run_scenes(SCENES, Server(url), title="ours", **options))

    files = ["--json", tmp_path / "out.json", "--junit", tmp_path / "out.xml"]
    command = [*TICKHALL, "check-server", "dynablaster", url, "--seed", "99", *files]
    async with trio.open_nursery() as nursery:
        for seed in range(SEEDS):
            nursery.start_soon(play, seed)
        options = {"stdin": subprocess.DEVNULL, "capture_stdout": True, "check": False}
        done = await trio.run_process(command, **options)

    assert done.returncode == 0, done.stdout.decode()
    assert json.loads((tmp_path / "out.json").read_text())["seed"] == 99
    suites = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (suites.get("tests"), suites.get("failures")) == (str(len(rules.ALL)), "0")
    for report in reports:
        assert report.verdict == "passed", "\n".join(report_lines(report))
    passed = {one.name for report in reports for one in report.checks if one.outcome == "passed"}
    assert passed | NEED_A_CALM_MACHINE == {rule.name for rule in rules.ALL}
