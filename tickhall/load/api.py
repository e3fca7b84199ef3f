"""The load tester's calls to a service's API, through whichever of its nodes answers."""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any

import httpx
import trio

from protocols.api.games import PREFIX
from tickhall.client.api import is_loopback
from tickhall.load.nodes import Nodes
from tickhall.load.plan import Target

_CALLS_AT_ONCE = 4
_WITHIN_S, _WITH_A_SPARE_NODE_WITHIN_S = 10, 5
_UNAVAILABLE = range(HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT + 1)


class ApiError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # None: no answer.

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status in _UNAVAILABLE


class Api:
    def __init__(self, http: httpx.AsyncClient, nodes: Nodes) -> None:
        self._http, self.nodes = http, nodes
        self.turns = trio.CapacityLimiter(_CALLS_AT_ONCE)
        self.on_silence: Callable[[str], None] = lambda _: None  # If another node is then tried.

    async def create(self, body: dict[str, Any]) -> dict[str, Any]:
        key = {"Idempotency-Key": secrets.token_hex(16)}
        return await self._json("POST", PREFIX, json=body, headers=key)

    async def end(self, game_id: str) -> dict[str, Any]:
        return await self._json("DELETE", f"{PREFIX}/{game_id}")

    async def metrics(self, url: str, within_s: float) -> str:
        return (await self._call(url, "GET", "/metrics", timeout=within_s)).text

    async def _json(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        response = await self._call_any(method, path, **options)
        try:
            return dict(response.json())
        except (ValueError, TypeError):
            raise ApiError("the answer is not a Tickhall server's", response.status_code) from None

    async def _call_any(self, method: str, path: str, **options: Any) -> httpx.Response:
        *earlier, last = self.nodes.in_turn()
        refusal = None
        for url in earlier:
            try:
                return await self._call(url, method, path, **options)
            except ApiError as error:
                if not error.may_pass:
                    raise
                if error.status is None:
                    self.on_silence(url)
                else:
                    refusal = error
        if refusal is not None and last not in self.nodes.answering():
            raise refusal
        return await self._call(last, method, path, **options)

    async def _call(self, url: str, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            response = await self._http.request(method, url.rstrip("/") + path, **options)
        except httpx.HTTPError as error:
            self.nodes.failed(url)
            raise ApiError(str(error) or type(error).__name__) from None
        self.nodes.answered(url)
        if response.is_success:
            return response
        is_problem = response.headers.get("Content-Type") == "application/problem+json"
        detail = response.json().get("detail") if is_problem else response.reason_phrase
        raise ApiError(f"{response.status_code} {detail}", response.status_code)


@asynccontextmanager
async def open_api(target: Target) -> AsyncIterator[Api]:
    nodes = Nodes(target.urls)
    async with httpx.AsyncClient(
        headers={"Authorization": f"Bearer {target.token}"},
        timeout=_WITH_A_SPARE_NODE_WITHIN_S if nodes.are_several else _WITHIN_S,
        trust_env=not is_loopback(httpx.URL(target.url).host),
    ) as http:
        yield Api(http, nodes)
