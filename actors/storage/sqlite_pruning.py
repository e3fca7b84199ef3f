"""Applies retention, in turns so that no save waits long."""

import json
import sqlite3
import time

from actors.storage.store import Retention

GAMES_A_TURN = 400
GAMES_A_TURN_ON_A_FULL_DISK = 50  # The write-ahead log must hold a whole turn.
_CHUNKS_A_GAME = 5
_AMONG = "IN (SELECT value FROM json_each(?))"
_WITH_HISTORY = (
    "SELECT id, history_bytes, ended_at FROM games INDEXED BY games_with_history"
    " WHERE history_bytes > 0"
)


def is_due(retention: Retention, database: sqlite3.Connection) -> bool:
    return bool(_old_replays(retention, 1, database) or _old_results(retention, 1, database))


def prune_some(retention: Retention, most: int, database: sqlite3.Connection) -> bool:
    """Of at most so many games. True if there may be more to do."""
    replays = _old_replays(retention, most, database)
    if not (doomed := replays or _old_results(retention, most, database)):
        return False
    # An end at time 0 brings a game that has chunks left to the front of the next turn.
    database.execute(
        f"UPDATE games SET expired = 1, ended_at = ended_at * 0 WHERE id {_AMONG}",
        [ids := json.dumps(doomed)],
    )
    _delete_chunks(ids, most * _CHUNKS_A_GAME, database)
    change = "UPDATE games SET history_bytes = 0" if replays else "DELETE FROM games"
    database.execute(
        f"{change} WHERE id {_AMONG} AND NOT EXISTS (SELECT 1 FROM chunks WHERE id = games.id)",
        [ids],
    )
    return True


def _delete_chunks(ids: str, most: int, database: sqlite3.Connection) -> None:
    """Some builds of SQLite overwrite every freed page, which takes as much room in the log."""
    (usual,) = database.execute("PRAGMA secure_delete").fetchone()
    database.execute("PRAGMA secure_delete = OFF")
    try:
        some = f"SELECT rowid FROM chunks WHERE id {_AMONG} LIMIT ?"
        database.execute(f"DELETE FROM chunks WHERE rowid IN ({some})", [ids, most])
    finally:
        database.execute(f"PRAGMA secure_delete = {('OFF', 'ON', 'FAST')[usual]}")


def _old_replays(retention: Retention, most: int, database: sqlite3.Connection) -> list[str]:
    """The too old, then the oldest, and as a last resort the longest games still being played."""
    live = f"{_WITH_HISTORY} AND ended_at IS NULL"
    if regrown := database.execute(f"{live} AND expired LIMIT ?", [most]).fetchall():
        return [game_id for game_id, _, _ in regrown]
    (stored,) = database.execute("SELECT history_bytes FROM totals").fetchone()
    ended = f"{_WITH_HISTORY} AND ended_at NOT NULL ORDER BY ended_at LIMIT ?"
    longest = f"{live} ORDER BY history_bytes DESC LIMIT ?"
    games = database.execute(ended, [most]).fetchall()
    games = games or database.execute(longest, [most]).fetchall()
    excess, oldest = stored - retention.replay_bytes, max(0, time.time() - retention.replay_age_s)
    doomed = []
    for game_id, size, ended_at in games:
        if excess > 0 or (ended_at is not None and ended_at <= oldest):
            doomed.append(game_id)
            excess -= size
    return doomed


def _old_results(retention: Retention, most: int, database: sqlite3.Connection) -> list[str]:
    (stored,) = database.execute("SELECT results FROM totals").fetchone()
    excess = max(0, min(stored - retention.results, most))
    query = "SELECT id FROM games WHERE +state != 'live' ORDER BY number LIMIT ?"
    return [game_id for (game_id,) in database.execute(query, [excess])]
