"""The connection to Redis or Valkey. All that we ask of it is a Lua script, so it is atomic."""

import logging
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import coredis
import trio
from coredis.exceptions import RedisError, ResponseError

from actors.storage.redis_address import RedisAddress
from actors.storage.redis_errors import describe, diagnose
from actors.storage.store import StoreError

_ANSWER_WITHIN_S = 2.0
_REST_S = 0.02

Argument = str | bytes | int | float

# It logs tracebacks of the errors that callers are given in one line.
logging.getLogger("coredis").propagate = False


@cache
def _source(name: str) -> str:
    """Each script gets `common.lua` after its first line, which says what it may do."""
    folder = files("actors.storage") / "lua"
    first, rest = (folder / f"{name}.lua").read_text().split("\n", 1)
    return f"{first}\n{(folder / 'common.lua').read_text()}\n{rest}"


class _Session:
    def __init__(self, client: coredis.Redis[bytes]) -> None:
        self.script = cache(lambda name: client.register_script(_source(name)))
        self.broken = trio.Event()


class RedisLink:
    def __init__(self, url: str, node_id: str) -> None:
        self._address, self.node_id = RedisAddress(url), node_id
        self._session: _Session | None = None
        self._no_session = ""  # Why not.
        self._has_worked = False

    async def run(self) -> None:
        """Replaces the client whenever it fails: its pool loses a place to each broken socket."""
        while True:
            try:
                async with self._address.client() as client:
                    self._session, self._no_session = _Session(client), ""
                    await self._session.broken.wait()
            except Exception as error:
                self._no_session = describe(error, [self._address.password])
            self._session = None
            await trio.sleep(_REST_S)

    async def call(self, name: str, arguments: Sequence[Argument] = ()) -> Any:
        """Runs `lua/NAME.lua`. After a `StoreError` it may or may not have run."""
        session, why = None, ""
        with trio.move_on_after(_ANSWER_WITHIN_S):
            while (session := self._session) is None or session.broken.is_set():  # noqa: ASYNC110
                await trio.sleep(_REST_S)
            try:
                answer: Any = await session.script(name)(args=[self.node_id, *arguments])
            except (RedisError, OSError, RuntimeError, trio.BrokenResourceError) as error:
                why = describe(error, [self._address.password, *arguments])
                if type(error) is ResponseError:  # The connection is sound.
                    session = None
            else:
                self._has_worked = True
                return answer
        if session is not None:
            session.broken.set()
        why = why or self._no_session or f"no answer in {_ANSWER_WITHIN_S:.0f} s"
        if not self._has_worked:  # Later, the time that it takes would come out of our lease.
            why = await diagnose(self._address) or why
        raise StoreError(f"Redis: {why}")
