"""Named tokens, kept in a table as `token/ID`. Every method may raise `StoreError`.

A key holds its token's id, and only its hash is stored. Each use reads the row, so a revoked token
stops working on every node at once.
"""

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Iterable
from typing import Final

import msgspec
from msgspec import Struct

from actors.operators.scopes import Operator, with_included
from actors.storage.formats import encode
from actors.storage.table import Span, Table

TABLE: Final = "tokens"
KEY_PREFIX = "tht_"  # It tells a token's key from other bearer tokens.
ID_PATTERN = "[0-9a-f]{12}"
_KEY = re.compile(rf"{KEY_PREFIX}({ID_PATTERN})_[\w-]{{43}}", re.ASCII)
_ROWS = "token/"


class Token(Struct, frozen=True, kw_only=True):
    version: int = 1
    id: str
    name: str
    scopes: list[str]
    key_hash: str
    created_at: float
    created_by: str  # An operator's name.
    expires_at: float | None = None

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= time.time()

    @property
    def operator(self) -> Operator:
        return Operator(self.id, self.name, with_included(self.scopes), self.expires_at)


read_token = msgspec.msgpack.Decoder(Token).decode


def _hashed(key: str) -> str:
    return hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()


class Tokens:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._worked: set[str] = set()  # Hashes of keys: one for each token that has been used.

    async def create(
        self, name: str, scopes: Iterable[str], expires_at: float | None, by: Operator
    ) -> tuple[Token, str]:
        """The token and its key."""
        while True:
            token_id = secrets.token_hex(6)
            key = f"{KEY_PREFIX}{token_id}_{secrets.token_urlsafe(32)}"
            token = Token(
                id=token_id,
                name=name,
                scopes=sorted(set(scopes)),
                key_hash=_hashed(key),
                created_at=time.time(),
                created_by=by.name,
                expires_at=expires_at,
            )
            row = _ROWS + token_id
            if await self._table.commit({row: encode(token)}, expected={row: None}):
                return token, key

    async def find(self, token_id: str) -> Token | None:
        if not re.fullmatch(ID_PATTERN, token_id):
            return None
        (data,) = await self._table.get([_ROWS + token_id])
        return read_token(data) if data else None

    async def with_key(self, key: str) -> Token | None:
        """It may have expired."""
        hashed, parts = _hashed(key), _KEY.fullmatch(key)
        token = await self.find(parts[1]) if parts else None
        if token is not None and not hmac.compare_digest(token.key_hash, hashed):
            token = None
        (self._worked.add if token and not token.has_expired else self._worked.discard)(hashed)
        return token

    def worked_last_time(self, key: str) -> bool:
        """It grants nothing, but tells a likely key from a guess with no read of the store."""
        return _hashed(key) in self._worked

    async def page(self, after: str, limit: int) -> tuple[list[Token], str | None]:
        """In the order of their ids, and the id to go on after if there are more."""
        rows = await self._table.scan(Span.of(_ROWS).after(_ROWS + after), limit + 1)
        last = rows[limit - 1][0].removeprefix(_ROWS) if rows[limit:] else None
        return [read_token(data) for _, data in rows[:limit] if data], last

    async def revoke(self, token: Token) -> None:
        await self._table.commit({_ROWS + token.id: None})
