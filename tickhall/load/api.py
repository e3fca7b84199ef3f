"""The load tester's calls to a server's API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx
import trio

from protocols.api.games import PREFIX
from tickhall.api_client import is_loopback
from tickhall.load.plan import Target

_CALLS_AT_ONCE = 4


class ApiError(Exception):
    pass


class Api:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http
        self.turns = trio.CapacityLimiter(_CALLS_AT_ONCE)

    async def create(self, body: dict[str, Any]) -> dict[str, Any]:
        return await self._json("POST", PREFIX, json=body)

    async def end(self, game_id: str) -> dict[str, Any]:
        return await self._json("DELETE", f"{PREFIX}/{game_id}")

    async def metrics(self) -> str:
        return (await self._call("GET", "/metrics")).text

    async def _json(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        response = await self._call(method, path, **options)
        try:
            return dict(response.json())
        except (ValueError, TypeError):
            raise ApiError("the answer is not a Tickhall server's") from None

    async def _call(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            response = await self._http.request(method, path, **options)
        except httpx.HTTPError as error:
            raise ApiError(str(error) or type(error).__name__) from None
        if response.is_success:
            return response
        is_problem = response.headers.get("Content-Type") == "application/problem+json"
        detail = response.json().get("detail") if is_problem else response.reason_phrase
        raise ApiError(f"{response.status_code} {detail}")


@asynccontextmanager
async def open_api(target: Target) -> AsyncIterator[Api]:
    async with httpx.AsyncClient(
        base_url=target.url,
        headers={"Authorization": f"Bearer {target.token}"},
        timeout=10,
        trust_env=not is_loopback(httpx.URL(target.url).host),
    ) as http:
        yield Api(http)
