"""One node's view of one shard of the games.

The node numbers its changes, and the shard keeps the latest number. So a change that we gave up on
undoes no later one, and we can tell when a failover has lost some that were acknowledged.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import msgspec
import trio
from msgspec.structs import replace

from actors.storage.packing import unpack_orphan
from actors.storage.redis.keys import SHARD_KEYS, SHARD_PREFIXES
from actors.storage.redis.link import Argument, RedisLink
from actors.storage.redis.log import Log
from actors.storage.redis.plan import Plan
from actors.storage.redis.waiting import WaitingCounts
from actors.storage.store import GameHeader, Orphan, Playable, StoreError, Write

T = TypeVar("T")
A_SCRIPT = 250  # Games or documents. Redis does nothing else while a script runs.
ANY_TERM = 2**53  # For writes that bring no game of the house's.
_KEEP_RESULTS_S, _KEPT_RESULTS = 60.0, 2000  # To write again if a failover loses them.
_QUIET_S = 2.0

Seat = tuple[str, str, bool]  # A seat key, its game, and whether that is live.
_json = msgspec.json.encode


def in_scripts(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + A_SCRIPT] for start in range(0, len(items), A_SCRIPT))


class Shard:
    def __init__(self, link: RedisLink, index: int, waiting: WaitingCounts) -> None:
        self._link, self.index, self._waiting = link, index, waiting
        self._changing, self._log = trio.Lock(), Log()
        self._number = self._acknowledged = 0
        self._results: deque[tuple[float, Write]] = deque(maxlen=_KEPT_RESULTS)
        self._lacks_results = False
        self._heard_at = -math.inf
        self.games = 0  # Ours, as it last said.
        self.is_failing = False  # Then `games` may be wrong too.
        self.lost_writes = False  # For the registry to report and clear.

    @property
    def needs_a_check(self) -> bool:
        is_quiet = trio.current_time() > self._heard_at + _QUIET_S
        return self.is_failing or self._lacks_results or (bool(self._results) and is_quiet)

    async def call(self, name: str, arguments: Sequence[Argument], keys: Iterable[str] = ()) -> Any:
        prefix = SHARD_PREFIXES[self.index]
        declared = [*SHARD_KEYS[self.index], *(prefix + key for key in keys)]
        return await self._link.call(f"shard/{name}", declared, arguments)

    async def read(self, *arguments: Argument, keys: Iterable[str] = ()) -> Any:
        return await self.call("read", arguments, keys)

    async def write(self, writes: Sequence[Write], term: int) -> tuple[set[str], list[Seat]]:
        """Returns the games that are not ours, and the seat keys that have come or gone."""
        refused: set[str] = set()
        seats: list[Seat] = []
        async with self._changing:
            logged, checked = self._log.split(writes)
            fits = len(checked) <= A_SCRIPT  # A game's parts and snapshot must be in one script.
            if logged and fits and await self._write(logged, checked, term, refused, seats):
                return refused, seats
            for some in in_scripts(writes):
                await self._write([], some, term, refused, seats)
        return refused, seats

    async def _write(
        self,
        logged: Sequence[Write],
        checked: Sequence[Write],
        term: int,
        refused: set[str],
        seats: list[Seat],
    ) -> bool:
        """Adds to the last two. False if Redis would not take the log, and so did nothing."""
        plan = Plan(checked)
        arguments = [term, *self._log.arguments(logged), *plan.arguments]
        if not (answer := await self._change("write", arguments, plan.keys)):
            self._log.distrust()
            return False
        refused.update(game_id.decode() for game_id in answer[0])
        self._log.stored(logged, checked, refused)
        seats += [(key.decode(), game_id.decode(), False) for key, game_id in answer[1]]
        for write in checked:
            if write.result and write.header.id not in refused:
                kept = replace(write, parts=[], snapshot=None, record=None)
                self._results.append((trio.current_time() + _KEEP_RESULTS_S, kept))
            elif write.keys and write.header.id not in refused:
                seats += [(key, write.header.id, True) for key in write.keys]
        return True

    async def write_seats(self, seats: Sequence[Seat]) -> None:
        async with self._changing:
            for some in in_scripts(seats):
                await self._change("seats", [_json(some)])

    async def refused(self, headers: Sequence[GameHeader], term: int) -> set[str]:
        refused: set[str] = set()
        for some in in_scripts(headers):
            games = _json([(one.id, one.epoch, one.house) for one in some])
            refused |= {game_id.decode() for game_id in await self.read("refused", term, games)}
        return refused

    async def owned(self) -> set[str]:
        """Without those whose results a failover has lost, which must not be played again."""
        stored = {game_id.decode() for game_id in await self.read("owned")}
        return stored - {write.header.id for _, write in self._results}

    async def adopt(self, playable: Playable, most: int) -> list[Orphan]:
        return await self._take("take_waiting", most, _json(playable))

    async def adopt_house_games(self, term: int) -> list[Orphan]:
        return await self._take("take_house", term)

    async def _take(self, *which: Argument) -> list[Orphan]:
        """In two steps, since a script must declare the keys of the games that it reads."""
        async with self._changing:
            taken = await self._change("own", which)
        ids = [game_id.decode() for game_id, _ in taken]
        keys = (f"game:{game_id}" for game_id in ids)
        rows = await self.read("orphans", _json(ids), keys=keys) if ids else []
        orphans = []
        for game_id, (_, epoch), (game, at, parts) in zip(ids, taken, rows, strict=True):
            number, kind, house, record, snapshot = game
            header = GameHeader(
                game_id, int(number or 0), (kind or b"").decode(), epoch, house == b"1"
            )
            orphans.append(unpack_orphan(header, record, at, snapshot, dict(enumerate(parts, at))))
        return orphans

    async def release(self, game_ids: Sequence[str]) -> None:
        async with self._changing:
            self._log.distrust(game_ids)
            for some in in_scripts(game_ids):
                while await self._change("own", ["release", _json(some)]):
                    pass

    async def free(self, node_ids: Sequence[str]) -> None:
        """Leaves all their games for others to adopt."""
        async with self._changing:
            if is_leaving := self._link.node_id in node_ids:
                self._log.distrust()
            while self._take_in(await self.call("free", [A_SCRIPT, *node_ids]), moves_games=True):
                pass
            if is_leaving:
                self._acknowledged = 0

    async def check(self, *, wants_writers: bool = False) -> list[str]:
        """Counts the games, and mends what a failover has undone. Returns the nodes that write."""
        async with self._changing:
            answer = await self._ask("read", lambda last: ["check", last, int(wants_writers)])
            writers: bytes = self._take_in(answer)
            if self._lacks_results:
                await self._write_results_again()
        while self._results and self._results[0][0] < self._heard_at:
            self._results.popleft()
        return writers.decode().split()

    async def _write_results_again(self) -> None:
        self._lacks_results = False
        try:
            for some in in_scripts(list({one.header.id: one for _, one in self._results}.values())):
                plan = Plan(some)
                await self._change(
                    "write", [ANY_TERM, *self._log.arguments([]), *plan.arguments], plan.keys
                )
        except StoreError:
            self._lacks_results = True
            raise

    async def _change(
        self, name: str, arguments: Sequence[Argument], keys: Sequence[str] = ()
    ) -> Any:
        """The caller holds the lock."""
        self._number += 1
        answer = await self._ask(name, lambda last: [self._number, last, *arguments], keys)
        self._acknowledged = self._number
        return self._take_in(answer, moves_games=name == "own")

    async def _ask(
        self, name: str, arguments: Callable[[int], Sequence[Argument]], keys: Sequence[str] = ()
    ) -> Any:
        """Runs a script that answers nil if the shard lacks our last acknowledged change."""
        try:
            while not (answer := await self.call(name, arguments(self._acknowledged), keys)):
                self._acknowledged, self.lost_writes = 0, True
                self._lacks_results = bool(self._results)
                self._log.distrust()
        except BaseException:
            self.is_failing = True
            raise
        return answer

    def _take_in(self, answer: list[Any], *, moves_games: bool = False) -> Any:
        said, self.games, waiting, at_us = answer
        self.is_failing, self._heard_at = False, trio.current_time()
        self._waiting.note(self.index, waiting, at_us, has_changed=moves_games)
        return said
