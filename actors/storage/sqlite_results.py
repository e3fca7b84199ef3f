"""Lists ended games, at a cost that does not depend on how many there are."""

import sqlite3
from functools import partial

from actors.storage.sqlite_connection import Connection
from actors.storage.sqlite_indexes import LAST_NUMBER, ROWS_A_TURN, is_indexed
from actors.storage.store import Query

Row = tuple[int, object]
_ENDED = ("finished", "failed")


async def list_results(reader: Connection, query: Query) -> list[Row]:
    rows: list[Row] = []
    past: int | None = LAST_NUMBER if query.newest_first else 0
    past = past if query.past is None else query.past
    while past is not None and len(rows) < query.limit:
        some, past = await reader.run(partial(_read, query, past))
        rows += some
    return rows[: query.limit]


def _read(query: Query, past: int, database: sqlite3.Connection) -> tuple[list[Row], int | None]:
    """Also returns the number to go on from, if it has only looked through some of the games."""
    after, order = ("<", "DESC") if query.newest_first else (">", "ASC")
    onward, ordered = f"number {after} :past", f"ORDER BY number {order}"
    states = _ENDED if query.state in (None, "ended") else (query.state,)
    values = {"past": past, "kind": query.kind, "limit": query.limit}
    values |= {"first": states[0], "last": states[-1]}
    edge = None
    if query.kind is None:
        which = f"{onward} AND " + ("state = :first" if len(states) == 1 else "+state != 'live'")
    elif is_indexed(database):
        merged = " UNION ALL ".join(
            f"SELECT number FROM results_by_kind WHERE kind = :kind AND state = {one} AND {onward}"
            for one in (":first", ":last")[: len(states)]
        )
        which = f"number IN (SELECT number FROM ({merged} {ordered} LIMIT :limit))"
    else:  # In turns, so that other reads do not wait for the whole search.
        far = f"SELECT (SELECT number FROM games WHERE {onward} {ordered} LIMIT 1 OFFSET :turn)"
        (edge,) = database.execute(far, {**values, "turn": ROWS_A_TURN}).fetchone()
        which = f"{onward} AND kind = :kind AND +state IN (:first, :last)"
        which += "" if edge is None else f" AND :edge {after}= number"
    select = f"SELECT number, result FROM games WHERE {which} {ordered} LIMIT :limit"
    return database.execute(select, {**values, "edge": edge}).fetchall(), edge
