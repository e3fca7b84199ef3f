"""The connection to Redis or Valkey. All that we ask of it is a Lua script, so it is atomic."""

import hashlib
import logging
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import coredis
import trio
from coredis.exceptions import NoScriptError, RedisClusterError, RedisError, ResponseError

from actors.storage.redis.address import RedisAddress
from actors.storage.redis.discovery import Cluster, Discovery, Primary
from actors.storage.redis.errors import describe, diagnose
from actors.storage.store import StoreError

_ANSWER_WITHIN_S = 2.0
_REST_S = 0.02
_DISCOVERY_REST_S = 0.25
_ASK_SENTINELS_EVERY_S = 1.0
_KEEP_A_CLUSTER_CLIENT_S = 5.0  # A new one lists all the slots, which holds up the loop.
_DECLARING = ("shard", "registry", "table")  # The folders whose scripts declare their keys.

Argument = str | bytes | int | float
Client = coredis.Redis[bytes] | coredis.RedisCluster[bytes]

# It logs tracebacks of the errors that callers are given in one line.
logging.getLogger("coredis").propagate = False


@cache
def _script(name: str) -> tuple[str, str]:
    """Its hash and source. What it shares goes after its first line, which says what it may do."""
    lua, (folder, _, _) = files("actors.storage.redis") / "lua", name.rpartition("/")
    first, rest = (lua / f"{name}.lua").read_text("utf-8").split("\n", 1)
    shared = ["declared"] * (folder in _DECLARING) + [f"{folder}/common"] * bool(folder)
    source = "\n".join([first, *((lua / f"{one}.lua").read_text("utf-8") for one in shared), rest])
    return hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest(), source


class _Session:
    def __init__(self, client: Client, target: Primary | Cluster) -> None:
        self.client, self.target = client, target
        self.opened_at = trio.current_time()
        self.failed = trio.Event()
        self.scope = trio.CancelScope()

    async def run(self, name: str, keys: Sequence[str], arguments: Sequence[Argument]) -> Any:
        digest, source = _script(name)
        try:
            return await self.client.evalsha(digest, keys, arguments)
        except NoScriptError:  # coredis would load it on every primary, and one may be down.
            return await self.client.eval(source, keys, arguments)

    def is_fit_for(self, target: Primary | Cluster) -> bool:
        """A client that has failed is replaced: its pool loses a place to each broken socket."""
        if self.scope.cancel_called:
            return False
        if isinstance(target, Cluster) and isinstance(self.target, Cluster):
            is_new = trio.current_time() < self.opened_at + _KEEP_A_CLUSTER_CLIENT_S
            return is_new and target.slots == self.target.slots
        return target == self.target and not self.failed.is_set()


class RedisLink:
    def __init__(self, url: str, node_id: str) -> None:
        self._address, self.node_id = RedisAddress(url), node_id
        self._discovery = Discovery(self._address)
        self._session: _Session | None = None
        self._no_session = ""  # Why not.
        self._has_worked = False

    @property
    def is_cluster(self) -> bool:
        """Known once a call has been answered."""
        return self._session is not None and isinstance(self._session.target, Cluster)

    def primary_of(self, slot: int) -> str:
        """As far as we know. Empty if one primary has all the slots."""
        if self._session is None or not isinstance(self._session.client, coredis.RedisCluster):
            return ""
        try:
            return self._session.client.connection_pool.cluster_layout.node_for_slot(slot).name
        except RedisClusterError:
            return "none"

    async def run(self) -> None:
        """Follows failovers. Calls to one primary of a cluster go on while another is replaced."""
        async with trio.open_nursery() as nursery:
            while True:
                try:
                    await self._renew(nursery)
                except Exception as error:
                    self._no_session = describe(error, self._address.passwords)
                    await trio.sleep(_DISCOVERY_REST_S)
                else:
                    await self._wait_for_a_change()

    async def _renew(self, nursery: trio.Nursery) -> None:
        old = self._session
        if old is not None and isinstance(old.target, Primary) and not old.target.is_watched:
            target: Primary | Cluster = old.target
        else:
            target = await self._discovery.find()
        if old is not None and old.is_fit_for(target):
            old.failed = trio.Event()
            return
        with trio.fail_after(_ANSWER_WITHIN_S):
            self._session = await nursery.start(self._keep_open, target)
        if old is not None:
            old.scope.relative_deadline = _ANSWER_WITHIN_S

    async def _wait_for_a_change(self) -> None:
        assert self._session is not None
        target = self._session.target
        with trio.CancelScope() as scope:
            if isinstance(target, Primary) and target.is_watched:
                # An old primary that is still up takes writes until the Sentinels tell it.
                scope.relative_deadline = _ASK_SENTINELS_EVERY_S
            await trio.sleep(_DISCOVERY_REST_S if isinstance(target, Cluster) else _REST_S)
            await self._session.failed.wait()

    async def _keep_open(
        self, target: Primary | Cluster, task_status: trio.TaskStatus[_Session]
    ) -> None:
        connect = self._address.cluster_client if type(target) is Cluster else self._address.client
        session, is_open = _Session(connect(target.endpoint), target), False
        try:
            with session.scope:
                async with session.client:
                    task_status.started(session)
                    is_open = True
                    await trio.sleep_forever()
        except Exception:
            if not is_open:
                raise
            session.scope.cancel()
            session.failed.set()

    async def call(
        self, name: str, keys: Sequence[str] = (), arguments: Sequence[Argument] = ()
    ) -> Any:
        """Runs `lua/NAME.lua`. After a `StoreError` it may or may not have run."""
        session, why = None, f"no answer in {_ANSWER_WITHIN_S:.0f} s"
        with trio.move_on_after(_ANSWER_WITHIN_S):
            while (session := self._session) is None and not self._no_session:  # noqa: ASYNC110
                await trio.sleep(_REST_S / 10)
            try:
                if session is None:
                    raise StoreError(self._no_session)
                answer = await session.run(name, keys, [self.node_id, *arguments])
            except (
                StoreError,
                RedisError,
                OSError,
                RuntimeError,
                trio.BrokenResourceError,
            ) as error:
                why = describe(error, [*self._address.passwords, *arguments])
                if type(error) is ResponseError:  # The connection is sound.
                    session = None
            else:
                self._has_worked = True
                return answer
        if session is not None:
            session.failed.set()
        if not self._has_worked:  # Later, the time that it takes would come out of our lease.
            why = await diagnose(self._address) or why
        raise StoreError(f"Redis: {why}")
