"""JSON in and out, and errors as `application/problem+json`."""

from http import HTTPStatus
from typing import TypeVar

import msgspec
from quart import Response, request

from protocols.api.models import ProblemDetails
from worlds.settings import read_settings

S = TypeVar("S", bound=msgspec.Struct)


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
        return response


def reply(body: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body) + b"\n", status, content_type="application/json")


async def read_body(kind: type[S]) -> S:
    """Whatever the Content-Type says: `curl -d` gets it wrong."""
    data = await request.get_data(cache=False, as_text=False, parse_form_data=False)
    try:
        values = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf") or b"{}")
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Problem(400, f"the body is not JSON: {error}") from None
    return read_settings(kind, values)
