"""What the commands for tokens, the audit log and bans share."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from typer import Option

from tickhall.client.api import ApiClient
from tickhall.system.errors import CommandError

_UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_A_PAGE = 200

Expires = Annotated[
    str | None,
    Option(
        "--expires-in", metavar="TIME", help="Such as 90s, 30m, 12h or 7d.", show_default="never"
    ),
]


def read_lifetime(text: str | None) -> int | None:
    """In seconds."""
    if text is None:
        return None
    if not (parts := re.fullmatch(r"([1-9][0-9]{0,9})([smhd])", text.strip())):
        raise CommandError(f"--expires-in {text}: expected a time such as 90s, 30m, 12h or 7d")
    return int(parts[1]) * _UNITS_S[parts[2]]


def listed(client: ApiClient, route: str, key: str, **query: str) -> Iterator[dict[str, Any]]:
    return client.paged(key, route, as_admin=True, limit=_A_PAGE, **query)
