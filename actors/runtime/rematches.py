"""Gives all who ask to play an ended game again the same new game, whichever node they ask.

A row in a table names each game's rematch. If that has ended too, its own rematch stands for it, so
however many ask, one game has only one live descendant.
"""

import time
from collections.abc import Awaitable, Callable

import msgspec
import trio
from msgspec import Struct

from actors.runtime.drafts import Draft
from actors.runtime.handle import GameHandle
from actors.runtime.kind import GameKind, Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.reports import confirm
from actors.storage.formats import Chunk, Report, Room, encode
from actors.storage.table import Span
from worlds.contract.rules import UnknownVersion

TABLE = "rematches"
_KEEP_S = 86_400
_PRUNED_A_WRITE = 4  # More than a write adds, so rows cannot pile up.
_APPEARS_WITHIN_S, _LOOK_EVERY_S = 3.0, 0.1  # A game starts just after its row is stored.
_MOST_STEPS = 100

Start = Callable[[Callable[[], GameHandle]], GameHandle]  # It may refuse, as a quota does.


class NoRematch(Exception):
    """There never will be one. The message says why."""


class Successor(Struct, frozen=True):
    """The row `game/ID`. Beside it, the row `time/SECONDS/ID` says when it may go."""

    version: int
    game: str


def _read(row: bytes | None) -> str | None:
    try:
        return msgspec.msgpack.decode(row, type=Successor).game if row else None
    except msgspec.DecodeError:
        return None


def _time_name(seconds: float) -> str:
    return f"time/{int(seconds):012}/"


def _draft(kind: GameKind, first_chunk: bytes) -> Draft:
    try:
        start = msgspec.msgpack.decode(first_chunk, type=Chunk).start or b""
        settings = kind.rules.of(start).restore(start).state.settings
        # With those that are left out when saved, or the server's defaults would take their place.
        changes = {
            one: msgspec.to_builtins(getattr(settings, one)) for one in settings.__struct_fields__
        }
        known = {one: changes[one] for one in kind.defaults.__struct_fields__ if one in changes}
        return Draft({kind.name: kind}, kind.name, known)
    except (msgspec.DecodeError, UnknownVersion, ValueError) as error:
        raise NoRematch(f"the game's settings cannot be used again: {error}") from None


class Rematches:
    def __init__(self, lobby: Lobby, is_live: Callable[[str], Awaitable[bool]]) -> None:
        """`is_live` says whether any node has a game."""
        self._lobby, self._is_live = lobby, is_live
        self._table = lobby.archive.table(TABLE)

    async def find_or_start(self, ended: Report, start: Start) -> str:
        """The new game's id. Raises `NoRematch`, `Unavailable` or `StoreError`."""
        latest = ended.id
        for _ in range(_MOST_STEPS):
            (row,) = await self._table.get([f"game/{latest}"])
            successor = _read(row)
            if successor is None or not await self._appears(successor):
                if game_id := await self._start(ended, latest, row, start):
                    return game_id
            elif await self._lobby.archive.result(successor) is None:
                return successor
            else:
                latest = successor
        raise NoRematch("too many games have been played since that one")

    async def _appears(self, game_id: str) -> bool:
        """False if the node that was to start it has failed to."""
        give_up_at = trio.current_time() + _APPEARS_WITHIN_S
        while not (await self._is_live(game_id) or await self._lobby.archive.result(game_id)):
            if trio.current_time() >= give_up_at:
                return False
            await trio.sleep(_LOOK_EVERY_S)
        return True

    async def _start(self, ended: Report, latest: str, row: bytes | None, start: Start) -> str:
        """Empty if another request has come first."""
        lobby, name = self._lobby, f"game/{latest}"
        lobby.check_room()
        draft = await self._draft_like(ended)
        game_id, now = lobby.archive.store.new_game_id(), time.time()
        ours = encode(Successor(1, game_id))
        changes = {**await self._expired(now), name: ours, _time_name(now) + latest: b"-"}
        if not await self._table.commit(changes, expected={name: row}):
            return ""
        room, access = ended.room or Room(), ended.access
        try:
            game = start(lambda: lobby.start(draft, game_id=game_id, room=room, access=access))
        except Unavailable:
            await self._table.commit({name: None}, expected={name: ours})
            raise
        await confirm(lobby, game)
        return game_id

    async def _draft_like(self, ended: Report) -> Draft:
        if (kind := self._lobby.kinds.get(ended.kind)) is None:
            raise Unavailable(f"the plug-in for {ended.kind} is not installed")
        if not (chunks := await self._lobby.archive.history(ended.id)):
            raise NoRematch("the game's settings went with its replay, which has expired")
        return await self._lobby.spare.in_thread(_draft, kind, chunks[0])

    async def _expired(self, now: float) -> dict[str, bytes | None]:
        span = Span.of("time/").before(_time_name(now - _KEEP_S))
        names = [name for name, _ in await self._table.scan(span, _PRUNED_A_WRITE)]
        return dict.fromkeys([*names, *(f"game/{one.rpartition('/')[2]}" for one in names)])
