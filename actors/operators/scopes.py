"""What a token may do. No I/O."""

import enum
from collections.abc import Iterable

from msgspec import Struct


class Scope(enum.StrEnum):
    GAMES_READ = "games:read"
    GAMES_CREATE = "games:create"
    GAMES_MANAGE = "games:manage"
    PLAYERS_MANAGE = "players:manage"
    COMPETITIONS_MANAGE = "competitions:manage"
    BANS_MANAGE = "bans:manage"
    TOKENS_MANAGE = "tokens:manage"
    AUDIT_READ = "audit:read"
    EVENTS_READ = "events:read"
    WEBHOOKS_MANAGE = "webhooks:manage"
    SERVER_READ = "server:read"
    SERVER_MANAGE = "server:manage"


PURPOSES = {
    Scope.GAMES_READ: "List and read private games",
    Scope.GAMES_CREATE: "Create games",
    Scope.GAMES_MANAGE: "Pause and end any game, add bots, and remove players",
    Scope.PLAYERS_MANAGE: "Make players with no limit, and delete them",
    Scope.COMPETITIONS_MANAGE: "Run tournaments, and see and change any bot",
    Scope.BANS_MANAGE: "List, add and lift bans",
    Scope.TOKENS_MANAGE: "List tokens, and make and revoke those no wider than this one",
    Scope.AUDIT_READ: "Read the audit log",
    Scope.EVENTS_READ: "Follow events with no limit on its address, and overload among them",
    Scope.WEBHOOKS_MANAGE: "List, add and remove webhooks",
    Scope.SERVER_READ: "See the overview, nodes and settings",
    Scope.SERVER_MANAGE: "Drain the server, and reload its settings",
}
_INCLUDED: dict[str, str] = {
    Scope.GAMES_MANAGE: Scope.GAMES_READ,
    Scope.SERVER_MANAGE: Scope.SERVER_READ,
}


def with_included(scopes: Iterable[str]) -> frozenset[str]:
    """Scopes are text here, since a newer release may have stored one that this does not know."""
    return frozenset(one for scope in scopes for one in (scope, _INCLUDED.get(scope, scope)))


class Operator(Struct, frozen=True):
    """Whoever holds the admin token, or one named token."""

    id: str
    name: str
    scopes: frozenset[str]
    expires_at: float | None = None


ADMIN = Operator("admin", "admin", frozenset(Scope))
