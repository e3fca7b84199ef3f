"""A table of rows, in the order of their names, which any node may read and change.

Tables hold what grows with users, such as players and events. A name such as
`history/PLAYER/TIME` makes an index, since rows are read by ranges of names. To a store a row is
only bytes.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol, Self

from msgspec import Struct

MOST_ROWS = 1000  # In one call. Redis does nothing else meanwhile.
LOG = "log/"  # Starts the names of appended rows.
_LAST = chr(0x10FFFF)

Row = tuple[str, bytes]
Changes = Mapping[str, bytes | None]  # None stands for no row.


class Span(Struct, frozen=True):
    """The names from `start`, and up to but without `end`, in the order of their UTF-8."""

    start: str
    end: str

    @classmethod
    def of(cls, prefix: str) -> Self:
        return cls(prefix, prefix + _LAST)

    def after(self, name: str) -> "Span":
        return Span(max(self.start, name + "\x01"), self.end)

    def before(self, name: str) -> "Span":
        return Span(self.start, min(self.end, name))


def log_name(number: int) -> str:
    return f"{LOG}{number:016}"


class Table(Protocol):
    """Every method may raise `StoreError`. Names hold no NUL and no lone surrogate."""

    async def get(self, names: Sequence[str]) -> list[bytes | None]: ...

    async def scan(self, span: Span, limit: int, *, backwards: bool = False) -> list[Row]:
        """A row that is damaged comes as no bytes, so that it keeps no other from being read."""

    async def count(self, span: Span) -> int:
        """On SQLite this takes time in proportion to the answer, though off the event loop."""

    async def commit(
        self, changes: Changes, *, expected: Changes | None = None, appended: Sequence[bytes] = ()
    ) -> bool:
        """Durably, all or nothing. It does nothing, and is False, if a row is not as `expected`.

        Each of `appended` gets the `log_name` of a number above all before it: the time in
        microseconds, or else the next number. After an error the changes may have been made.
        """
