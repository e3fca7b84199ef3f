"""What a service runs only once: its well-known games, the demo and competitions.

One node at a time is the leader. A term begins by taking the house's games from the store, and ends
by putting them back.
"""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import structlog
import trio

from actors.cluster.membership import Membership
from actors.runtime.lobby import Lobby
from actors.runtime.recovery import Recovery
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError

log = structlog.get_logger()

Job = Callable[[trio.TaskStatus[None]], Awaitable[None]]
_REST_AFTER_A_FAULT_S = 2.0


class Leader:
    def __init__(self, lobby: Lobby, membership: Membership, recovery: Recovery) -> None:
        self._lobby, self._membership, self._recovery = lobby, membership, recovery
        self._resigning = False
        self.serving = False  # In a term, with every job started.

    def resign(self) -> None:
        if not self._resigning:
            self._resigning = True
            self._membership.hurry()

    async def run(
        self,
        jobs: Sequence[Job],
        task_status: trio.TaskStatus[None],
    ) -> None:
        """Has started once it is serving, or is known not to be."""
        membership, started = self._membership, trio.Event()
        async with trio.open_nursery() as nursery:
            term = partial(self._serve_a_term, jobs, started)
            nursery.start_soon(self._serve_terms, term, started)
            if membership.is_leader and membership.sound:
                await started.wait()
            task_status.started()

    async def _serve_terms(self, term: Callable[[], Awaitable[None]], started: trio.Event) -> None:
        membership = self._membership
        while not self._resigning:
            if membership.is_leader and membership.sound:
                try:
                    await term()
                except* StoreError as errors:
                    log.error("cannot take up the house's games", cause=str(errors.exceptions[0]))
                started.set()
                games = self._lobby.games.values()
                await self._lobby.put_down([game for game in games if game.label])
            if not self._resigning:
                await membership.next_beat()
        membership.wants_to_lead = False
        membership.announce()

    async def _serve_a_term(self, jobs: Sequence[Job], started: trio.Event) -> None:
        membership, life = self._membership, self._membership.life
        async with self._recovery.taking_house_games:
            await self._recovery.recover(await self._lobby.archive.store.adopt_house_games())
        async with trio.open_nursery() as nursery:
            for job in jobs:
                await nursery.start(self._keep_running, job)
            self.serving = True
            started.set()
            try:
                await membership.until(
                    lambda: self._resigning or not membership.is_leader or membership.life != life
                )
            finally:
                self.serving = False
            nursery.cancel_scope.cancel()

    async def _keep_running(self, job: Job, task_status: trio.TaskStatus[None]) -> None:
        """A job that raises is run again, and holds up no other."""
        status = _Once(task_status)
        while True:
            with Boundary(self._lobby.metrics, "duty"):  # The label was released so.
                await job(status)
                return
            status.started()
            await trio.sleep(_REST_AFTER_A_FAULT_S)


class _Once:
    def __init__(self, task_status: trio.TaskStatus[None]) -> None:
        self._task_status: trio.TaskStatus[None] | None = task_status

    def started(self, value: None = None) -> None:
        if (task_status := self._task_status) is not None:
            self._task_status = None
            task_status.started()
