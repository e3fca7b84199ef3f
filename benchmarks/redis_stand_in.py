"""A node with no worlds. It has a real node's store, registry and channels, and made-up games."""

import itertools
import random
import socket
import time
from operator import attrgetter
from types import SimpleNamespace

import trio

from actors.cluster.membership import Membership
from actors.cluster.node_info import NodeInfo
from actors.cluster.ownership import Ownership
from actors.runtime.metrics import Metrics
from actors.storage.formats import GameState
from actors.storage.redis.store import RedisStore, open_redis_store
from actors.storage.store import GameHeader, Orphan, Playable, Write
from protocols.api import models
from protocols.cluster.finder import Finder
from protocols.cluster.messages import ListGames
from protocols.cluster.node_port import NodePort
from protocols.cluster.peers import Peers

KIND = "stand-in"
ROUNDS_A_SNAPSHOT, _ROUNDS_A_GAME = 20, 600
_LEASE_S = 3600  # The machine may drive the nodes at less than their real pace.
# As long as a Dynablaster game's, once packed.
_PART, _CHUNK, _STATE, _RECORD, _RESULT = (random.randbytes(n) for n in (28, 645, 800, 40, 180))
_PLAYERS = [models.Player(str(seat), f"player {seat}", 0) for seat in range(4)]
_numbers = itertools.count(time.time_ns() // 1000)
_metrics = Metrics()


def ending(header: GameHeader, position: int = 0) -> Write:
    return Write(header, [], [(position, _CHUNK)], result=(GameState.FINISHED, _RESULT))


class StandIn:
    """It is also the lobby and the recovery of its real parts."""

    metrics, kinds, refusal, outage = _metrics, {KIND: None}, None, None
    playable = Playable([KIND])

    def __init__(self, store: RedisStore, address: tuple[str, int]) -> None:
        self.store, self.archive = store, SimpleNamespace(store=store)
        self.games: dict[str, GameHeader] = {}
        self.adopted: list[Orphan] = []
        self._round = 0
        info = NodeInfo(format=store.format, family=store.node_id, address=address)
        self.membership = Membership(self, store, info)
        self.peers = Peers(self.membership)
        self.finder = Finder(self, self.peers, None, lambda _: False)
        self.ownership = Ownership(self, self.membership, self)

    async def beat(self) -> None:
        await self.membership._beat()

    def new_header(self) -> GameHeader:
        return GameHeader(self.store.new_game_id(), next(_numbers), KIND)

    def open(self, header: GameHeader) -> Write:
        self.games[header.id] = header
        return Write(header, [], (), (self._round, _STATE), _RECORD)

    async def save_a_round(self) -> None:
        """Half a second of play. Each game takes a snapshot in 10 s, and lasts five minutes."""
        writes, position = [], self._round
        self._round += 1
        for header in list(self.games.values()):
            if (header.number + position) % ROUNDS_A_SNAPSHOT:
                writes.append(Write(header, [(position, _PART)]))
            elif random.random() < ROUNDS_A_SNAPSHOT / _ROUNDS_A_GAME:
                writes += ending(self.games.pop(header.id), position), self.open(self.new_header())
            else:
                snapshot = self._round, _STATE
                writes.append(Write(header, [], [(position, _CHUNK)], snapshot, _RECORD))
        if await self.store.write(writes):
            raise RuntimeError("the store has refused a game")

    async def recover(self, orphans: list[Orphan], *, at_once: bool) -> None:
        self.adopted += orphans
        self.games |= {orphan.header.id: orphan.header for orphan in orphans}

    async def count_unplayable(self) -> int:
        return sum(
            games for kind, games in (await self.store.waiting_kinds()).items() if kind != KIND
        )

    async def answer(self, request: ListGames) -> list[tuple[int, models.Game]]:
        query = request.query
        games = sorted(self.games.values(), key=attrgetter("number"), reverse=query.newest_first)
        page = itertools.islice((one for one in games if query.comes_next(one.number)), query.limit)
        shown = KIND, GameState.RUNNING, 1, _PLAYERS, models.Endpoints()
        return [(one.number, models.Game(one.id, *shown)) for one in page]


async def run_stand_in(url: str, task_status: trio.TaskStatus[StandIn]) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        async with open_redis_store(url, _LEASE_S) as store:
            node = StandIn(store, listening.getsockname())
            await node.peers.learn_the_secret()
            await node.membership.join()
            task_status.started(node)
            await NodePort(node.peers, node.answer, None, _metrics).run(listening)
