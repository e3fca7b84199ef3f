"""All that the runtime asks of a store. To a store, a game's contents are only bytes."""

import math
import secrets
from collections.abc import Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from actors.storage.table import Table


class StoreError(Exception):
    """The store cannot do this now. The message says why, in one line."""


class Damaged(StoreError):
    """What was stored cannot be read, however often it is tried."""


def random_game_id() -> str:
    return secrets.token_hex(8)


class GameHeader(Struct, frozen=True):
    id: str
    number: int  # Orders games by creation.
    kind: str
    epoch: int = 1  # Raised each time the game gets a new owner.
    house: bool = False  # The server keeps it going, on the leader.


class Write(Struct, gc=False):
    """What is new in one game. Writing it twice does no harm."""

    header: GameHeader
    parts: list[tuple[int, bytes]]  # By position: those since the snapshot.
    chunks: Sequence[tuple[int, bytes]] = ()
    snapshot: tuple[int, bytes] | None = None  # It replaces the one before, and all stored parts.
    record: bytes | None = None
    result: tuple[str, bytes] | None = None  # With the state. It ends the game, for good.
    keys: Sequence[str] = ()  # More names by which `locate` finds it while it is live.


class Orphan(Struct):
    """A live game that has just been given to us."""

    header: GameHeader
    record: bytes = b""
    position: int = 0
    snapshot: bytes = b""  # Empty if it cannot be read.
    parts: list[bytes] = []  # As many as are whole and in a row.
    damage: str = ""


class Location(Struct, frozen=True):
    game_id: str
    owner: str  # Empty while it waits for one.
    kind: str


class Playable(Struct, frozen=True):
    """Which of the games that wait for an owner a node can take."""

    kinds: Sequence[str]
    skipped: Sequence[str] = ()  # By id.


class Retention(Struct, frozen=True):
    replay_age_s: float
    replay_bytes: int
    results: int


class Query(Struct, frozen=True, kw_only=True):
    """Which games to list."""

    kind: str | None = None
    state: str | None = None  # A game's state, or `live` or `ended`.
    search: str = ""  # Part of a live game's id or of a player's name.
    newest_first: bool = False
    past: int | None = None  # The number of the last game of the page before.
    limit: int = 100
    private: bool = False  # Whether private games are listed too.

    def comes_next(self, number: int) -> bool:
        return self.past is None or (
            number < self.past if self.newest_first else number > self.past
        )


class ReplayCursor(Struct, frozen=True):
    """A place in the list of replays, which runs from the latest end to the earliest."""

    ended_at: float = math.inf
    passed: int = 0  # How many games that ended at just that time come before it.

    def after(self, ended_at: float) -> "ReplayCursor":
        return ReplayCursor(ended_at, self.passed + 1 if ended_at == self.ended_at else 1)


class Store(Protocol):
    """One node's view. Every method may raise `StoreError`. A cancelled write may still happen."""

    def new_game_id(self, node_id: str = "") -> str:
        """Any unused id will do, but this one is cheap to save for that node, or else for us."""

    async def adopt(self, playable: Playable, most: int | None = None) -> list[Orphan]:
        """Takes over games that wait for an owner, under a new epoch. None is the house's."""

    async def waiting_kinds(self) -> dict[str, int]:
        """How many games of each kind wait for an owner."""

    async def adopt_house_games(self) -> list[Orphan]:
        """Takes them from whoever has them, ourselves included, if we are the leader."""

    async def release(self, game_ids: Sequence[str]) -> None:
        """Leaves those that are ours for any node to adopt."""

    async def owned(self) -> set[str]: ...

    async def refused(self, headers: Sequence[GameHeader]) -> set[str]:
        """The games that `write` would return. A store that is full can still tell."""

    async def locate(self, id_or_key: str) -> Location | None:
        """None unless it is a live game."""

    async def write(self, writes: Sequence[Write]) -> set[str]:
        """Durably, each whole or not at all, but for the games that it returns: not ours."""

    async def result(self, game_id: str) -> bytes | None: ...

    async def results(self, query: Query) -> list[tuple[int, bytes]]:
        """With their numbers, in the order asked for. One that is damaged comes as no bytes."""

    async def replays(self, start: ReplayCursor, limit: int) -> list[tuple[float, bytes]]:
        """When each game that has a replay ended, and its result, or no bytes if it is damaged."""

    async def history(self, game_id: str) -> list[bytes] | None:
        """An ended game's chunks, in order. None once they have expired."""

    async def prune(self, retention: Retention) -> None: ...

    async def unannounced(self, most: int) -> list[str]:
        """Some of the games that have ended, and have not since been passed to `announced`."""

    async def announced(self, game_ids: Sequence[str]) -> None: ...

    def table(self, name: str) -> Table:
        """It is empty until rows are added."""

    async def documents(self, prefix: str) -> dict[str, bytes]:
        """What is kept beside games, such as ratings: all whose names start so, by name."""

    async def write_documents(self, changes: Mapping[str, bytes | None]) -> None:
        """All or none, durably. None deletes. Refused while another node is the leader."""
