"""Finds replays, the latest first, by reading a bounded slice of the store's list of them."""

from actors.runtime.archive import Archive
from actors.storage.formats import Report
from actors.storage.store import Query, ReplayCursor

MOST_READ = 1000  # Results, for one page: as many as the largest page of games.
_A_TURN = 500


async def search_replays(
    archive: Archive, query: Query, start: ReplayCursor
) -> tuple[list[tuple[float, Report]], ReplayCursor | None]:
    """Each with the time of its end, and the place to go on from, unless there are no more.

    A page may be short, or empty, and still not be the last.
    """
    found: list[tuple[float, Report]] = []
    wanted, read, size = query.search.casefold(), 0, min(query.limit + 1, _A_TURN)
    while read < MOST_READ:
        rows = await archive.replays(start, size)
        for ended_at, result in rows:
            if result is not None and _matches(result, query, wanted):
                if len(found) == query.limit:
                    return found, start
                found.append((ended_at, result))
            start = start.after(ended_at)
        if len(rows) < size:
            return found, None
        read += size
        size = min(_A_TURN, MOST_READ - read)
    return found, start


def _matches(result: Report, query: Query, wanted: str) -> bool:
    if (result.access.private and not query.private) or query.kind not in (None, result.kind):
        return False
    return wanted in result.id or any(wanted in one.name.casefold() for one in result.players)
