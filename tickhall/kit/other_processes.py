"""Has recorded games played again by other processes, in which sets have other orders."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import msgspec

from tickhall.kit import rerun
from tickhall.kit.findings import Finding
from tickhall.kit.locating import OutOfReach, locate
from tickhall.kit.recording import Recording
from worlds.contract.world import AnyWorld

# Between them, these give both orders to a set of two usual seats: A and B, 1 and 2, X and O...
_HASH_SEEDS = ("44", "45", "59")
_TIME_ZONES = ("AAA-13:17", "BBB+11:43", "UTC0")  # So that the local time is another too.


def check_in_other_processes(rules: type[AnyWorld], recordings: list[Recording]) -> None:
    """Raises `Finding`, or `OutOfReach`."""
    location = locate(rules)
    path = os.pathsep.join(str(Path(one).absolute()) for one in sys.path)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        started: list[tuple[subprocess.Popen[bytes], Path]] = []
        for hash_seed, zone in zip(_HASH_SEEDS, _TIME_ZONES, strict=True):
            file = Path(folder, hash_seed)
            job = rerun.Job(location, recordings, tries_another_clock=not started)
            file.write_bytes(msgspec.msgpack.encode(job))
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", rerun.__name__, file],
                env={**os.environ, "PYTHONHASHSEED": hash_seed, "PYTHONPATH": path, "TZ": zone},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stack.enter_context(file.with_suffix(".log").open("w")),
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            started.append((process, file))
        for process, file in started:
            if process.wait() != 0:
                log = file.with_suffix(".log").read_text(errors="replace")
                raise Finding(f"Played again in another process, the game crashed it:\n{log}")
            verdict = msgspec.msgpack.decode(file.read_bytes(), type=rerun.Verdict)
            if verdict.out_of_reach:
                raise OutOfReach(verdict.out_of_reach)
            if verdict.finding:
                raise Finding(verdict.finding)
