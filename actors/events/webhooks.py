"""Webhooks as they are stored. Any node adds and deletes them. The leader writes their progress.

hook/ID        a `Webhook`, which never changes
progress/ID    its `Progress`
newest         the id last added, so that two nodes cannot pass the limit together
"""

import base64
import secrets
from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec import Struct

from actors.storage.formats import encode
from actors.storage.table import Span, Table

TABLE = "webhooks"
MOST_WEBHOOKS = 50
SECRET_PREFIX = "whsec_"
_HOOK, _PROGRESS, _NEWEST = "hook/", "progress/", "newest"

S = TypeVar("S", bound=Struct)


class Webhook(Struct, frozen=True, kw_only=True):
    version: int = 1
    id: str
    url: str
    secret: str  # As it is, since signing needs it.
    types: tuple[str, ...]
    private: bool  # Whether it gets private games' events.
    guarded: bool  # Whether its address must pass the guard.
    created_at: float
    after: int  # The number of the newest event when it was made.

    def __repr__(self) -> str:
        return f"Webhook({self.id})"  # A traceback must not show the URL or the secret.


class Progress(Struct, kw_only=True):
    version: int = 1
    cursor: int  # Events up to this number are delivered, dropped or not wanted.
    waiting: int = 0
    delivered: int = 0
    dropped: int = 0
    failures: int = 0  # In a row.
    last_error: str | None = None
    failed_at: float | None = None
    retry_at: float | None = None
    disabled: bool = False


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def _read(data: bytes | None, kind: type[S]) -> S | None:
    return msgspec.msgpack.decode(data, type=kind) if data else None


class Webhooks:
    """Every method may raise `StoreError`."""

    def __init__(self, table: Table) -> None:
        self._table = table

    async def add(self, webhook: Webhook) -> bool:
        """False if there are too many."""
        changes = {_HOOK + webhook.id: encode(webhook), _NEWEST: webhook.id.encode()}
        while True:
            (newest,) = await self._table.get([_NEWEST])
            if len(await self.all()) >= MOST_WEBHOOKS:
                return False
            if await self._table.commit(changes, expected={_NEWEST: newest}):
                return True

    async def delete(self, webhook_id: str) -> None:
        await self._table.commit(dict.fromkeys([_HOOK + webhook_id, _PROGRESS + webhook_id]))

    async def all(self) -> list[tuple[Webhook, Progress]]:
        """Oldest first. One whose progress is damaged starts again, and repeats events."""
        rows = dict(await self._table.scan(Span.of(""), 4 * MOST_WEBHOOKS))
        hooks = (_read(data, Webhook) for name, data in rows.items() if name.startswith(_HOOK))
        return [
            (one, _read(rows.get(_PROGRESS + one.id), Progress) or Progress(cursor=one.after))
            for one in sorted(filter(None, hooks), key=lambda one: one.created_at)
        ]

    async def save(self, progress: Mapping[str, Progress]) -> None:
        """By id. It leaves out webhooks that have been deleted, or all if one goes meanwhile."""
        hooks = await self._table.get([_HOOK + one for one in progress])
        kept = {one: data for one, data in zip(progress, hooks, strict=True) if data}
        await self._table.commit(
            {_PROGRESS + one: encode(progress[one]) for one in kept},
            expected={_HOOK + one: data for one, data in kept.items()},
        )
