"""Lets any node answer any API call, by having the right node's application answer it."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, cast

import trio
from quart import Blueprint, Quart, Response, request
from werkzeug.datastructures import Headers

from actors.cluster.node_info import Peer
from actors.runtime.kind import Unavailable
from actors.storage.store import Query
from protocols.api import models
from protocols.api.access import ADMIN_TOKEN, current_operator, is_admin
from protocols.api.replies import read_bytes
from protocols.cluster.channel import PeerError
from protocols.cluster.finder import Finder, NotFound
from protocols.cluster.listing import list_live_games
from protocols.cluster.messages import Http, HttpReply
from protocols.cluster.peers import NotSent, Peers

_RELAYED = "tickhall.relayed"  # In the ASGI scope, where no client can put it.
_ANSWER_WITHIN_S = 60.0  # A node that has died is cut off sooner.
_TRIES = 3
_HOP_BY_HOP = (b"connection", b"content-length", b"transfer-encoding", b"expect", b"upgrade")
_NOT_RELAYED = (*_HOP_BY_HOP, b"origin")  # The node that is asked decides about CORS.


def relayed_request() -> Http | None:
    """What another node sent, if that is where the present request came from."""
    return cast(dict[str, Any], request.scope).get(_RELAYED)


class HttpRelay:
    def __init__(self, finder: Finder, peers: Peers) -> None:
        self.finder, self.peers = finder, peers

    def blueprint(self, by_game: Blueprint, on_leader: Collection[Blueprint]) -> Blueprint:
        """Relays the routes of `by_game` that name a game, and all of those `on_leader`."""
        hooks, leader_names = Blueprint("relay", __name__), {one.name for one in on_leader}

        async def destination() -> Peer | None:
            if not leader_names.isdisjoint(request.blueprints):
                return await self.finder.leader()
            if request.blueprint == by_game.name and "game_id" in (request.view_args or {}):
                with suppress(NotFound):
                    return await self.finder.owner_of((request.view_args or {})["game_id"])
            return None

        @hooks.before_app_request
        async def relay() -> Response | None:
            for _ in range(_TRIES):
                if relayed_request() or (peer := await destination()) is None:
                    return None
                with suppress(NotSent):
                    return await self.send(peer)
            raise Unavailable("the node that has it does not answer; try again soon")

        return hooks

    async def send(self, peer: Peer, game_id: str = "") -> Response:
        """The present request. Raises `NotSent` if it is safe to try again, else `Unavailable`."""
        scope = request.scope
        headers = [header for header in scope["headers"] if header[0].lower() not in _NOT_RELAYED]
        where = request.method, scope["path"], scope["query_string"]
        who = scope["client"], is_admin()
        try:
            asked = Http(*where, headers, await read_bytes(), *who, game_id, current_operator())
            reply: HttpReply = await self.peers.ask(peer, asked, HttpReply, _ANSWER_WITHIN_S)
        except PeerError as error:
            if isinstance(error, NotSent) or request.method in ("GET", "HEAD"):
                raise NotSent(str(error)) from None
            raise Unavailable(
                "a node failed while doing this, so it may or may not be done"
            ) from None
        named = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in reply.headers]
        return Response(reply.body, reply.status, Headers(named))

    async def live_games(self, query: Query) -> list[tuple[int, models.Game]]:
        """The other nodes' part of a list."""
        return await list_live_games(self.peers, query, request.host, models.Game)


async def answer_http(app: Quart, asked: Http) -> HttpReply:
    reply, done = HttpReply(500, [], b""), trio.Event()
    unread = [{"type": "http.request", "body": asked.body, "more_body": False}]

    async def receive() -> Any:
        if unread:
            return unread.pop()
        await done.wait()
        return {"type": "http.disconnect"}

    async def send(event: Any) -> None:
        if event["type"] == "http.response.start":
            reply.status, reply.headers = event["status"], event["headers"]
        elif event["type"] == "http.response.body":
            reply.body += event.get("body", b"")
            if not event.get("more_body"):
                done.set()

    headers = dict(asked.headers) | {b"content-length": b"%d" % len(asked.body)}
    if asked.by_admin:
        headers[b"authorization"] = b"Bearer %b" % app.config[ADMIN_TOKEN].encode()
    scope: Any = {
        "type": "http",
        "asgi": {"spec_version": "2.1", "version": "3.0"},
        "http_version": "1.1",
        "scheme": "http",
        "method": asked.method,
        "path": asked.path,
        "query_string": asked.query,
        "root_path": "",
        "headers": list(headers.items()),
        "client": asked.client,
        "extensions": {},
        _RELAYED: asked,
    }
    await app(scope, receive, send)
    return reply
