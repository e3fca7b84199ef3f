"""What is added to a file of format 1: indexes of results, totals, and tables of rows.

The indexes are tables that triggers keep, since `CREATE INDEX` would hold the write lock until it
had read every game. Games that were stored before them are taken in a few at a time, in order of
number. A release that does not know these tables still runs the triggers, so the format's version
stays.
"""

import sqlite3

LAST_NUMBER = 2**63 - 1
ROWS_A_TURN = 5000

_START = f"iif(EXISTS (SELECT 1 FROM games), -1, {LAST_NUMBER})"
# A game is inserted as live, and with no history.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS results_by_kind (
    kind TEXT, state TEXT, number INTEGER, PRIMARY KEY (kind, state, number)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS totals (
    results INTEGER, history_bytes INTEGER, counted_to INTEGER, indexed_to INTEGER
);
INSERT INTO totals SELECT 0, 0, {_START}, {_START} WHERE NOT EXISTS (SELECT 1 FROM totals);
CREATE TRIGGER IF NOT EXISTS game_ended AFTER UPDATE OF state ON games
WHEN old.state = 'live' AND new.state != 'live' BEGIN
    INSERT OR IGNORE INTO results_by_kind VALUES (new.kind, new.state, new.number);
    UPDATE totals SET results = results + 1 WHERE new.number <= counted_to;
END;
CREATE TRIGGER IF NOT EXISTS history_changed AFTER UPDATE OF history_bytes ON games BEGIN
    UPDATE totals SET history_bytes = history_bytes + new.history_bytes - old.history_bytes
    WHERE new.number <= counted_to;
END;
CREATE TRIGGER IF NOT EXISTS game_deleted AFTER DELETE ON games BEGIN
    DELETE FROM results_by_kind WHERE kind = old.kind AND state = old.state AND number = old.number;
    UPDATE totals SET results = results - (old.state != 'live'),
        history_bytes = history_bytes - old.history_bytes WHERE old.number <= counted_to;
END;
COMMIT;
"""
_ROWS_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS rows (
    place TEXT, name TEXT, data BLOB NOT NULL, PRIMARY KEY (place, name)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS logs (place TEXT PRIMARY KEY, last INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS unannounced (row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE);
CREATE TRIGGER IF NOT EXISTS game_to_announce AFTER UPDATE OF state ON games
WHEN old.state = 'live' AND new.state != 'live' BEGIN
    INSERT OR IGNORE INTO unannounced (id) VALUES (new.id);
END;
COMMIT;
"""
_TURN = "FROM games WHERE number > :start AND number <= :end"


def add_indexes(database: sqlite3.Connection) -> None:
    for table, schema in (("totals", _SCHEMA), ("unannounced", _ROWS_SCHEMA)):
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchall():
            database.executescript(schema)


def is_counted(database: sqlite3.Connection) -> bool:
    return _reached("counted_to", database) == LAST_NUMBER


def is_indexed(database: sqlite3.Connection) -> bool:
    return _reached("indexed_to", database) == LAST_NUMBER


def count_some(database: sqlite3.Connection) -> bool:
    """True if more are left. It is apart from indexing, which a full disk has no room for."""
    return _take_in(
        database,
        "counted_to",
        "UPDATE totals SET (results, history_bytes) = (SELECT"
        " totals.results + ifnull(sum(state != 'live'), 0),"
        f" totals.history_bytes + ifnull(sum(games.history_bytes), 0) {_TURN})",
    )


def index_some(database: sqlite3.Connection) -> bool:
    """True if more are left."""
    return _take_in(
        database,
        "indexed_to",
        f"INSERT OR IGNORE INTO results_by_kind SELECT kind, state, number {_TURN}"
        " AND +state != 'live'",
    )


def _reached(mark: str, database: sqlite3.Connection) -> int:
    return int(database.execute(f"SELECT {mark} FROM totals").fetchone()[0])


def _take_in(database: sqlite3.Connection, mark: str, statement: str) -> bool:
    start = _reached(mark, database)
    (end,) = database.execute(
        "SELECT ifnull((SELECT number FROM games WHERE number > ? ORDER BY number"
        " LIMIT 1 OFFSET ?), ?)",
        [start, ROWS_A_TURN, LAST_NUMBER],
    ).fetchone()
    database.execute(statement, {"start": start, "end": end})
    database.execute(f"UPDATE totals SET {mark} = ?", [end])
    return bool(end != LAST_NUMBER)
