"""The parent's end of one worker: it starts it, watches its bots' calls, and ends it."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress

import msgspec
import trio

from tickhall.offline.plan import Cause, Failed, Failure, Job, Kill, Plan, Played, Ready
from tickhall.offline.watchdog import INTERRUPT, WRITE_STACK, CallRecord
from tickhall.system.process import read_lines

_LOOK_EVERY_S = 0.05
_GRACE_S = 0.5  # For a call to end once it has been interrupted.
_EXIT_WITHIN_S = 5
_LAST_OUTPUT_S = 0.2
# The first keeps the order of sets the same in each run. The others leave each worker one core.
_VARIABLES = {"PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_LONGEST_LINE = 10_000
_decode = msgspec.json.Decoder(Ready | Played | Failure).decode

ShowLines = Callable[[list[bytes]], None]


class WorkerProcess:
    def __init__(self, process: trio.Process, record: CallRecord) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._process, self._record = process, record
        self._input, self._lines = process.stdin, read_lines(process.stdout)
        self._was_stuck = False

    async def ask(self, message: Plan | Job) -> Ready | Played | Kill:
        """After a `Kill` the worker is gone. Raises `Failed`."""
        with suppress(trio.BrokenResourceError):
            await self._input.send_all(msgspec.json.encode(message) + b"\n")
        if (line := await anext(self._lines, None)) is None:
            return await self._explain_its_end()
        answer: Ready | Played | Failure = _decode(line)
        if isinstance(answer, Failure):
            raise Failed(answer.reason, answer.traceback, is_usage=answer.is_usage)
        return answer

    async def watch(self) -> None:
        interrupted, kill_at = None, 0.0
        while self._process.poll() is None:
            await trio.sleep(_LOOK_EVERY_S)
            if (call := self._record.call()) is None or time.monotonic() < call.due:
                continue
            if call != interrupted:
                interrupted, kill_at = call, time.monotonic() + _GRACE_S
                self._process.send_signal(INTERRUPT)
            elif time.monotonic() > kill_at:
                self._process.send_signal(WRITE_STACK)
                await trio.sleep(_LOOK_EVERY_S)
                self._process.send_signal(signal.SIGSTOP)  # So that it cannot finish just now.
                await trio.sleep(_LOOK_EVERY_S)
                self._was_stuck = self._record.call() == call
                self._process.send_signal(signal.SIGKILL if self._was_stuck else signal.SIGCONT)
        self.kill()  # What a bot has started may be holding the pipes open.

    async def let_exit(self) -> None:
        """So that files which a bot has left open are written."""
        await self._input.aclose()
        with trio.move_on_after(_EXIT_WITHIN_S):
            await self._process.wait()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)

    async def _explain_its_end(self) -> Kill:
        with trio.move_on_after(_GRACE_S):
            await self._process.wait()
        self.kill()
        code = await self._process.wait()
        how = f"with exit code {code}" if code >= 0 else f"by a signal ({signal.strsignal(-code)})"
        if (call := self._record.call()) is None:
            raise Failed(f"a worker process ended {how}, outside any bot's move")
        cause, detail = Cause.CRASHED, f"its process ended {how}"
        if self._was_stuck:
            cause, detail = Cause.LATE, "it could not be interrupted, so its process was killed"
        return Kill(call.entrant, call.turn, cause, detail, self._record.stack())


@asynccontextmanager
async def open_worker(show_output: ShowLines) -> AsyncIterator[WorkerProcess]:
    """It has a session of its own, so Ctrl-C reaches only us, and its children end with it."""
    with ExitStack() as stack:
        record = CallRecord(stack.enter_context(tempfile.TemporaryFile()).fileno())
        stack.callback(record.memory.close)
        theirs, _ours = pipe = os.pipe()
        for end in pipe:
            stack.callback(os.close, end)
        shared = record.descriptor, theirs
        process = await trio.lowlevel.open_process(
            [sys.executable, "-P", "-m", "tickhall.offline.worker", *map(str, shared)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=shared,
            env=_VARIABLES | os.environ,
            start_new_session=True,
        )
        worker = WorkerProcess(process, record)
        async with trio.open_nursery() as nursery:
            reading = trio.CancelScope(shield=True)
            nursery.start_soon(worker.watch)
            nursery.start_soon(_pass_on_output, process, show_output, reading)
            try:
                yield worker
                await worker.let_exit()
            finally:
                worker.kill()
                reading.relative_deadline = _LAST_OUTPUT_S
                with trio.CancelScope(shield=True):
                    await process.wait()
                    for stream in filter(None, (process.stdin, process.stdout)):
                        await stream.aclose()


async def _pass_on_output(process: trio.Process, show: ShowLines, scope: trio.CancelScope) -> None:
    assert process.stderr is not None
    with scope:
        async with process.stderr:
            unfinished = b""
            async for data in process.stderr:
                *lines, unfinished = (unfinished[:_LONGEST_LINE] + data).split(b"\n")
                show([line[:_LONGEST_LINE] for line in lines])
            show([unfinished[:_LONGEST_LINE]] if unfinished else [])
