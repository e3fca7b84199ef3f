"""Starts the generator processes, shares the games out among them, and gathers their reports."""

import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
import trio

from tickhall.load.generator import GeneratorSetup, GeneratorStatus, Order
from tickhall.load.plan import Behaviour, Levels, Target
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


class Fleet:
    def __init__(self, children: list[Child]) -> None:
        self._children = children

    async def order(
        self, levels: Levels | None = None, ramp_up_s: float = 0
    ) -> list[GeneratorStatus]:
        """Returns what each generator has recorded since the last order."""
        count = len(self._children)
        with trio.CancelScope(shield=True):  # A report left unread would answer the next order.
            for index, child in enumerate(self._children):
                share = None
                if levels is not None:
                    share = {kind: (games + index) // count for kind, games in levels.items()}
                await child.tell(Order(share, ramp_up_s))
            lines = [await child.hear() for child in self._children]
        return [msgspec.json.decode(line, type=GeneratorStatus) for line in lines]


@asynccontextmanager
async def open_fleet(target: Target, behaviour: Behaviour, processes: int) -> AsyncIterator[Fleet]:
    """Leaving the block waits until the generators have ended their games."""
    async with open_children("tickhall.load.generator", processes, "a generator") as children:
        for index, child in enumerate(children):
            await child.tell(GeneratorSetup(target, behaviour, index))
        yield Fleet(children)
