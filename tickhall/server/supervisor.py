"""Runs a server as several workers. It holds their ports, and replaces one that dies or hangs.

Each worker has a listening socket of its own on the one TCP port, and the kernel deals connections
out among them. While a worker is being replaced, its share waits in that socket.
"""

import itertools
import secrets
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

import msgspec
import structlog
import trio

from actors.storage.sqlite_file import FILE_NAME, connect, lock_folder
from actors.storage.sqlite_lock import writing_process
from tickhall.config.fields import ServerSettings, as_tables
from tickhall.config.plugins import look_for_plugins_again
from tickhall.server import worker
from tickhall.server.ports import Ports, for_workers, open_ports
from tickhall.server.resources import WorkerSlot
from tickhall.system.errors import CommandError
from tickhall.system.process import read_lines

log = structlog.get_logger()

HUNG_AFTER_S = 30.0
_HUNG_IN_A_WRITE_AFTER_S = 2.5  # No other worker can save meanwhile.
_LOOK_EVERY_S = 0.25
_START_WITHIN_S = 300.0
_STOP_WITHIN_S = 15.0
_LONGEST_REST_S = 10.0
# What a rolling restart cannot change.
_FIXED = ("host", "port", "udp_port", "cs50_port", "data_dir", "store", "workers")


class _Worker:
    def __init__(self, number: int, process: trio.Process, line: trio.SocketStream) -> None:
        self.number, self.process, self._line = number, process, line
        self.settled, self.gone = trio.Event(), trio.Event()  # Settled: it is ready, or gone.
        self.ready = self.draining = False
        self.failure = ""
        self.silent_writing_s = 0.0  # How long it has held the store's write lock and said nothing.

    async def say(self, message: bytes) -> None:
        with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
            await self._line.send_all(message + b"\n")

    def stop(self) -> None:
        with suppress(OSError):
            self._line.socket.shutdown(socket.SHUT_WR)

    async def follow(self) -> None:
        """Until the process has ended. Cancelling kills it."""
        try:
            await self._listen()
            with trio.move_on_after(_STOP_WITHIN_S):
                await self.process.wait()
        finally:
            self.process.kill()
            with trio.CancelScope(shield=True):
                await self.process.wait()
            self._line.socket.close()
            self.settled.set()
            self.gone.set()

    async def _listen(self) -> None:
        with trio.move_on_after(_START_WITHIN_S) as patience, suppress(trio.BrokenResourceError):
            async for line in read_lines(self._line):
                patience.relative_deadline, self.silent_writing_s = HUNG_AFTER_S, 0.0
                if line.startswith(worker.FAILED):
                    self.failure = line.removeprefix(worker.FAILED).decode()
                self.draining = self.draining or line == worker.DRAINING
                if line == worker.READY:
                    self.ready = True
                    self.settled.set()
        if patience.cancelled_caught:
            self.failure = "it had stopped answering"
            self.process.kill()

    @property
    def cause(self) -> str:
        status = self.process.returncode or 0
        return self.failure or (f"signal {-status}" if status < 0 else f"exit status {status}")


