"""Tells which player a request, a socket or a pass is from."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import TYPE_CHECKING

from actors.players.accounts import KEY_PREFIX, Accounts, BadCredential
from actors.players.passes import Passes
from actors.players.rows import Account
from actors.storage.formats import Identity
from actors.storage.store import StoreError
from protocols.api.access import bearer
from protocols.api.auditing import note_caller
from protocols.api.replies import Problem
from protocols.limits.ban_list import BanList
from protocols.transport.heads import Rejection

if TYPE_CHECKING:
    from protocols.players.tokens import OperatorTokens


def no_such_key() -> Problem:
    return Problem(401, "that is not the key of any player", "Authorization")


class _Banned(BadCredential):
    pass


class PlayerAccess:
    def __init__(
        self, accounts: Accounts, passes: Passes, tokens: "OperatorTokens | None", bans: BanList
    ) -> None:
        self._bans = bans
        self._accounts, self._passes, self._tokens = accounts, passes, tokens

    async def caller(self) -> Identity | None:
        """None if the present request has no player's key or token. A bad one is a `Problem`."""
        return _identity(account) if (account := await self._calling_account()) else None

    async def require_caller(self) -> Identity:
        return _identity(await self.require_account())

    async def require_account(self) -> Account:
        if (account := await self._calling_account()) is not None:
            return account
        if bearer() is None:
            wanted = "send the player's key as `Authorization: Bearer KEY`"
            raise Problem(401, wanted, "Authorization")
        raise no_such_key()

    async def holder_of(self, key: str) -> Account | None:
        """The player who has this key, if any. They count as the request's caller."""
        return await self._calling_account(key) if await self._accounts.with_key(key) else None

    async def of_socket(self, offered: str | None, query: Mapping[str, str]) -> Identity | None:
        """From its pass, or else its bearer token. Raises `Rejection`."""
        try:
            if "pass" in query:
                return await self.of_pass(query["pass"])
            return _identity(account) if (account := await self._of_bearer(offered)) else None
        except _Banned as why:
            raise Rejection(HTTPStatus.FORBIDDEN, why) from None
        except BadCredential as why:
            raise Rejection(HTTPStatus.UNAUTHORIZED, why) from None
        except StoreError as why:
            raise Rejection(HTTPStatus.SERVICE_UNAVAILABLE, why) from None

    async def of_pass(self, text: str) -> Identity:
        """Raises `BadCredential` or `StoreError`."""
        if (account := await self._accounts.find(await self._passes.read(text))) is None:
            raise BadCredential("the player of that pass has been deleted")
        return _identity(self._unless_banned(account))

    async def _calling_account(self, key: str | None = None) -> Account | None:
        try:
            if (account := await self._of_bearer(key or bearer())) is not None:
                note_caller("player", account.id)
            return account
        except _Banned as why:
            raise Problem(403, str(why), "Authorization") from None
        except BadCredential as why:
            raise Problem(401, str(why), "Authorization") from None

    async def _of_bearer(self, offered: str | None) -> Account | None:
        """None for a token that is for someone else, such as a proxy."""
        if offered and offered.startswith(KEY_PREFIX):
            if (account := await self._accounts.with_key(offered)) is None:
                raise BadCredential(no_such_key().detail)
            return self._unless_banned(account)
        if offered and self._tokens and self._tokens.is_token(offered):
            subject = self._tokens.issuer, *self._tokens.read(offered)
            return self._unless_banned(await self._accounts.of_subject(*subject))
        return None

    def _unless_banned(self, account: Account) -> Account:
        if ban := self._bans.of_player(account.id):
            raise _Banned(ban.notice)
        return account


def _identity(account: Account) -> Identity:
    return Identity(account.id, account.name)
