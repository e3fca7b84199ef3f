"""Calls other nodes. Whatever waits on one is cut off when that node leaves the registry."""

import math
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import structlog
import trio

from actors.cluster.membership import Membership
from actors.cluster.node_info import Peer
from actors.storage.store import StoreError
from protocols.cluster.channel import GREETING_WITHIN_S, Channel, PeerError
from protocols.cluster.messages import RefreshMembers, Request
from protocols.transport.dialling import dial, explain

log = structlog.get_logger()

ANSWER_WITHIN_S = 2.0
_IDLE_CHANNELS = 8  # To each node.
_ASKED_A_TURN = 8  # A tick may have to wait for them.


class NotSent(PeerError):
    """The other node cannot have acted on it."""


class Peers:
    def __init__(self, membership: Membership) -> None:
        self.membership = membership
        self.secret = secrets.token_hex(32)
        self._idle: defaultdict[str, list[Channel]] = defaultdict(list)
        self._waits: defaultdict[str, set[trio.CancelScope]] = defaultdict(set)
        self._unreachable: set[str] = set()

    async def learn_the_secret(self) -> None:
        self.secret = await self.membership.node_registry.claim("secret", self.secret, math.inf)

    async def run(self) -> None:
        membership, life = self.membership, self.membership.life
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._spread_news)
                while True:
                    await membership.next_beat()
                    self._forget({*self._idle, *self._waits} - membership.peers.keys())
                    if (now := membership.life) != life:  # The store may have lost it.
                        with suppress(StoreError):
                            await self.learn_the_secret()
                            life = now
        finally:
            self._forget(list(self._idle))

    async def _spread_news(self) -> None:
        while True:
            await self.membership.news.wait()
            await self.tell_news()

    async def tell_news(self) -> None:
        await self.ask_each(self.membership.peers.values(), RefreshMembers(), None, within_s=0.5)

    def _forget(self, node_ids: Iterable[str]) -> None:
        for node_id in node_ids:
            self._unreachable.discard(node_id)
            for channel in self._idle.pop(node_id, ()):
                channel.stream.close()
            for scope in self._waits.pop(node_id, ()):
                scope.cancel()

    @contextmanager
    def while_alive(self, peer: Peer, within_s: float = math.inf) -> Iterator[None]:
        """Raises `PeerError` if it has to cut the block short."""
        waits = self._waits[peer.id]
        with trio.move_on_after(within_s) as scope:
            waits.add(scope)
            try:
                yield
            finally:
                waits.discard(scope)
        if scope.cancelled_caught:
            raise PeerError("it does not answer")

    async def connect(self, peer: Peer) -> Channel:
        """Raises `NotSent`."""
        while self._idle[peer.id]:
            if (channel := self._idle[peer.id].pop()).stream.is_quiet():
                return channel
            channel.stream.close()
        try:
            with self.while_alive(peer, GREETING_WITHIN_S):
                channel = await self._dial(peer)
        except (OSError, PeerError) as error:
            cause = str(error) if isinstance(error, PeerError) else explain(error)
            if peer.id not in self._unreachable:
                self._unreachable.add(peer.id)
                log.warning("cannot reach a node", address=peer.info.address, cause=cause)
            raise NotSent(cause) from None
        self._unreachable.discard(peer.id)
        return channel

    async def _dial(self, peer: Peer) -> Channel:
        if peer.info.address is None:
            raise PeerError("it has no address")
        channel = Channel(await dial(*peer.info.address))
        try:
            await channel.greet(self.membership.id, self.secret, dialled=peer.id)
        except BaseException:
            channel.stream.close()
            raise
        return channel

    async def ask(
        self, peer: Peer, request: Request, answer: Any, within_s: float = ANSWER_WITHIN_S
    ) -> Any:
        """Returns something of the type `answer`, or raises `PeerError`."""
        channel = await self.connect(peer)
        try:
            with self.while_alive(peer, within_s):
                await channel.send(request)
                reply = await channel.receive(answer)
        except BaseException:
            channel.stream.close()
            raise
        if len(self._idle[peer.id]) < _IDLE_CHANNELS:
            self._idle[peer.id].append(channel)
        else:
            channel.stream.close()
        return reply

    async def ask_each(
        self,
        peers: Iterable[Peer],
        request: Request,
        answer: Any,
        within_s: float = ANSWER_WITHIN_S,
    ) -> list[tuple[Peer, Any]]:
        return await self.ask_all([(peer, request) for peer in peers], answer, within_s)

    async def ask_all(
        self,
        requests: Sequence[tuple[Peer, Request]],
        answer: Any,
        within_s: float = ANSWER_WITHIN_S,
    ) -> list[tuple[Peer, Any]]:
        """None waits for another. Those that do not answer in time are left out."""
        answers = []

        async def ask(peer: Peer, request: Request) -> None:
            with suppress(PeerError):
                answers.append((peer, await self.ask(peer, request, answer, within_s)))

        with trio.move_on_after(within_s):
            async with trio.open_nursery() as nursery:
                for count, (peer, request) in enumerate(requests, 1):
                    nursery.start_soon(ask, peer, request)
                    if count % _ASKED_A_TURN == 0:
                        await trio.lowlevel.checkpoint()
        return answers
