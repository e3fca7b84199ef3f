"""JSON in and out, and errors as `application/problem+json`."""

import re
from codecs import BOM_UTF8
from http import HTTPStatus
from typing import TypeVar

import msgspec
from quart import Response, current_app, request
from werkzeug.exceptions import RequestEntityTooLarge, RequestTimeout

from actors.runtime.spare_time import SpareTime
from protocols.api.models import ProblemDetails
from protocols.limits.address_guard import AddressGuard
from protocols.limits.gate import Gate
from protocols.limits.nesting import nests_deeper
from worlds.contract.settings import read_settings
from worlds.contract.wording import described

S = TypeVar("S", bound=msgspec.Struct)
GATE, GUARD, SPARE_TIME = "GATE", "GUARD", "SPARE_TIME"  # Keys in the application's config.
_SMALL_BODY_BYTES = 16 * 1024  # A larger one is parsed in a thread.


class Problem(Exception):
    def __init__(self, status: int, detail: str, field: str | None = None) -> None:
        super().__init__(detail)
        self.status, self.detail, self.field = status, detail, field

    def response(self) -> Response:
        title = HTTPStatus(self.status).phrase
        body = ProblemDetails("about:blank", title, self.status, self.detail, self.field)
        response = reply(body, self.status)
        response.content_type = "application/problem+json"
        if self.status == HTTPStatus.UNAUTHORIZED:
            response.headers["WWW-Authenticate"] = "Bearer"
        if self.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            response.headers["Retry-After"] = "1"
        return response


def reply(body: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body) + b"\n", status, content_type="application/json")


def current_gate() -> Gate:
    gate: Gate = current_app.config[GATE]
    return gate


def current_guard() -> AddressGuard:
    guard: AddressGuard = current_app.config[GUARD]
    return guard


def client_address() -> str:
    """Behind a trusted proxy, the one that it forwards for."""
    peer = next(iter(request.scope["client"] or ()), "")
    return current_gate().client(str(peer), request.headers.getlist("X-Forwarded-For"))


def _over(gate: Gate, status: int, limit: str, why: str, field: str | None = None) -> Problem:
    return Problem(status, str(gate.refusal(limit, why)), field)


def _check_maps(values: object, gate: Gate, place: str = "") -> None:
    """Wherever a body has game settings, before any time is spent on laying a map out."""
    most = gate.limits.map_bytes
    for name, value in values.items() if isinstance(values, dict) else ():
        if name == "map" and isinstance(value, str) and len(value.encode()) > most:
            raise _over(gate, 413, "map_bytes", f"the map is over {most} bytes", place + name)
        _check_maps(value, gate, f"{place}{name[:40]}.")


async def read_bytes() -> bytes:
    limits = (gate := current_gate()).limits
    try:
        return await request.get_data(cache=True, as_text=False, parse_form_data=False)
    except RequestEntityTooLarge:
        raise _over(
            gate, 413, "body_bytes", f"the body is over {limits.body_bytes} bytes"
        ) from None
    except RequestTimeout:
        raise _over(
            gate, 408, "handshake_s", f"the body took over {limits.handshake_s:g} s"
        ) from None


async def read_body(kind: type[S]) -> S:
    """Whatever the Content-Type says: `curl -d` gets it wrong."""
    data, gate = await read_bytes(), current_gate()
    if len(data) <= _SMALL_BODY_BYTES:
        return _parse(data, kind, gate)
    spare: SpareTime = current_app.config[SPARE_TIME]
    return await spare.in_thread(_parse, data, kind, gate)


def _parse(data: bytes, kind: type[S], gate: Gate) -> S:
    if nests_deeper(data, most := gate.limits.json_depth):
        raise _over(gate, 400, "json_depth", f"the body nests over {most} deep")
    data = data.removeprefix(BOM_UTF8)
    try:
        values = msgspec.json.decode(data.decode() or "{}")
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Problem(400, _why_unreadable(data, error)) from None
    if not isinstance(values, dict):
        got = described(values, is_secret=True)
        raise Problem(400, f"expected the body to be a JSON object, in braces, but got {got}")
    _check_maps(values, gate)
    return read_settings(kind, values)


def _why_unreadable(data: bytes, error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "the body is not JSON: it is not text in UTF-8"
    if isinstance(error, msgspec.ValidationError):
        return "a number in the body is too large"
    if not (place := re.search(r"\(byte (\d+)\)", str(error))):
        return "the body is not JSON: it ends too soon, as if a quote or a bracket were missing"
    lines = data[: int(place[1])].decode(errors="replace").split("\n")
    return (
        f"the body is not JSON: it goes wrong near line {len(lines)}, column {len(lines[-1]) + 1}; "
        'expected an object such as {"name": "text"}, with double quotes and no comma at its end'
    )


async def keep_out_of_caches(response: Response) -> Response:
    """A hook for blueprints whose answers hold keys or a caller's own data."""
    response.cache_control.no_store = True
    return response
