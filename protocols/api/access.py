"""Who may do what: reading is open, and changing anything takes the admin token."""

import hmac
from collections.abc import Callable
from typing import TypeVar

from quart import current_app, request

from protocols.api.replies import Problem

ADMIN_TOKEN = "ADMIN_TOKEN"  # Its key in the application's config.
View = TypeVar("View", bound=Callable[..., object])


def checks_its_own_access(view: View) -> View:
    """Marks a route that changes something and takes another credential than the admin's."""
    view.__dict__["checks_its_own_access"] = True
    return view


def bearer() -> str | None:
    scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
    return offered.strip() if scheme.lower() == "bearer" else None


def is_admin() -> bool:
    return hmac.compare_digest((bearer() or "").encode(), current_app.config[ADMIN_TOKEN].encode())


def require_admin() -> None:
    if bearer() is None:
        raise Problem(401, "send the admin token as `Authorization: Bearer TOKEN`", "Authorization")
    if not is_admin():
        raise Problem(401, "that is not the admin token", "Authorization")


def needs_the_admin() -> bool:
    """Whether `guard_changes` stands before this request."""
    if request.method in ("GET", "HEAD", "OPTIONS") or request.endpoint is None:
        return False
    return not getattr(current_app.view_functions[request.endpoint], "checks_its_own_access", False)


async def guard_changes() -> None:
    if needs_the_admin():
        require_admin()
