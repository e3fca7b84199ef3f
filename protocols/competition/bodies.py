"""Long replies: encoded in slices, and kept for as long as they are true."""

from collections.abc import Iterable
from typing import TypeVar, cast

import msgspec
from quart import Response

from actors.competition.cache import Cache
from actors.runtime.spare_time import Slices

S = TypeVar("S", bound=msgspec.Struct)

_MOST_BODIES, _MOST_BYTES = 64, 32 << 20


def new_body_cache() -> Cache[bytes]:
    return Cache(_MOST_BODIES, _MOST_BYTES, len)


async def encoded(items: Iterable[S], slices: Slices) -> list[S]:
    """Each as JSON already, so the list is fit only for a reply. Give it a lazy iterable."""
    done = []
    await slices.pace()
    for item in items:
        done.append(msgspec.Raw(msgspec.json.encode(item)))
        await slices.pace()
    return cast(list[S], done)


def as_json(body: msgspec.Struct) -> bytes:
    return msgspec.json.Encoder().encode_lines([body])  # Adding the line's end would copy it all.


def json_reply(body: bytes, status: int = 200) -> Response:
    return Response(body, status, content_type="application/json")
