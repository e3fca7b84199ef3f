"""Takes up stored games, after a restart or from another node. No game's trouble stops another.

A game that is damaged, or whose rules raise, is marked as failed. One that only lacks something,
such as its plug-in or a free port, goes back to the store as it was, and waits.
"""

import math
from collections.abc import Iterable

import msgspec
import structlog
import trio
from msgspec.structs import replace

from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.spare_time import Slices
from actors.runtime.supervision import Boundary
from actors.storage import formats
from actors.storage.access import PUBLIC, Access
from actors.storage.formats import GameState, Record, Report
from actors.storage.journal import Journal
from actors.storage.restricted import stored_result, unwrap_snapshot
from actors.storage.store import Orphan, Playable, Write
from actors.storage.unsaved import only_write
from worlds.contract.rules import UnknownVersion

log = structlog.get_logger()

_LARGE_STATE_BYTES = 16 * 1024  # One may take too long to restore for a slice.
_TRY_AGAIN_AFTER_S = 5.0


class Recovery:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby, self._store = lobby, lobby.archive.store
        self._set_aside_until: dict[str, float] = {}
        self._explained: set[tuple[str, str]] = set()
        # Held while the leader takes up games, which are ours in the store before they are played.
        self.taking_house_games = trio.Lock()

    @property
    def playable(self) -> Playable:
        """The stored games that are worth adopting."""
        now = trio.current_time()
        skipped = [game_id for game_id, until in self._set_aside_until.items() if now < until]
        return Playable(list(self._lobby.kinds), skipped)

    async def count_unplayable(self) -> int:
        """Of the games that wait for an owner. Each missing plug-in is logged once."""
        waiting = await self._store.waiting_kinds()
        absent = {kind: games for kind, games in waiting.items() if kind not in self._lobby.kinds}
        for kind, games in absent.items():
            self._explain(kind, f"the plug-in for {kind} is not installed", games=games)
        return sum(absent.values()) + len(self.playable.skipped)

    async def recover(self, orphans: Iterable[Orphan], *, at_once: bool = False) -> None:
        """Unless it is `at_once`, it takes only spare time."""
        lobby = self._lobby
        slices = None if at_once else lobby.spare.slices()
        for orphan in orphans:
            if slices is not None:
                await slices.pace()
            await lobby.wait_until_gone(orphan.header.id)  # We may only just have lost it.
            if lobby.closed:  # The rest are freed when we leave the registry.
                return
            with Boundary(lobby.metrics, "recovery", orphan.header.id):
                await self._take_up(orphan, slices)

    async def _take_up(self, orphan: Orphan, slices: Slices | None) -> None:
        lobby, header, journal = self._lobby, orphan.header, None
        self._set_aside_until.pop(header.id, None)
        lobby.set_aside.pop(header.id, None)
        if header.kind not in lobby.kinds:
            await self._set_aside(orphan, f"the plug-in for {header.kind} is not installed")
            return
        try:
            journal = await self._reopen(orphan, slices)
            if lobby.closed:
                return
            lobby.host(journal, "game recovered")
        except UnknownVersion as error:
            await self._set_aside(orphan, str(error))
        except Unavailable as error:
            await self._set_aside(orphan, str(error), _TRY_AGAIN_AFTER_S)
        except Exception as error:
            lobby.metrics.errors.labels("recovery").inc()
            log.error("a stored game cannot go on", game=header.id, cause=str(error) or repr(error))
            await self._store.write([_failure(orphan, journal)])
        else:
            if orphan.damage:
                lobby.metrics.errors.labels("recovery").inc()
                event = "a stored game goes on from before damage"
                log.error(event, game=header.id, cause=orphan.damage)

    async def _reopen(self, orphan: Orphan, slices: Slices | None) -> Journal:
        if not orphan.snapshot:
            raise ValueError(orphan.damage)
        orphan = replace(orphan, snapshot=unwrap_snapshot(orphan.snapshot))
        rules = self._lobby.kinds[orphan.header.kind].rules.of(orphan.snapshot)
        record, count = msgspec.msgpack.decode(orphan.record, type=Record), 0
        if slices is not None and len(orphan.snapshot) > _LARGE_STATE_BYTES:
            world = await self._lobby.spare.in_thread(rules.restore, orphan.snapshot)
        else:
            world = rules.restore(orphan.snapshot)
        for entry in formats.read_parts(rules, orphan.parts):
            if slices is not None:
                await slices.pace()
            formats.apply(world, entry)
            count += 1
        return Journal.reopen(orphan, record, world, count)

    async def _set_aside(self, orphan: Orphan, cause: str, for_s: float = math.inf) -> None:
        header = orphan.header
        self._lobby.set_aside[header.id] = cause
        if not header.house:  # Those never wait among the others.
            self._set_aside_until[header.id] = trio.current_time() + for_s
        self._explain(header.kind, cause)
        await self._store.release([header.id])

    def _explain(self, kind: str, cause: str, **facts: object) -> None:
        if (kind, cause) not in self._explained:
            self._explained.add((kind, cause))
            log.warning("stored games must wait", kind=kind, cause=cause, **facts)


def _failure(orphan: Orphan, journal: Journal | None) -> Write:
    """With the scores and the replay, if the game could be read."""
    header = orphan.header
    if journal is not None:
        journal.finish(failed=True, on_fault=lambda _: None)  # The first fault has been logged.
        return only_write(journal.take_progress())
    result = Report(header.id, header.kind, GameState.FAILED, 0, [], access=_access_of(orphan))
    return Write(header, [], result=stored_result(result))


def _access_of(orphan: Orphan) -> Access:
    """If its record is damaged nothing says, but then its result tells only its id and kind."""
    try:
        return msgspec.msgpack.decode(orphan.record, type=Record).access
    except msgspec.DecodeError:
        return PUBLIC
