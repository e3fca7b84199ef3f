"""Wires a process into its service: the registry, other nodes, and the relays between them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import assert_never

import trio
from quart import Blueprint, Quart

from actors.cluster.drain import Drain
from actors.cluster.leader import Job, Leader
from actors.cluster.membership import Membership
from actors.cluster.ownership import Ownership
from actors.runtime.kind import Attach
from actors.runtime.lobby import Lobby
from protocols.api.games import GameRoutes
from protocols.api.relay import HttpRelay, answer_http
from protocols.cluster import messages, worker_metrics
from protocols.cluster.finder import Finder
from protocols.cluster.handoff import serve_handoff
from protocols.cluster.node_port import NodePort
from protocols.cluster.peers import Peers
from protocols.cluster.sockets import SocketRelay
from protocols.cluster.udp import DatagramRelay, SharedPort
from protocols.nuggets.connection import PATH as NUGGETS_PATH
from protocols.transport.datagrams import Datagrams, DatagramSocket
from protocols.transport.listener import Listener
from protocols.wires.seating import Seating
from tickhall.server.resources import NodeResources


class Node:
    def __init__(self, lobby: Lobby, resources: NodeResources, seatings: Sequence[Seating]) -> None:
        self._lobby, self._resources = lobby, resources
        self.membership = Membership(lobby, resources.node_registry, resources.info)
        self.leader = Leader(lobby, self.membership)
        self._ownership = Ownership(lobby, self.membership)
        self.drain = Drain(lobby, self.membership, self._ownership, self.leader)
        self._peers = Peers(self.membership)
        self._finder = Finder(
            lobby, self._peers, self.leader, lambda key: any(one.holds(key) for one in seatings)
        )
        self._relay = HttpRelay(self._finder, self._peers)
        self._games = GameRoutes(lobby, resources.addresses, self._relay)
        self._datagrams = DatagramRelay(self._peers, lobby.metrics)
        self._shared_ports: dict[str, SharedPort] = {}
        self.overview: Callable[[], bytes] = bytes
        self._playing = trio.CancelScope()

    def share(self, label: str, sock: DatagramSocket) -> Datagrams:
        """A well-known port, as one that every machine's clients come in by."""
        if not self._resources.spans_machines:
            return sock
        self._shared_ports[label] = SharedPort(label, sock, self._datagrams)
        return self._shared_ports[label]

    def blueprints(self, on_leader: Sequence[Blueprint]) -> list[Blueprint]:
        games = self._games.blueprint()
        blueprints = [self._relay.blueprint(games, on_leader), games, *on_leader]
        if self.membership.info.worker:
            blueprints.append(worker_metrics.blueprint(self._peers, self._lobby.metrics.registry))
        return blueprints

    async def overviews(self) -> list[bytes]:
        everyone = self.membership.peers.values()
        answers = await self._peers.ask_each(everyone, messages.ShowOverview(), bytes)
        return [self.overview(), *(overview for _, overview in answers)]

    async def serve(
        self, app: Quart, listener: Listener, task_status: trio.TaskStatus[None]
    ) -> None:
        """Joins the service, and answers other nodes until it is cancelled."""
        resources, metrics = self._resources, self._lobby.metrics
        if resources.node_socket is not None:
            await self._peers.learn_the_secret()
            listener.divert = SocketRelay(self._finder, self._peers, NUGGETS_PATH, metrics).divert
        await self.membership.join()
        async with trio.open_nursery() as nursery:
            if resources.node_socket is not None:
                answer = partial(self._answer, app)
                port = NodePort(self._peers, answer, listener.serve_relayed, metrics)
                nursery.start_soon(port.run, resources.node_socket)
            if resources.handoff is not None:
                nursery.start_soon(serve_handoff, resources.handoff, listener.serve_relayed)
            for run in (self.membership.run, self._peers.run, self._datagrams.run):
                nursery.start_soon(run)
            for shared in self._shared_ports.values():
                nursery.start_soon(shared.run)
            await self._peers.tell_news()
            task_status.started()

    async def play(
        self,
        attach_by_label: Mapping[str, Attach],
        jobs: Sequence[Job],
        workers: int,
        task_status: trio.TaskStatus[None],
    ) -> None:
        """Takes up games and the lead, until `leave`."""
        with self._playing:
            async with trio.open_nursery() as nursery:
                await nursery.start(self.leader.run, attach_by_label, jobs)
                await self._ownership.adopt_our_share(workers, starting=True)
                nursery.start_soon(self._ownership.run)
                task_status.started()

    async def leave(self) -> bool:
        """Saves every game for another node or the next start. False if some play was not saved."""
        self._playing.cancel()
        self.membership.announce(takes_games=False)
        all_saved = await self._lobby.close()
        await self.membership.leave()
        await self._peers.tell_news()
        return all_saved

    async def _answer(self, app: Quart, request: messages.Request) -> object:
        match request:
            case messages.Has(id_or_key):
                return self._finder.has(id_or_key)
            case messages.ListGames(query, host):
                return await self._games.live_games(query, host)
            case messages.Http():
                return await answer_http(app, request)
            case messages.ShowOverview():
                return self.overview()
            case messages.ShowMetrics():
                return worker_metrics.collect(self._lobby.metrics.registry)
            case messages.RefreshMembers():
                await self.membership.look_now()
            case messages.DatagramBatch():
                self._unload(request)
            case _:
                assert_never(request)
        return None

    def _unload(self, batch: messages.DatagramBatch) -> None:
        for label, datagram in batch.from_clients:
            self._shared_ports[label].deliver(datagram)
        for label, datagram in batch.to_clients:
            self._shared_ports[label].send_out(datagram)
