"""Bans, kept in a table as `ban/ID`. Every method may raise `StoreError`.

Each change also appends its ban's id to the table's log, so a node reads only what has changed.
"""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Final

import msgspec
from msgspec import Struct

from actors.storage.formats import encode
from actors.storage.table import LOG, Span, Table, log_name

TABLE: Final = "bans"
ID_PATTERN = "[0-9a-f]{16}"
LOG_KEPT_S = 3600  # A node that is further behind must read every ban again.
_ROWS = "ban/"
_A_SLICE = 200  # Rows.


class Ban(Struct, frozen=True, kw_only=True):
    version: int = 1
    id: str
    player: str | None = None
    network: str | None = None  # Such as 192.0.2.7/32. A ban has this or a player.
    reason: str = ""
    created_at: float
    created_by: str  # An operator's name.
    expires_at: float | None = None

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= time.time()

    @property
    def notice(self) -> str:
        """What the banned are told."""
        text = "you are banned" if self.player else "your address is banned"
        if self.expires_at is not None:
            text += f" until {datetime.fromtimestamp(self.expires_at, UTC):%Y-%m-%d %H:%M} UTC"
        return f"{text}: {self.reason}" if self.reason else text


read_ban = msgspec.msgpack.Decoder(Ban).decode


def new_ban_id() -> str:
    """Ids sort by time."""
    return f"{int(time.time() * 100):010x}{secrets.token_hex(3)}"


class Bans:
    def __init__(self, table: Table) -> None:
        self._table = table

    async def add(self, ban: Ban) -> None:
        await self._table.commit({_ROWS + ban.id: encode(ban)}, appended=[ban.id.encode()])

    async def lift(self, ban_ids: Sequence[str]) -> None:
        rows = dict.fromkeys(_ROWS + one for one in ban_ids)
        await self._table.commit(rows, appended=[one.encode() for one in ban_ids])

    async def find(self, ban_id: str) -> Ban | None:
        (data,) = await self._table.get([_ROWS + ban_id])
        return read_ban(data) if data else None

    async def page(self, before: str | None, limit: int = _A_SLICE) -> tuple[list[Ban], str | None]:
        """Newest first, expired ones too, and the id to go on before if there are more."""
        span = Span.of(_ROWS) if before is None else Span.of(_ROWS).before(_ROWS + before)
        rows = await self._table.scan(span, limit + 1, backwards=True)
        last = rows[limit - 1][0].removeprefix(_ROWS) if rows[limit:] else None
        return [read_ban(data) for _, data in rows[:limit] if data], last

    async def last_change(self) -> str:
        rows = await self._table.scan(Span.of(LOG), 1, backwards=True)
        return rows[0][0] if rows else LOG

    async def changes_after(self, change: str) -> tuple[dict[str, Ban | None], str]:
        """Some of the bans that have been added or lifted since, by id, and the last change."""
        if not (log := await self._table.scan(Span.of(LOG).after(change), _A_SLICE)):
            return {}, change
        ban_ids = [data.decode() for _, data in log]
        rows = zip(ban_ids, await self._table.get([_ROWS + one for one in ban_ids]), strict=True)
        return {ban_id: read_ban(data) if data else None for ban_id, data in rows}, log[-1][0]

    async def prune(self) -> None:
        before = None
        while True:
            bans, before = await self.page(before)
            if expired := [ban.id for ban in bans if ban.has_expired]:
                await self.lift(expired)
            if before is None:
                break
        old = Span.of(LOG).before(log_name(int((time.time() - LOG_KEPT_S) * 1_000_000)))
        while rows := await self._table.scan(old, _A_SLICE):
            await self._table.commit(dict.fromkeys(name for name, _ in rows))
