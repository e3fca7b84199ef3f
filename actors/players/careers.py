"""Reads ratings, histories and leaderboards, on any node. Every method may raise `StoreError`."""

import trio
from msgspec import Struct

from actors.players import rows
from actors.players.rows import Career, Entry, Played, Rating
from actors.storage.table import Row, Span, Table


class Ranked(Struct, frozen=True):
    rank: int
    position: str  # A page may start after it.
    player: str
    name: str
    entry: Entry


class Careers:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._counting = trio.Lock()  # On SQLite, other reads wait behind a long count.

    async def of(self, player_id: str) -> Career:
        return rows.read_career((await self._table.get([rows.career_name(player_id)]))[0])

    async def rating(self, player_id: str, kind: str) -> Rating:
        """A newcomer's, until they have played a rated game."""
        return (await self._entry(player_id, kind, None) or Entry()).rating

    async def _entry(self, player_id: str, kind: str, week: str | None) -> Entry | None:
        stats = (await self.of(player_id)).stats.get(kind, rows.Stats())
        return stats.overall if week is None else stats.weekly if stats.week == week else None

    async def history(
        self, player_id: str, before: int | None, limit: int, *, with_private: bool
    ) -> list[tuple[int, Played]]:
        """The newest first, each with its number."""
        prefix = rows.history_prefix(player_id)
        span, found = Span.of(prefix), list[tuple[int, Played]]()
        if before is not None:
            span = span.before(rows.history_name(player_id, before))
        most = limit
        while len(found) < limit and (page := await self._table.scan(span, most, backwards=True)):
            read = ((int(name[len(prefix) :]), rows.read_played(row)) for name, row in page if row)
            found += (one for one in read if with_private or not one[1].private)
            if len(page) < most:
                break
            span, most = span.before(page[-1][0]), max(limit, 200)
        return found[:limit]

    async def leaders(self, kind: str, week: str | None, after: str, limit: int) -> list[Ranked]:
        """Those after a position, which is empty for the top. With no week, for all time."""
        board = Span.of(rows.board_prefix(kind, week))
        span = board.after(board.start + after) if after else board
        return await self._ranked(board, await self._table.scan(span, limit), is_top=not after)

    async def around(
        self, kind: str, week: str | None, player_id: str, above: int, limit: int
    ) -> list[Ranked]:
        """Starts up to `above` places over the player. It is empty if they have no place."""
        if (entry := await self._entry(player_id, kind, week)) is None:
            return []
        board = Span.of(rows.board_prefix(kind, week))
        own = board.start + rows.position(player_id, entry)
        better = await self._table.scan(board.before(own), above, backwards=True) if above else []
        rest = await self._table.scan(Span(own, board.end), limit - len(better))
        return await self._ranked(board, [*reversed(better), *rest])

    async def rank(self, kind: str, player_id: str, entry: Entry) -> int:
        """For all time."""
        board = Span.of(rows.board_prefix(kind, None))
        own = board.start + rows.position(player_id, entry)
        return await self._rank_of(board, own)

    async def _rank_of(self, board: Span, name: str) -> int:
        async with self._counting:
            return 1 + await self._table.count(board.before(name))

    async def _ranked(self, board: Span, page: list[Row], *, is_top: bool = False) -> list[Ranked]:
        """Names are read from the accounts, so that a new name is one write."""
        if not page:
            return []
        first = 1 if is_top else await self._rank_of(board, page[0][0])
        players = [name.rpartition("-")[2] for name, _ in page]
        accounts = await self._table.get([*map(rows.account_name, players)])
        found = []
        for rank, ((name, data), account) in enumerate(zip(page, accounts, strict=True), first):
            if data and account:
                known, position = rows.read_account(account), name.removeprefix(board.start)
                found.append(Ranked(rank, position, known.id, known.name, rows.read_entry(data)))
        return found
