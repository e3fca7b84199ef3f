"""A table of rows on Redis. Its keys share a hash tag, so one script can check and change them."""

from collections.abc import Sequence
from typing import Any

from actors.storage.packing import pack, unpack, unpack_or_nothing
from actors.storage.redis.keys import table_keys
from actors.storage.redis.link import Argument, RedisLink
from actors.storage.table import Changes, Row, Span


class RedisTable:
    def __init__(self, name: str, link: RedisLink) -> None:
        self._name, self._link, self._keys = name, link, table_keys(name)

    async def _read(self, *arguments: Argument) -> Any:
        return await self._link.call("table/read", self._keys, arguments)

    def _unpacked(self, blob: bytes) -> bytes:
        return unpack(blob, f"a row of {self._name}")

    async def _blobs(self, names: Sequence[str]) -> list[bytes | None]:
        return list(await self._read("get", *names)) if names else []

    async def get(self, names: Sequence[str]) -> list[bytes | None]:
        return [blob and self._unpacked(blob) for blob in await self._blobs(names)]

    async def scan(self, span: Span, limit: int, *, backwards: bool = False) -> list[Row]:
        way = "backwards" if backwards else "forwards"
        names, blobs = await self._read(way, f"[{span.start}", f"({span.end}", limit)
        return list(zip(map(bytes.decode, names), map(unpack_or_nothing, blobs), strict=True))

    async def count(self, span: Span) -> int:
        return int(await self._read("count", f"[{span.start}", f"({span.end}"))

    async def commit(
        self, changes: Changes, *, expected: Changes | None = None, appended: Sequence[bytes] = ()
    ) -> bool:
        # The script compares blobs as they are stored, since packing may differ between nodes.
        names, wanted = list(expected or ()), list((expected or {}).values())
        blobs = await self._blobs(names) if any(one is not None for one in wanted) else wanted
        if [blob and self._unpacked(blob) for blob in blobs] != wanted:
            return False
        arguments: list[Argument] = [len(names), len(changes)]
        for name, blob in zip(names, blobs, strict=True):
            arguments += name, blob or b""
        for name, data in changes.items():
            arguments += name, b"" if data is None else pack(data)
        arguments += map(pack, appended)
        only_deletes = not appended and all(data is None for data in changes.values())
        script = "table/delete" if only_deletes else "table/commit"
        return bool(await self._link.call(script, self._keys, arguments))
