"""The routes that show the service's nodes, the games on each, and how far a drain has come."""

import os
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct
from quart import Blueprint, Response, request

from actors.cluster.drain import Drain, DrainProgress
from actors.operators.scopes import Scope
from actors.runtime.lobby import Lobby
from actors.storage.store import Query
from protocols.api import models
from protocols.api.access import needs
from protocols.api.arguments import cursor, cursor_schema, number, number_schema
from protocols.api.contract import Contract
from protocols.api.games import LARGEST_PAGE
from protocols.api.invitations import sees_private_games
from protocols.api.replies import Problem, reply
from protocols.cluster.channel import PeerError
from protocols.cluster.messages import ListGames, ShowNode
from protocols.cluster.peers import Peers

_LIMIT, _CURSOR = number_schema(1, LARGEST_PAGE, 100), cursor_schema("[0-9]{1,18}")

_Listed = list[tuple[int, models.Game]]
_State = Literal["serving", "draining", "stopping", "no_answer"]


class Node(Struct, kw_only=True):
    id: str
    name: str
    server: Annotated[str, Meta(description="The workers of one server share it.")]
    state: Annotated[_State, Meta(description="A worker that is being replaced is `stopping`.")]
    leader: bool
    games: Annotated[dict[str, int], Meta(description="Its live games, by kind.")] = {}
    version: str | None = None
    pid: int | None = None
    started_at: datetime | None = None
    drain: DrainProgress | None = None


class NodeList(Struct):
    nodes: list[Node]


class DrainState(Struct):
    drain: Annotated[DrainProgress | None, Meta(description="Null unless it is draining.")]


class NodeRoutes:
    def __init__(
        self,
        lobby: Lobby,
        peers: Peers,
        drain: Drain,
        live_games: Callable[[Query, str], Awaitable[_Listed]],
        version: str,
    ) -> None:
        self._lobby, self._peers, self._membership = lobby, peers, peers.membership
        self._drain, self._live_games, self._version = drain, live_games, version
        self._started_at = datetime.fromtimestamp(int(time.time()), UTC)

    def blueprint(self) -> Blueprint:
        routes = Blueprint("nodes", __name__, url_prefix="/api/v1")
        routes.get("/nodes")(self.list_nodes)
        routes.get("/nodes/<node_id>/games")(self.list_games_of_node)
        routes.get("/drain")(self.show_drain)
        return routes

    def this_node(self) -> Node:
        membership, drain = self._membership, self._drain.report()
        state: _State = "serving" if membership.info.takes_games else "stopping"
        return Node(
            id=membership.id,
            name=membership.info.name,
            server=membership.info.family,
            state="draining" if drain else state,
            leader=membership.is_leader,
            games=Counter(game.kind.name for game in self._lobby.games.values()),
            version=self._version,
            pid=os.getpid(),
            started_at=self._started_at,
            drain=drain,
        )

    @needs(Scope.SERVER_READ)
    @Contract(NodeList)
    async def list_nodes(self) -> Response:
        """List the service's nodes. Each worker is one."""
        others, leader = list(self._membership.peers.values()), self._membership.cluster.leader
        answers = await self._peers.ask_each(others, ShowNode(), Node)
        answered = {peer.id for peer, _ in answers}
        silent = [
            Node(
                id=peer.id,
                name=peer.name,
                server=peer.info.family,
                state="no_answer",
                leader=peer.id == leader,
            )
            for peer in others
            if peer.id not in answered
        ]
        nodes = [self.this_node(), *(node for _, node in answers), *silent]
        return reply(NodeList(sorted(nodes, key=lambda one: one.name)))

    @needs(Scope.SERVER_READ)
    @Contract(models.GamePage, query={"limit": _LIMIT, "cursor": _CURSOR})
    async def list_games_of_node(self, node_id: str) -> Response:
        """List one node's live games, newest first. Private ones take the scope `games:read`."""
        limit, past = number("limit", _LIMIT), int(cursor(_CURSOR) or 0) or None
        query = Query(
            state="live",
            newest_first=True,
            past=past,
            limit=limit + 1,
            private=sees_private_games(),
        )
        found = await self._games_of(node_id, query)
        games = [game for _, game in found[:limit]]
        return reply(models.GamePage(games, str(found[limit - 1][0]) if found[limit:] else None))

    async def _games_of(self, node_id: str, query: Query) -> _Listed:
        if node_id == self._membership.id:
            return await self._live_games(query, request.host)
        if (peer := self._membership.peers.get(node_id)) is None:
            raise Problem(404, "there is no such node; it may have stopped", "node_id")
        try:
            found: _Listed = await self._peers.ask(peer, ListGames(query, request.host), _Listed)
        except PeerError:
            raise Problem(503, "that node does not answer") from None
        return found

    @needs(Scope.SERVER_READ)
    @Contract(DrainState)
    async def show_drain(self) -> Response:
        """Show how far the drain of the server that answers has come."""
        answers = await self._peers.ask_each(self._membership.family, ShowNode(), Node)
        theirs = (node.drain for _, node in answers if node.drain)
        return reply(DrainState(self._drain.report() or next(theirs, None)))
