"""A server that stops must fail its thresholds, on every wire."""

import json
import signal
import subprocess
import time

import pytest

from tests.plugins.hunt_variants import ENTRY_POINTS
from tests.support.servers import TICKHALL

pytestmark = pytest.mark.long

KINDS = ("dynablaster", "nuggets", "arena", "hunt", "hunt-turns", "polled", "wireless")


@pytest.fixture
def server(plugins, launch):
    plugins.install(ENTRY_POINTS)
    return launch("--no-rate-limits")


def run_with_a_freeze(server, folder, duration_s, thaw):
    """Freezes the server from the first sign that the run is measuring, until `thaw` returns."""
    games = [f"--game={kind}=2" for kind in KINDS]
    timing = ["--ramp-up=1", "--warm-up=1", f"--duration={duration_s}", "--json=run.json"]
    limits = ["--max-lateness-ms=300", "--max-error-percent=100"]
    command = [*TICKHALL, "load", server.url, f"--token={server.token}", *games, *timing, *limits]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, **pipes) as load:
        assert any("measuring" in line for line in load.stderr)
        server.process.send_signal(signal.SIGSTOP)
        try:
            thaw(load)
        finally:
            server.process.send_signal(signal.SIGCONT)
        printed, _ = load.communicate(timeout=60)
    assert (load.returncode, "longest silence" in printed) == (1, True)
    result = json.loads((folder / "run.json").read_text())
    late = {failure.partition(":")[0] for failure in result["failures"] if "lateness" in failure}
    assert (late, result["violations"]) == (set(KINDS), [])
    return result["measured"]


def test_two_seconds_of_twelve(server, tmp_path):
    kinds = run_with_a_freeze(server, tmp_path, 12, lambda _: time.sleep(2))["kinds"]
    silences = {kind: one["longest_silence_ms"] for kind, one in kinds.items()}
    assert min(silences.values()) > 1000, silences


def test_a_freeze_that_outlasts_the_run(server, tmp_path):
    measured = run_with_a_freeze(server, tmp_path, 8, lambda load: load.wait(60))
    assert measured["duration_s"] < 12
    silences = {kind: one["longest_silence_ms"] for kind, one in measured["kinds"].items()}
    assert min(silences.values()) > 1000, silences