class Supervisor:
    def __init__(
        self,
        nursery: trio.Nursery,
        settings: ServerSettings,
        admin_token: str,
        ports: Sequence[Ports],
        lock: Sequence[int],
        scratch: Path,
    ) -> None:
        """`ports` has an entry for each worker. `lock` is the data folder's, if there is one."""
        self._nursery, self._settings, self._admin_token = nursery, settings, admin_token
        self.ports, self._lock, self._scratch = ports, lock, scratch
        self._family, self._numbers = secrets.token_hex(6), itertools.count(1)
        self._in_slot: dict[int, _Worker] = {}
        self._all: list[_Worker] = []
        self._deaths = 0

    async def start(self) -> None:
        """Raises `CommandError` unless every worker starts."""
        for slot in range(len(self.ports)):
            self._in_slot[slot] = await self._start_worker(slot, self._settings)
        for one in self._in_slot.values():
            await one.settled.wait()
            if not one.ready:
                raise CommandError(one.failure or f"a worker did not start: {one.cause}")

    async def keep_running(self) -> None:
        """Returns when the server has drained."""
        async with trio.open_nursery() as nursery:
            for slot in self._in_slot:
                nursery.start_soon(self._keep_running, slot, nursery.cancel_scope)
            if self._lock:
                nursery.start_soon(self._watch_the_writer)

    async def stop(self) -> None:
        """Raises `CommandError` if a worker could not save its games."""
        running = [one for one in self._all if not one.gone.is_set()]
        for one in running:
            one.stop()
        for one in running:
            await one.gone.wait()
        for one in {*running, *self._in_slot.values()}:
            if one.ready and (one in running or one.draining) and one.process.returncode:
                raise CommandError(one.failure or f"a worker did not stop cleanly: {one.cause}")

    async def restart_workers(self, read_settings: Callable[[], ServerSettings]) -> None:
        """Replaces the workers one at a time, each only once its successor is serving."""
        try:
            fixed = {name: getattr(self._settings, name) for name in _FIXED}
            look_for_plugins_again()
            settings = msgspec.structs.replace(read_settings(), **fixed)
            log.info("rolling restart begun", workers=len(self._in_slot))
            for slot in self._in_slot:
                await self._replace(slot, settings)
            log.info("rolling restart done")
        except CommandError as error:
            log.error("rolling restart given up; the old workers go on", cause=str(error))

    async def _replace(self, slot: int, settings: ServerSettings) -> None:
        if any(one.draining for one in self._all):
            raise CommandError("the server is draining")
        successor = await self._start_worker(slot, settings)
        await successor.settled.wait()
        if not successor.ready:
            raise CommandError(successor.cause)
        self._settings = settings
        former, self._in_slot[slot] = self._in_slot[slot], successor
        await former.say(worker.RETIRE)
        await former.gone.wait()

    async def _keep_running(self, slot: int, all_slots: trio.CancelScope) -> None:
        rest_s = 0.0
        while True:
            await (one := self._in_slot[slot]).gone.wait()
            if self._in_slot[slot] is not one:
                continue
            if one.draining and one.process.returncode in (0, 1):
                all_slots.cancel()  # Workers end a drain together.
                return
            self._deaths += 1
            log.error("a worker has died", worker=one.number, cause=one.cause)
            rest_s = 0 if one.ready else min(2 * rest_s + 0.5, _LONGEST_REST_S)
            await trio.sleep(rest_s)
            if self._in_slot[slot] is one:
                self._in_slot[slot] = await self._start_worker(slot, self._settings)

    async def _watch_the_writer(self) -> None:
        """It counts its looks and not the time, so that a pause of the whole machine kills none."""
        path = self._settings.data_folder / FILE_NAME
        while True:
            await trio.sleep(_LOOK_EVERY_S)
            pid = await trio.to_thread.run_sync(writing_process, path, abandon_on_cancel=True)
            running = [one for one in self._all if not one.gone.is_set()]
            for one in running:
                blocks_others = one.process.pid == pid and len(running) > 1
                one.silent_writing_s = one.silent_writing_s + _LOOK_EVERY_S if blocks_others else 0
                # One that is starting says nothing, and may have many games to adopt.
                if one.silent_writing_s > (_HUNG_IN_A_WRITE_AFTER_S if one.ready else HUNG_AFTER_S):
                    one.failure = "it had stopped answering in the middle of a write"
                    one.process.kill()

    async def _start_worker(self, slot: int, settings: ServerSettings) -> _Worker:
        number, ports = next(self._numbers), self.ports[slot]
        place = WorkerSlot(
            number=number,
            family=self._family,
            descriptors=(ports.tcp.fileno(), ports.udp.fileno(), ports.cs50.fileno()),
            handoff=str(self._scratch / str(number)),
            deaths=self._deaths,
        )
        ours, theirs = trio.socket.socketpair()
        with theirs:
            process = await trio.lowlevel.open_process(
                [sys.executable, "-P", "-m", "tickhall.worker", str(theirs.fileno())],
                pass_fds=(theirs.fileno(), *place.descriptors, *self._lock),
            )
        started = _Worker(number, process, trio.SocketStream(ours))
        self._all = [*(one for one in self._all if not one.gone.is_set()), started]
        self._nursery.start_soon(started.follow)
        log.info("worker started", worker=number, pid=process.pid)
        token = settings.admin_token or self._admin_token
        await started.say(msgspec.json.encode(worker.Orders(as_tables(settings), token, place)))
        return started


@asynccontextmanager
async def open_supervisor(settings: ServerSettings, admin_token: str) -> AsyncIterator[Supervisor]:
    """Every worker is serving while the block runs, and has saved its games after it."""
    with ExitStack() as stack:
        whole = stack.enter_context(open_ports(settings))
        ports = stack.enter_context(for_workers(whole, settings.workers or 1))
        lock = []
        if not settings.store:
            lock = [stack.enter_context(lock_folder(settings.data_folder))]
            connect(settings.data_folder / FILE_NAME, create=True).close()  # Or they would race to.
        folder = tempfile.TemporaryDirectory(prefix="tickhall-", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(folder))
        async with trio.open_nursery() as nursery:
            supervisor = Supervisor(nursery, settings, admin_token, ports, lock, scratch)
            await supervisor.start()
            yield supervisor
            await supervisor.stop()
