"""Runs a server as several workers. It holds their ports, and replaces one that dies or hangs.

Each worker has a listening socket of its own on the one TCP port, and the kernel deals connections
out among them. While a worker is being replaced, its share waits in that socket.
"""

import itertools
import secrets
import sys
import tempfile
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

import msgspec
import structlog
import trio

from actors.storage.sqlite_file import FILE_NAME, connect, lock_folder
from actors.storage.sqlite_lock import writing_process
from tickhall.config.changes import HELD_BY_THE_SUPERVISOR, with_some
from tickhall.config.fields import Loaded, as_tables
from tickhall.config.plugins import look_for_plugins_again
from tickhall.config.settings import SettingsSource
from tickhall.server.ports import Ports, for_workers, open_ports
from tickhall.server.reloading import check_settings
from tickhall.server.resources import WorkerSlot
from tickhall.server.supervisor_link import RETIRE, LogLine, Orders, SettingsRead
from tickhall.server.worker_process import HUNG_AFTER_S, WorkerProcess
from tickhall.system.errors import CommandError

log = structlog.get_logger()

_HUNG_IN_A_WRITE_AFTER_S = 2.5  # No other worker can save meanwhile.
_LOOK_EVERY_S = 0.25
_LONGEST_REST_S = 10.0


class Supervisor:
    def __init__(
        self,
        nursery: trio.Nursery,
        source: SettingsSource,
        loaded: Loaded,
        admin_token: str,
        errors: deque[LogLine],
        ports: Sequence[Ports],
        lock: Sequence[int],
        scratch: Path,
    ) -> None:
        """`ports` has an entry for each worker. `lock` is the data folder's, if there is one."""
        self._nursery, self._admin_token, self._errors = nursery, admin_token, errors
        self._source, self._loaded = source, loaded
        self._for_successors = loaded  # In a rolling restart. They count once one has started.
        self.ports, self._lock, self._scratch = ports, lock, scratch
        self._family, self._numbers = secrets.token_hex(6), itertools.count(1)
        self._in_slot: dict[int, WorkerProcess] = {}
        self._all: list[WorkerProcess] = []
        self._deaths = 0

    async def start(self) -> None:
        """Raises `CommandError` unless every worker starts."""
        for slot in range(len(self.ports)):
            self._in_slot[slot] = await self._start_worker(slot, self._loaded)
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

    async def restart_workers(self) -> None:
        """Replaces the workers one at a time, each only once its successor is serving."""
        try:
            look_for_plugins_again()
            old, new = self._loaded, await self._read_checked()
            self._for_successors = with_some(
                old, new, lambda one: one not in HELD_BY_THE_SUPERVISOR
            )
            if held := [
                name
                for name in HELD_BY_THE_SUPERVISOR
                if getattr(old.settings, name) != getattr(new.settings, name)
            ]:
                log.warning("some settings need a restart", settings=held)
            log.info("rolling restart begun", workers=len(self._in_slot))
            for slot in self._in_slot:
                await self._replace(slot)
            log.info("rolling restart done")
        except CommandError as error:
            log.error("rolling restart given up; the old workers go on", cause=str(error))

    async def _read_checked(self) -> Loaded:
        new = await trio.to_thread.run_sync(self._source.read_again, abandon_on_cancel=True)
        await trio.to_thread.run_sync(check_settings, new.settings, abandon_on_cancel=True)
        return new

    async def _read_for_a_reload(self) -> SettingsRead:
        """A worker that starts later gets the same changes as those that reload."""
        try:
            new = await self._read_checked()
        except CommandError as error:
            return SettingsRead(error=str(error))
        self._loaded = with_some(self._loaded, new)
        self._for_successors = with_some(self._for_successors, new)
        for one in self._all:
            one.has_old_settings = not one.ready
        return SettingsRead(as_tables(new.settings), dict(new.sources))

    async def _replace(self, slot: int) -> None:
        if any(one.draining for one in self._all):
            raise CommandError("the server is draining")
        successor = await self._start_worker(slot, self._for_successors)
        await successor.settled.wait()
        if not successor.ready:
            raise CommandError(successor.cause)
        self._loaded = self._for_successors
        former, self._in_slot[slot] = self._in_slot[slot], successor
        await former.say(RETIRE)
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
                self._in_slot[slot] = await self._start_worker(slot, self._loaded)

    async def _watch_the_writer(self) -> None:
        """It counts its looks and not the time, so that a pause of the whole machine kills none."""
        path = self._loaded.settings.data_folder / FILE_NAME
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

    async def _start_worker(self, slot: int, loaded: Loaded) -> WorkerProcess:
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
        stream = trio.SocketStream(ours)
        started = WorkerProcess(number, process, stream, self._errors, self._read_for_a_reload)
        self._all = [*(one for one in self._all if not one.gone.is_set()), started]
        self._nursery.start_soon(started.follow)
        log.info("worker started", worker=number, pid=process.pid)
        token = loaded.settings.admin_token or self._admin_token
        orders = Orders(as_tables(loaded.settings), token, place, dict(loaded.sources))
        await started.say(msgspec.json.encode(orders))
        return started


@asynccontextmanager
async def open_supervisor(
    source: SettingsSource, loaded: Loaded, admin_token: str, errors: deque[LogLine]
) -> AsyncIterator[Supervisor]:
    """Every worker is serving while the block runs, and has saved its games after it.

    The workers show the `errors`, which are those that this process logs.
    """
    settings = loaded.settings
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
            supervisor = Supervisor(
                nursery, source, loaded, admin_token, errors, ports, lock, scratch
            )
            await supervisor.start()
            yield supervisor
            await supervisor.stop()
