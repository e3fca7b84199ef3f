"""The connection to Redis or Valkey. All that we ask of it is a Lua script, so it is atomic."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

import coredis
import trio
from coredis.exceptions import RedisError, ResponseError
from coredis.retry import NoRetryPolicy

from actors.storage.store import StoreError

_ANSWER_WITHIN_S = 2.0
_REST_S = 0.02
_CONNECTIONS = 64

Argument = str | bytes | int | float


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
        self._url, self.node_id = url, node_id
        self._session: _Session | None = None

    async def run(self) -> None:
        """Replaces the client whenever it fails: its pool loses a place to each broken socket."""
        while True:
            with suppress(Exception):  # Callers have been told, and will be again.
                async with coredis.Redis.from_url(
                    self._url,
                    decode_components=True,
                    max_connections=_CONNECTIONS,
                    retry_policy=NoRetryPolicy(),
                ) as client:
                    self._session = _Session(client)
                    await self._session.broken.wait()
            self._session = None
            await trio.sleep(_REST_S)

    async def call(self, name: str, arguments: Sequence[Argument] = ()) -> Any:
        """Runs `lua/NAME.lua`. After a `StoreError` it may or may not have run."""
        session, why = None, f"no answer in {_ANSWER_WITHIN_S:.0f} s"
        with trio.move_on_after(_ANSWER_WITHIN_S):
            while (session := self._session) is None or session.broken.is_set():  # noqa: ASYNC110
                await trio.sleep(_REST_S)
            try:
                return await session.script(name)(args=[self.node_id, *arguments])
            except (RedisError, OSError, RuntimeError, trio.BrokenResourceError) as error:
                why = str(error).partition(" script: ")[0] or type(error).__name__
                if type(error) is ResponseError:  # The connection is sound.
                    session = None
        if session is not None:
            session.broken.set()
        raise StoreError(f"Redis: {why}")
