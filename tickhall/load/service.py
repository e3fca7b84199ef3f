"""The load tester's calls to a service, through whichever of its nodes answers."""

import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, closing
from http import HTTPStatus
from typing import Any, TypeVar

import trio

from tickhall.client.api import ApiClient, ApiError, NotTickhall
from tickhall.config.fields import ServerSettings
from tickhall.load.nodes import Nodes
from tickhall.load.plan import Target

_CALLS_AT_ONCE = 4
_WITHIN_S, _WITH_A_SPARE_NODE_WITHIN_S = 10, 5
_UNAVAILABLE = range(HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT + 1)

Json = dict[str, Any]
_T = TypeVar("_T")


def may_pass(error: ApiError) -> bool:
    return error.status is None or error.status in _UNAVAILABLE


class Service:
    """Its calls raise `ApiError`."""

    def __init__(self, clients: dict[str, ApiClient]) -> None:
        self._clients, self.nodes = clients, Nodes(list(clients))
        within_s = _WITH_A_SPARE_NODE_WITHIN_S if self.nodes.are_several else _WITHIN_S
        self._options: Json = {"as_admin": True, "timeout": within_s}
        self.turns = trio.CapacityLimiter(_CALLS_AT_ONCE)
        self.on_silence: Callable[[str], None] = lambda _: None  # If another node is then tried.

    async def create(self, body: Json) -> Json:
        key = {"Idempotency-Key": secrets.token_hex(16)}
        return await self.call("POST", "games", json=body, headers=key)

    async def call(self, method: str, *path: str, **options: Any) -> Json:
        options |= self._options
        return dict(await self._on_any_node(lambda api: api.call(method, *path, **options)))

    async def metrics(self, url: str, within_s: float) -> str:
        return await self._on_node(url, lambda api: api.metrics(as_admin=True, timeout=within_s))

    async def _on_any_node(self, call: Callable[[ApiClient], _T]) -> _T:
        *earlier, last = self.nodes.in_turn()
        refusal = None
        for url in earlier:
            try:
                return await self._on_node(url, call)
            except ApiError as error:
                if not may_pass(error):
                    raise
                if error.status is None:
                    self.on_silence(url)
                else:
                    refusal = error
        if refusal is not None and last not in self.nodes.answering():
            raise refusal
        return await self._on_node(last, call)

    async def _on_node(self, url: str, call: Callable[[ApiClient], _T]) -> _T:
        try:
            answer = await trio.to_thread.run_sync(call, self._clients[url], abandon_on_cancel=True)
        except ApiError as error:
            (self.nodes.failed if error.status is None else self.nodes.answered)(url)
            raise
        except NotTickhall as error:
            status, why = error.response.status_code, "the answer is not a Tickhall server's"
            if not error.response.is_success:
                why = f"{status} {error.response.reason_phrase}"
            raise ApiError(why, status) from None
        self.nodes.answered(url)
        return answer


@asynccontextmanager
async def open_service(target: Target) -> AsyncIterator[Service]:
    clients = {url: ApiClient(url, target.token, settings=ServerSettings()) for url in target.urls}
    with ExitStack() as stack:
        for client in clients.values():
            stack.enter_context(closing(client))
        yield Service(clients)
