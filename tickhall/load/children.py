"""Child processes that exchange lines of JSON with their parent."""

import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
import trio

from tickhall.system.errors import CommandError
from tickhall.system.process import read_lines

_EXIT_WITHIN_S = 60


class Child:
    """A process that talks in lines, and exits when its input closes."""

    def __init__(self, process: trio.Process, name: str) -> None:
        assert process.stdin is not None
        assert process.stdout is not None
        self.pid, self._name = process.pid, name
        self._input, self._lines = process.stdin, read_lines(process.stdout)

    async def tell(self, message: object) -> None:
        try:
            await self._input.send_all(msgspec.json.encode(message) + b"\n")
        except trio.BrokenResourceError:
            raise CommandError(f"{self._name} has stopped") from None

    async def hear(self) -> bytes:
        if (line := await anext(self._lines, None)) is None:
            raise CommandError(f"{self._name} has stopped")
        return line


@asynccontextmanager
async def open_children(module: str, count: int, name: str) -> AsyncIterator[list[Child]]:
    """Each has a process group of its own, so Ctrl-C reaches only us, and we stop them in order."""
    processes: list[trio.Process] = []
    try:
        for _ in range(count):
            processes.append(
                await trio.lowlevel.open_process(
                    [sys.executable, "-m", module],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                )
            )
        yield [Child(process, name) for process in processes]
    finally:
        with trio.move_on_after(_EXIT_WITHIN_S, shield=True):
            for pipe in (pipe for one in processes for pipe in (one.stdin, one.stdout) if pipe):
                await pipe.aclose()
            for process in processes:
                await process.wait()
        for process in processes:
            process.kill()
