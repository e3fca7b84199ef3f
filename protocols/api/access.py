"""Who may do what. Reading is open unless a route names a scope, and changing anything is not.

A route that changes something and has none of these marks takes the admin token alone.
"""

import hmac
from collections.abc import Awaitable, Callable
from typing import TypeVar

from quart import current_app, g, request

from actors.operators.scopes import ADMIN, Operator, Scope
from actors.operators.tokens import KEY_PREFIX, Tokens
from actors.storage.store import StoreError
from protocols.api.replies import Problem

ADMIN_TOKEN, TOKENS = "ADMIN_TOKEN", "TOKENS"  # Their keys in the application's config.
View = TypeVar("View", bound=Callable[..., object])


def needs(scope: Scope) -> Callable[[View], View]:
    """Marks a route that only the admin token and tokens with this scope may call."""

    def mark(view: View) -> View:
        view.__dict__["scope"] = scope
        return view

    return mark


def accepts(scope: Scope) -> Callable[[View], View]:
    """Marks a route that checks other callers itself, and refuses a token without this scope."""
    return lambda view: checks_its_own_access(needs(scope)(view))


def checks_its_own_access(view: View) -> View:
    """Marks a route that changes something and takes another credential than an operator's."""
    view.__dict__["checks_its_own_access"] = True
    return view


def current_view() -> object:
    return current_app.view_functions.get(request.endpoint or "")


def is_change() -> bool:
    return request.method not in ("GET", "HEAD", "OPTIONS") and request.endpoint is not None


def bearer() -> str | None:
    scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
    return offered.strip() if scheme.lower() == "bearer" else None


def is_admin() -> bool:
    """Whether it is the admin token itself. Only its URLs pass by the address guard."""
    return hmac.compare_digest((bearer() or "").encode(), current_app.config[ADMIN_TOKEN].encode())


def current_operator() -> Operator | None:
    operator: Operator | None = g.get("operator")
    return operator


def has_scope(scope: Scope) -> bool:
    return (operator := current_operator()) is not None and scope in operator.scopes


def require_operator() -> Operator:
    if (operator := current_operator()) is not None:
        return operator
    if bearer() is None:
        why = "send the admin token, or a token's key, as `Authorization: Bearer TOKEN`"
        raise Problem(401, why, "Authorization")
    raise Problem(401, "that is not the admin token, nor a token's key", "Authorization")


def require_scope(scope: Scope) -> None:
    if scope not in require_operator().scopes:
        raise Problem(403, f"this needs a token with the scope {scope}", "Authorization")


def seems_an_operator() -> bool:
    """Before `identify_operator`, whose read of the store a stranger must pay for."""
    key, tokens = bearer() or "", current_app.config[TOKENS]
    return is_admin() or (key.startswith(KEY_PREFIX) and tokens.worked_last_time(key))


async def identify_operator(relayed: Operator | None) -> None:
    """`relayed` is who another node found the caller to be."""
    if is_admin():
        g.operator = ADMIN
    elif relayed is not None:
        g.operator = relayed
    elif (key := bearer() or "").startswith(KEY_PREFIX):
        if (token := await current_app.config[TOKENS].with_key(key)) is None:
            raise Problem(401, "that token has been revoked, or never existed", "Authorization")
        if token.has_expired:
            raise Problem(401, "that token has expired", "Authorization")
        g.operator = token.operator


def still_allowed() -> Callable[[], Awaitable[bool]]:
    """For an answer that outlives its request's checks: whether the caller's token still works."""
    operator = require_operator()
    tokens: Tokens = current_app.config[TOKENS]

    async def check() -> bool:
        if operator is ADMIN:
            return True
        try:
            token = await tokens.find(operator.id)
        except StoreError:
            return True  # Nobody can revoke it, or read anything, while the store is away.
        return token is not None and not token.has_expired

    return check


async def guard_scopes() -> None:
    if request.method == "OPTIONS":
        return
    scope: Scope | None = getattr(view := current_view(), "scope", None)
    if getattr(view, "checks_its_own_access", False):
        if scope is not None and current_operator() is not None:
            require_scope(scope)
    elif scope is not None:
        require_scope(scope)
    elif is_change() and require_operator() is not ADMIN:
        raise Problem(403, "this needs the admin token", "Authorization")
