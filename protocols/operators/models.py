"""The JSON of the routes for tokens, the audit log and bans."""

import time
from datetime import datetime
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct

from actors.operators import audit, bans, tokens
from actors.operators.scopes import Scope
from protocols.api.models import moment

_Lifetime = Annotated[int, Meta(ge=1, le=100 * 365 * 86_400, description="If absent, for ever.")]
_Expiry = Annotated[datetime | None, Meta(description="Null: never.")]
_Next = Annotated[str | None, Meta(description="The `cursor` of the next page, if there is one.")]
Outcome = Literal["done", "refused", "failed", "unknown"]


def expiry(seconds: float | None) -> datetime | None:
    return None if seconds is None else moment(seconds)


def time_in(lifetime_s: int | None) -> float | None:
    return None if lifetime_s is None else time.time() + lifetime_s


class NewToken(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=100)]
    scopes: Annotated[
        list[Annotated[str, Meta(extra_json_schema={"enum": [*Scope]})]],
        Meta(min_length=1, max_length=100),
    ]
    expires_in_s: _Lifetime | None = None


class Token(Struct):
    id: str
    name: str
    scopes: list[str]
    created_at: datetime
    created_by: str
    expires_at: _Expiry
    expired: bool

    @classmethod
    def of(cls, one: tokens.Token) -> Self:
        made = moment(one.created_at), one.created_by
        return cls(one.id, one.name, one.scopes, *made, expiry(one.expires_at), one.has_expired)


class TokenWithKey(Struct):
    token: Token
    key: Annotated[str, Meta(description="A bearer token. It is shown only this once.")]


class TokenList(Struct):
    tokens: list[Token]
    next: _Next


class OwnToken(Struct):
    id: Annotated[str, Meta(description="`admin` for the admin token.")]
    name: str
    scopes: Annotated[dict[str, str], Meta(description="Each with what it is for.")]
    expires_at: _Expiry


class AuditCaller(Struct):
    kind: Annotated[str, Meta(description="admin, token, player, bot, anonymous or server.")]
    id: str
    name: str


class AuditEntry(Struct):
    id: str
    at: datetime
    by: AuditCaller
    address: str
    action: Annotated[str, Meta(description="The `operationId` of its route.")]
    method: str
    path: Annotated[str, Meta(description="That of what it made, if it made something.")]
    detail: str
    status: int | None
    outcome: Annotated[Outcome, Meta(description="Unknown while it runs, or if it was cut off.")]

    @classmethod
    def of(cls, one: audit.Entry) -> Self:
        outcome: Outcome = "unknown"
        if one.has_failed:
            outcome = "failed"
        elif one.status is not None:
            outcome = "done" if one.status < 400 else "refused" if one.status < 500 else "failed"
        who = AuditCaller(one.by.kind, one.by.id, one.by.name), one.address
        what = one.action, one.method, one.path, one.detail
        return cls(one.id, moment(one.at), *who, *what, one.status, outcome)


class AuditPage(Struct):
    entries: list[AuditEntry]
    next: _Next


class NewBan(Struct, forbid_unknown_fields=True):
    player: Annotated[str, Meta(max_length=100, description="A player's id.")] | None = None
    address: Annotated[str, Meta(max_length=100, description="Or a network.")] | None = None
    reason: Annotated[str, Meta(max_length=200, description="The banned are told it.")] = ""
    expires_in_s: _Lifetime | None = None


class Ban(Struct):
    id: str
    player: str | None
    address: Annotated[str | None, Meta(description="An address, or a network with its length.")]
    reason: str
    created_at: datetime
    created_by: str
    expires_at: _Expiry

    @classmethod
    def of(cls, one: bans.Ban) -> Self:
        address = one.network and one.network.removesuffix("/128" if ":" in one.network else "/32")
        made = moment(one.created_at), one.created_by
        return cls(one.id, one.player, address, one.reason, *made, expiry(one.expires_at))


class BanPage(Struct):
    bans: list[Ban]
    next: _Next


class SeatedClient(Struct):
    seat: str
    name: str
    address: Annotated[str | None, Meta(description="Null until it has been heard from.")]
    player: Annotated[str | None, Meta(description="The id of a known player.")]


class SeatedClients(Struct):
    clients: list[SeatedClient]
