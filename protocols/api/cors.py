"""Lets the pages of the sites in `cors_origins` call the API. No cookie is ever used."""

from collections.abc import Sequence

from quart import Quart, Response, current_app, request
from quart_cors import cors

from protocols.api.invitations import INVITATION

_ORIGINS = "QUART_CORS_ALLOW_ORIGIN"  # quart-cors reads it for each request.
_SENT = ("Authorization", "Content-Type", "Idempotency-Key", "Last-Event-ID", INVITATION)
_SHOWN = ("Allow", "Content-Disposition", "Location", "Retry-After", "WWW-Authenticate")
_REMEMBERED_S = 600


def add_cors(app: Quart) -> None:
    """Call it before other hooks are added. No site is allowed until `allow_origins`."""
    allow_origins(app, ())
    app.before_request(_answer_preflight)
    cors(app, allow_headers=_SENT, expose_headers=_SHOWN, max_age=_REMEMBERED_S)


def allow_origins(app: Quart, origins: Sequence[str]) -> None:
    app.config[_ORIGINS] = tuple(origins)


async def _answer_preflight() -> Response | None:
    """If a preflight were refused or relayed, the page could not read why its call fails."""
    if request.method != "OPTIONS" or not request.access_control_request_method:
        return None
    is_allowed = not {"*", request.origin}.isdisjoint(current_app.config[_ORIGINS])
    return Response(b"", 204) if is_allowed else None
