"""`limit` and `cursor` on the competition's lists. With no `limit`, a list goes on to its end."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from quart import request

from actors.competition.latest import TOP, Position
from protocols.api.arguments import cursor, cursor_schema, number
from protocols.api.games import LARGEST_PAGE

K = TypeVar("K")
T = TypeVar("T")

_LIMIT = {"type": "integer", "minimum": 1, "maximum": LARGEST_PAGE}


class Cursor(Generic[K]):
    """One way to write down the last item of a page. `start` stands for no cursor."""

    def __init__(
        self, pattern: str, start: K, read: Callable[[str], K], write: Callable[[K], str]
    ) -> None:
        self._start, self._read, self.write = start, read, write
        self.schema = cursor_schema(pattern)
        self.query: dict[str, dict[str, Any]] = {"limit": _LIMIT, "cursor": self.schema}

    def asked(self) -> K:
        return self._start if (text := cursor(self.schema)) is None else self._read(text)

    def page(
        self, items: Sequence[T], limit: int | None, key: Callable[[T], K]
    ) -> tuple[Sequence[T], str | None]:
        """The first of those that follow the cursor, and `next` if there are more."""
        if limit is None or len(items) <= limit:
            return items, None
        return items[:limit], self.write(key(items[limit - 1]))


def _read_position(text: str) -> Position:
    time_us, count, name = text.split("-")
    return int(time_us), int(count), name


BY_NUMBER = Cursor("[0-9]{1,18}", 0, int, str)
BY_NAME = Cursor("(?:[0-9a-f]{2}){1,1000}", b"", bytes.fromhex, bytes.hex)
NEWEST_FIRST = Cursor(
    "[0-9]{1,18}-[0-9]{1,18}-[0-9a-z]{1,40}",
    TOP,
    _read_position,
    lambda position: "-".join(map(str, position)),
)


def asked_limit() -> int | None:
    return number("limit", {**_LIMIT, "default": None}) if "limit" in request.args else None


def by_rank(
    table: Sequence[T], past: int, limit: int | None
) -> tuple[Sequence[tuple[int, T]], str | None]:
    """A page of a table, each row with its rank."""
    return BY_NUMBER.page(list(enumerate(table[past:], past + 1)), limit, lambda row: row[0])
