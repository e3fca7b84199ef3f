"""The routes under /api/v1/tokens. Any node answers them."""

from collections.abc import Iterable

from quart import Blueprint, Response

from actors.operators.scopes import ADMIN, PURPOSES, Scope
from actors.operators.tokens import ID_PATTERN, Token, Tokens
from protocols.api.access import needs, require_operator
from protocols.api.arguments import cursor, cursor_schema, number, number_schema
from protocols.api.auditing import note_detail
from protocols.api.contract import Contract
from protocols.api.replies import Problem, read_body, reply
from protocols.operators import models
from protocols.transport.addresses import Addresses
from worlds.contract.names import folded, one_line
from worlds.contract.settings import BadSetting, unknown_name

_PREFIX = "/api/v1/tokens"
_LIMIT, _CURSOR = number_schema(1, 500, 100), cursor_schema(ID_PATTERN)


def _refuse_wider(scopes: Iterable[str], field: str) -> None:
    operator = require_operator()
    if operator is not ADMIN and (wider := sorted(set(scopes) - operator.scopes)):
        raise Problem(403, f"that token is wider than yours, which lacks {wider[0]}", field)


def _note(token: Token) -> None:
    note_detail(f"{token.name} ({', '.join(token.scopes)})")


class TokenRoutes:
    def __init__(self, tokens: Tokens, addresses: Addresses) -> None:
        self._tokens, self._addresses = tokens, addresses

    def add_to(self, routes: Blueprint) -> None:
        routes.get(_PREFIX)(self.list_tokens)
        routes.post(_PREFIX)(self.create_token)
        routes.get(f"{_PREFIX}/me")(self.show_own_token)
        routes.get(f"{_PREFIX}/<token_id>")(self.show_token)
        routes.delete(f"{_PREFIX}/<token_id>")(self.revoke_token)

    @needs(Scope.TOKENS_MANAGE)
    @Contract(models.TokenList, query={"limit": _LIMIT, "cursor": _CURSOR})
    async def list_tokens(self) -> Response:
        """List the tokens that have not been revoked."""
        tokens, last = await self._tokens.page(cursor(_CURSOR) or "", number("limit", _LIMIT))
        return reply(models.TokenList([models.Token.of(one) for one in tokens], last))

    @needs(Scope.TOKENS_MANAGE)
    @Contract(models.TokenWithKey, models.NewToken, 201)
    async def create_token(self) -> Response:
        """Make a token, and get its key. It cannot be wider than the caller's, nor outlast it."""
        new, maker = await read_body(models.NewToken), require_operator()
        if folded(name := one_line(new.name, "name")) in ("", ADMIN.name):
            raise BadSetting("name", f"must have something to show, and not be {ADMIN.name}")
        for index, scope in enumerate(new.scopes):
            if scope not in PURPOSES:
                raise BadSetting(f"scopes[{index}]", unknown_name(scope, [*map(str, Scope)]))
        _refuse_wider(new.scopes, "scopes")
        expires_at = models.time_in(new.expires_in_s) or maker.expires_at
        if expires_at and maker.expires_at and expires_at > maker.expires_at:
            raise Problem(403, "that token would outlast yours", "expires_in_s")
        token, key = await self._tokens.create(name, new.scopes, expires_at, maker)
        _note(token)
        response = reply(models.TokenWithKey(models.Token.of(token), key), 201)
        response.location = self._addresses.location(f"{_PREFIX}/{token.id}")
        return response

    @Contract(models.OwnToken, credentials=["admin"])
    async def show_own_token(self) -> Response:
        """Show the caller's token and what it may do. Any token may ask."""
        own = require_operator()
        scopes = {str(one): purpose for one, purpose in PURPOSES.items() if one in own.scopes}
        return reply(models.OwnToken(own.id, own.name, scopes, models.expiry(own.expires_at)))

    @needs(Scope.TOKENS_MANAGE)
    @Contract(models.Token)
    async def show_token(self, token_id: str) -> Response:
        """Show a token."""
        return reply(models.Token.of(await self._find(token_id)))

    @needs(Scope.TOKENS_MANAGE)
    @Contract(models.Token)
    async def revoke_token(self, token_id: str) -> Response:
        """Revoke a token that is no wider than the caller's. Its key stops working at once."""
        _note(token := await self._find(token_id))
        _refuse_wider(token.scopes, "Authorization")
        await self._tokens.revoke(token)
        return reply(models.Token.of(token))

    async def _find(self, token_id: str) -> Token:
        if (token := await self._tokens.find(token_id)) is None:
            raise Problem(404, f"there is no token with the id {token_id[:12]!r}")
        return token
