"""Runs the checks against the clients of this folder, many at a time, since they mostly wait."""

import json
import subprocess
import sys
from pathlib import Path

import trio

from tests.support.servers import TICKHALL
from tickhall.conformance.check import CheckScene
from tickhall.conformance.runner import run_scenes
from tickhall.conformance.text import report_lines

FOLDER = Path(__file__).parent


def nuggets_client(switches, *name):
    script = str(FOLDER / "nuggets_client.py")
    return [sys.executable, "-S", script, switches, "{host}", "{port}", *name]


def dynablaster_client(switches):
    return [sys.executable, str(FOLDER / "dynablaster_client.py"), switches, "{url}"]


def only(scenes, rule):
    """The first scene that lists the rule. It may judge others on its way."""

    async def nothing(*_):
        pass

    every_rule = CheckScene("none", [one for scene in scenes for one in scene.rules], nothing)
    return [every_rule, next(one for one in scenes if rule in [r.name for r in one.rules])]


def run_all(cases, most=50, at_once=1):
    """`cases` has scenes and a subject by name. Returns the reports by name."""
    reports = {}

    async def run(name, limiter):
        async with limiter:
            reports[name] = await run_scenes(*cases[name], title=name, at_once=at_once, limit_s=200)

    async def main():
        limiter = trio.CapacityLimiter(most)
        async with trio.open_nursery() as nursery:
            for name in cases:
                nursery.start_soon(run, name, limiter)

    trio.run(main)
    return reports


def named(report, outcome):
    return {one.name for one in report.checks if one.outcome == outcome}


def text(report):
    return "\n".join(report_lines(report))


def check_client(*arguments, **options):
    command = [*TICKHALL, "check-client", *map(str, arguments)]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=200, **options
    )


def outcomes(printed):
    return {one["name"]: one["outcome"] for one in json.loads(printed)["checks"]}
