"""Starts a program, and measures its CPU and memory for some work. Linux only."""

import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import trio

from tickhall.load.plan import Target
from tickhall.system.process import read_lines

WARM_UP_S, MEASURE_S = 4, 6
PYTHON = (sys.executable, "-m")
# The checkout whose server is measured, if not this one. Clients are always this one's.
SERVER_CHECKOUT: ContextVar[Path | None] = ContextVar("SERVER_CHECKOUT", default=None)
_TOKEN = "benchmark"


@dataclass
class Cost:
    cpu_us: float  # For each unit of work.
    core_percent: float
    kib_a_game: float = 0
    note: float = 0
    details: dict[str, float] = field(default_factory=dict)


class Program:
    def __init__(self, process: trio.Process) -> None:
        assert process.stdout is not None
        self.process, self.lines = process, read_lines(process.stdout)
        self.port = self.udp_port = self._idle_memory = 0

    @property
    def target(self) -> Target:
        return Target(f"http://127.0.0.1:{self.port}", _TOKEN)

    def mark_idle(self) -> None:
        self._idle_memory = self._memory()

    def _processes(self) -> list[psutil.Process]:
        return [whole := psutil.Process(self.process.pid), *whole.children()]

    def _memory(self) -> int:
        return sum(int(one.memory_info().rss) for one in self._processes())

    def _cpu_s(self) -> list[float]:
        """The kernel's clock for each process: all threads, user and system, in nanoseconds."""
        return [time.clock_gettime(~one.pid << 3 | 2) for one in self._processes()]

    async def measure(self, work_done: Callable[[], Awaitable[float]], games: int = 0) -> Cost:
        """With workers, the note is the busiest one's CPU beside their mean."""
        await trio.sleep(WARM_UP_S)
        work, before, began = await work_done(), self._cpu_s(), time.monotonic()
        await trio.sleep(MEASURE_S)
        cpus = [now - then for now, then in zip(self._cpu_s(), before, strict=True)]
        seconds, cpu, workers = time.monotonic() - began, sum(cpus), cpus[1:]
        work = await work_done() - work
        memory = (self._memory() - self._idle_memory) / 1024 / games if games else 0
        unevenness = max(workers) / statistics.mean(workers) if workers else 0
        return Cost(cpu * 1e6 / work, 100 * cpu / seconds, memory, unevenness)


@contextmanager
def on_one_core() -> Iterator[None]:
    """Pins this process, and those that it starts meanwhile."""

    def pin(cores: set[int]) -> None:
        for thread in psutil.Process().threads():  # Trio starts processes from kept threads.
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, cores)

    allowed = os.sched_getaffinity(0)
    pin({max(allowed)})
    try:
        yield
    finally:
        pin(allowed)


@asynccontextmanager
async def start(*command: object, cwd: Path | None = None) -> AsyncIterator[Program]:
    process = await trio.lowlevel.open_process(
        list(map(str, command)),
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "TICKHALL_ADMIN_TOKEN": _TOKEN},
    )
    try:
        yield Program(process)
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()


@asynccontextmanager
async def start_peer(*command: object) -> AsyncIterator[Program]:
    async with start(*command) as program:
        program.port = program.udp_port = int(await anext(program.lines))
        program.mark_idle()
        yield program


@asynccontextmanager
async def start_tickhall(
    module: str = "tickhall", folder: str = "", more: Sequence[str] = ()
) -> AsyncIterator[Program]:
    with tempfile.TemporaryDirectory() as scratch:
        flags = "--port=0", "--udp-port=0", "--no-demo", "--no-rate-limits"
        command = *PYTHON, module, "serve", *flags, f"--data-dir={folder or scratch}", *more
        # `python -m` imports from its working directory before anything that is installed.
        async with start(*command, cwd=SERVER_CHECKOUT.get()) as program:
            while b"Ctrl-C" not in (line := await anext(program.lines)):
                if b"serving at" in line:
                    program.port = int(line.rpartition(b":")[2])
                elif b" udp " in line:
                    program.udp_port = int(line.partition(b",")[0].rpartition(b":")[2])
            program.mark_idle()
            yield program


@asynccontextmanager
async def start_redis() -> AsyncIterator[str]:
    """Set up as the docs ask. It yields its URL."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        flags = f"--bind 127.0.0.1 --port {port} --appendonly yes --appendfsync always"
        async with start("redis-server", *flags.split(), "--dir", folder, "--save", "") as redis:
            while b"Ready to accept" not in await anext(redis.lines):
                pass
            yield f"redis://127.0.0.1:{port}"
