"""Makes, finds, changes and deletes players, on any node. Every method may raise `StoreError`."""

import base64
import hashlib
import hmac
import secrets
import time
from collections.abc import Callable
from contextlib import nullcontext

import trio
from msgspec import Struct
from msgspec.structs import replace

from actors.players import rows
from actors.players.rows import Account
from actors.storage.formats import encode
from actors.storage.table import Span, Table

KEY_PREFIX = "thp_"  # It tells a player's key from other bearer tokens.
ID_PATTERN = "[0-9a-f]{12}"
_A_SLICE = 200  # Rows.


class BadCredential(Exception):
    """The message is for the client, and never holds the credential."""


class RationSpent(Exception):
    """An address has made as many players as it may in this hour."""


class Ration(Struct, frozen=True):
    address: str
    per_hour: int


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def _key_row(key: str) -> str:
    return f"credential/{_hashed(f'key {key}')}"


def _new_key() -> str:
    return KEY_PREFIX + secrets.token_urlsafe(24)


def successor_of(key: str, secret: str) -> str:
    """A new key that only the holder of both can work out, and so can be given again."""
    digest = hmac.digest(key.encode(), secret.encode(), "sha256")
    return KEY_PREFIX + base64.urlsafe_b64encode(digest[:24]).decode()


def _new_account(name: str, credential: str, *, has_key: bool) -> Account:
    player_id, now = secrets.token_hex(6), time.time()
    return Account(id=player_id, name=name, created_at=now, credential=credential, has_key=has_key)


def sign_ups_prefix(now: float) -> str:
    return f"{rows.SIGN_UPS}{int(now // 3600):08}/"


class Accounts:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._counting = trio.Lock()  # Or a class that arrives at once would retry and retry.

    async def find(self, player_id: str) -> Account | None:
        (data,) = await self._table.get([rows.account_name(player_id)])
        return rows.read_account(data) if data else None

    async def with_key(self, key: str) -> Account | None:
        return await self._with_credential(_key_row(key))

    async def _with_credential(self, credential: str) -> Account | None:
        (player_id,) = await self._table.get([credential])
        return await self.find(player_id.decode()) if player_id else None

    async def create(self, name: str, ration: Ration | None = None) -> tuple[Account, str]:
        """The account and its key, of which only a hash is kept. Raises `RationSpent`."""
        key = _new_key()
        async with self._counting if ration else nullcontext():
            while True:
                account = _new_account(name, _key_row(key), has_key=True)
                if await self._add(account, ration):
                    return account, key

    async def of_subject(self, issuer: str, subject: str, name: str) -> Account:
        """The player that an operator's token names. The first use makes it, with this name."""
        credential = f"credential/{_hashed(f'subject {len(issuer)} {issuer} {subject}')}"
        while (account := await self._with_credential(credential)) is None:
            await self._add(_new_account(name, credential, has_key=False), None)
        return account

    async def _add(self, account: Account, ration: Ration | None) -> bool:
        changes = {
            rows.account_name(account.id): encode(account),
            account.credential: account.id.encode(),
        }
        expected: dict[str, bytes | None] = dict.fromkeys(changes)
        if ration is not None:
            counter = sign_ups_prefix(time.time()) + _hashed(ration.address)
            (expected[counter],) = await self._table.get([counter])
            if (made := int(expected[counter] or 0)) >= ration.per_hour:
                raise RationSpent
            changes[counter] = b"%d" % (made + 1)
        return await self._table.commit(changes, expected=expected)

    async def rename(self, player_id: str, name: str) -> Account | None:
        return await self._change(player_id, lambda old: replace(old, name=name))

    async def replace_key(self, player_id: str, key: str | None = None) -> str | None:
        """With a random one, if none is given. The old key stops working."""
        credential = _key_row(key := key or _new_key())
        changed = await self._change(player_id, lambda old: replace(old, credential=credential))
        return key if changed else None

    async def _change(self, player_id: str, change: Callable[[Account], Account]) -> Account | None:
        name = rows.account_name(player_id)
        while data := (await self._table.get([name]))[0]:
            new = change(old := rows.read_account(data))
            changes = {old.credential: None, new.credential: new.id.encode(), name: encode(new)}
            if await self._table.commit(changes, expected={name: data}):
                return new
        return None

    async def delete(self, player_id: str) -> None:
        """The account goes last, so that a deletion which was cut short can be asked for again."""
        names = [rows.account_name(player_id), rows.career_name(player_id)]
        while (found := await self._table.get(names))[0]:
            history = await self._table.scan(Span.of(rows.history_prefix(player_id)), _A_SLICE)
            gone = [name for name, _ in history]
            if len(gone) < _A_SLICE:
                gone += [*names, rows.read_account(found[0]).credential]
                for kind, stats in rows.read_career(found[1]).stats.items():
                    gone += rows.board_rows(player_id, kind, stats)
            expected = dict(zip(names, found, strict=True))
            await self._table.commit(dict.fromkeys(gone), expected=expected)
