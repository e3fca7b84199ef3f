"""Wires a process into its service: the registry, other nodes, and the relays between them."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, assert_never

import trio
from quart import Blueprint, Quart

from actors.cluster.drain import Drain
from actors.cluster.leader import Job, Leader
from actors.cluster.membership import Membership
from actors.cluster.ownership import Ownership
from actors.competition.match_games import LocalGames
from actors.matching.messages import Sync
from actors.runtime.lobby import Lobby
from actors.runtime.recovery import Recovery
from protocols.api.games import GameRoutes
from protocols.api.nodes import NodeRoutes
from protocols.api.relay import HttpRelay, answer_http
from protocols.api.rematches import RematchRoutes
from protocols.api.rooms import RoomRoutes
from protocols.cluster import messages, worker_metrics
from protocols.cluster.finder import Finder
from protocols.cluster.handoff import serve_handoff
from protocols.cluster.match_games import ServiceGames
from protocols.cluster.node_port import NodePort
from protocols.cluster.peers import Peers
from protocols.cluster.sockets import SocketRelay
from protocols.cluster.udp import DatagramRelay, SharedPort
from protocols.console.overview import measure
from protocols.operators.clients import ClientRoutes
from protocols.transport.datagrams import Datagrams
from protocols.transport.listener import Listener
from tickhall.server.hosting import Hosting
from tickhall.server.resources import NodeResources
from tickhall.version import VERSION


class Node:
    answer_for_queues: Callable[[messages.MatchRequest], Awaitable[object]]  # Set before `serve`.
    reload: Callable[[], Awaitable[object]]  # So is this.
    refresh_bans: Callable[[], Awaitable[None]]  # And this.

    def __init__(self, lobby: Lobby, resources: NodeResources, hosting: Hosting) -> None:
        self._lobby, self._resources, self._hosting = lobby, resources, hosting
        self.membership = Membership(lobby, resources.node_registry, resources.info)
        self.leader = Leader(lobby, self.membership, recovery := Recovery(lobby))
        self._ownership = Ownership(lobby, self.membership, recovery)
        self.drain = Drain(lobby, self.membership, self._ownership, self.leader)
        self.peers = Peers(self.membership)
        self.finder = Finder(lobby, self.peers, self.leader, hosting.holds_key)
        self.match_games = ServiceGames(LocalGames(lobby), self.finder, self.peers)
        self._relay = HttpRelay(self.finder, self.peers)
        self._games = GameRoutes(lobby, resources.addresses, self._relay)
        self._nodes = NodeRoutes(lobby, self.peers, self.drain, self._games.live_games, VERSION)
        self.family_errors: list[dict[str, Any]] = []  # As the supervisor last told them.
        self._datagram_relays: list[DatagramRelay] = []
        self._shared_ports: dict[str, SharedPort] = {}
        self._playing = trio.CancelScope()

    def share_ports(self, kind: str, labels: Sequence[str]) -> Mapping[str, Datagrams]:
        """The well-known ports with these labels, as ports that every machine's clients reach."""
        ports = self._resources.ports.well_known
        if not (wanted := {label: ports[label] for label in labels if label in ports}):
            return {}
        relay = DatagramRelay(self.peers, self._lobby.metrics.dropped.labels(kind, "relay"))
        if not self._resources.spans_machines:
            return wanted
        self._datagram_relays.append(relay)
        shared = {label: SharedPort(label, sock, relay) for label, sock in wanted.items()}
        self._shared_ports |= shared
        return shared

    def blueprints(self, on_leader: Sequence[Blueprint]) -> list[Blueprint]:
        games = self._games.blueprint()
        RoomRoutes(self._lobby).add_to(games)
        ClientRoutes(self._lobby).add_to(games)
        RematchRoutes(self._lobby, self.finder).add_to(games)
        blueprints = [self._relay.blueprint(games, on_leader), games, *on_leader]
        blueprints.append(self._nodes.blueprint())
        if self.membership.info.worker:
            blueprints.append(worker_metrics.blueprint(self.peers, self._lobby.metrics.registry))
        return blueprints

    async def overviews(self) -> list[bytes]:
        everyone = self.membership.peers.values()
        answers = await self.peers.ask_each(everyone, messages.ShowOverview(), bytes)
        return [self._overview(), *(overview for _, overview in answers)]

    def _overview(self) -> bytes:
        return measure(self._lobby, self.membership.info, self.drain.report(), self.family_errors)

    async def serve(
        self, app: Quart, listener: Listener, task_status: trio.TaskStatus[None]
    ) -> None:
        """Joins the service, and answers other nodes until it is cancelled."""
        resources, metrics = self._resources, self._lobby.metrics
        if resources.node_socket is not None:
            await self.peers.learn_the_secret()
            listener.divert = SocketRelay(
                self.finder, self.peers, self._hosting.leader_paths, metrics
            ).divert
        await self.membership.join()
        async with trio.open_nursery() as nursery:
            if resources.node_socket is not None:
                answer = partial(self._answer, app)
                port = NodePort(self.peers, answer, listener.serve_relayed, metrics)
                nursery.start_soon(port.run, resources.node_socket)
            if resources.handoff is not None:
                nursery.start_soon(serve_handoff, resources.handoff, listener.serve_relayed)
            for part in (self.membership, self.peers):
                nursery.start_soon(part.run)
            for relay in self._datagram_relays:
                nursery.start_soon(relay.run)
            for shared in self._shared_ports.values():
                nursery.start_soon(shared.run)
            await self.peers.tell_news()
            task_status.started()

    async def play(
        self,
        jobs: Sequence[Job],
        workers: int,
        task_status: trio.TaskStatus[None],
    ) -> None:
        """Takes up games and the lead, until `leave`."""
        with self._playing:
            async with trio.open_nursery() as nursery:
                await nursery.start(self.leader.run, jobs)
                await self._ownership.adopt_our_share(workers, starting=True)
                nursery.start_soon(self._ownership.run)
                task_status.started()

    async def leave(self) -> bool:
        """Saves every game for another node or the next start. False if some play was not saved."""
        self._playing.cancel()
        self.membership.announce(takes_games=False)
        all_saved = await self._lobby.close()
        await self.membership.leave()
        await self.peers.tell_news()
        return all_saved

    async def _answer(self, app: Quart, request: messages.Request) -> object:  # noqa: C901
        match request:
            case messages.Has(id_or_key):
                return self.finder.has(id_or_key)
            case messages.ListGames(query, host):
                return await self._games.live_games(query, host)
            case messages.Http():
                await self._lobby.spare.turn()
                return await answer_http(app, request)
            case messages.ShowOverview() | messages.ShowNode() | messages.ShowMetrics():
                return self._show(request)
            case messages.ReloadSettings():
                return await self.reload()
            case messages.RefreshMembers():
                await self.membership.look_now()
            case messages.RefreshBans():
                await self.refresh_bans()
            case messages.DatagramBatch():
                self._unload(request)
            case Sync() | messages.StartMatch() | messages.ShowMatch():
                return await self.answer_for_queues(request)
            case messages.EndGame() | messages.ShowTurn():
                return await self.match_games.answer(request)
            case _:
                assert_never(request)
        return None

    def _show(self, request: object) -> object:
        if isinstance(request, messages.ShowMetrics):
            return worker_metrics.collect(self._lobby.metrics.registry)
        if isinstance(request, messages.ShowNode):
            return self._nodes.this_node()
        return self._overview()

    def _unload(self, batch: messages.DatagramBatch) -> None:
        for label, datagram in batch.from_clients:
            self._shared_ports[label].deliver(datagram)
        for label, datagram in batch.to_clients:
            self._shared_ports[label].send_out(datagram)
