"""Creates, recovers, finds and ends games. Nothing else does.

A game is shown as ended only once the store has its result. Until then the lobby keeps it.
"""

import math
import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from operator import attrgetter
from typing import Any

import structlog
import trio
from msgspec import Struct

from actors.runtime.archive import STORE_WITHIN_S, Archive
from actors.runtime.handle import Game, Services
from actors.runtime.kind import Attach, Entrant, GameKind, Unavailable
from actors.runtime.messages import Reason
from actors.runtime.metrics import KindMetrics, Metrics
from actors.runtime.metronome import Metronome
from actors.runtime.store_writer import SAVE_EVERY_S
from actors.runtime.supervision import Boundary, start_apart
from actors.storage.formats import Record, Report
from actors.storage.journal import Journal
from actors.storage.store import GameHeader, Orphan, Query, Retention, Store, StoreError
from worlds.contract.settings import BadSetting, unknown_name, with_changes
from worlds.contract.world import AnyWorld

log = structlog.get_logger()

_SEED_BITS = 53  # What JavaScript's numbers hold exactly.
_GAMES_A_TURN = 250
_RECOVERY_TURN_S = 0.01
KEEP_ALL = Retention(float("inf"), 2**62, 2**62)


_number_of = attrgetter("number")


def new_game_id() -> str:
    return secrets.token_hex(8)


class Draft(Struct, frozen=True):
    """A game that has been checked and laid out, and not yet started."""

    kind: GameKind
    world: AnyWorld
    seed: int
    entrants: Sequence[Entrant]


class Lobby:
    def __init__(
        self, nursery: trio.Nursery, kinds: Iterable[GameKind], store: Store, metrics: Metrics
    ) -> None:
        self._nursery, self.metrics = nursery, metrics
        self.metronome = Metronome()
        self.archive = Archive(store, metrics, self._give_up)
        self.kinds = {kind.name: kind for kind in kinds}
        self._services = {
            name: Services(kind, self.metronome, metrics, KindMetrics(metrics, name))
            for name, kind in self.kinds.items()
        }
        self.games: dict[str, Game] = {}  # In order of creation. For others to read only.
        self._gone: dict[str, trio.Event] = {}
        self._labelled: dict[str, str] = {}  # The id of the latest game with each label.
        self._last_number = 0
        self._closed = False
        self.refusal: str | None = None  # Why no new game is taken.
        self.outage: str | None = None  # The same, while the store is away.
        self.admit_game: Callable[[], None] = lambda: None  # It may raise `Unavailable`.

    def draft(
        self,
        kind_name: str,
        changes: Mapping[str, Any] | None = None,
        seed: int | None = None,
        entrants: Sequence[Entrant] = (),
    ) -> Draft:
        """Raises `BadSetting`. It may be slow, as for a large map, and is safe in a thread."""
        if kind_name not in self.kinds:
            raise BadSetting("game", unknown_name(kind_name, self.kinds))
        kind = self.kinds[kind_name]
        if entrants and not kind.takes_entrants:
            raise BadSetting("bots", f"{kind.name} games take no bots from outside")
        seed = secrets.randbits(_SEED_BITS) if seed is None else seed
        try:
            settings = with_changes(kind.defaults, changes) if changes else kind.defaults
            return Draft(kind, kind.rules.create(settings, seed, len(entrants)), seed, entrants)
        except BadSetting as error:
            raise error.under("settings") from None

    def start(
        self, draft: Draft, *, attach: Attach | None = None, label: str = "", game_id: str = ""
    ) -> Game:
        """Starts a game whole, or raises `BadSetting` or `Unavailable` and starts nothing.

        `attach` overrides the kind's wire. A `label` marks a game that the server keeps going.
        A `game_id` from `new_game_id` lets a caller store the id before the game exists.
        """
        if reason := self.refusal or self.outage:
            raise Unavailable(reason)
        if not label:
            self.admit_game()
        self._last_number = max(self._last_number + 1, time.time_ns() // 1000)
        header = GameHeader(
            game_id or new_game_id(), self._last_number, draft.kind.name, house=bool(label)
        )
        journal = Journal(header, Record(draft.seed, label), draft.world, lambda _: None)
        game = Game(self._services[header.kind], journal)
        game.wire = (attach or draft.kind.attach)(game)
        for index, entrant in enumerate(draft.entrants):
            try:
                game.wire.add_bot(entrant)
            except BadSetting as error:
                raise error.under(f"bots[{index}]") from None
        game.spawn("journal", partial(self._save_once_seated, game))
        self._admit(game, "game created")
        return game

    def create(
        self, kind_name: str, changes: Mapping[str, Any] | None = None, **options: Any
    ) -> Game:
        """Drafts and starts in one go. The options are those of the two."""
        drafting = {name: options.pop(name) for name in ("seed", "entrants") if name in options}
        return self.start(self.draft(kind_name, changes, **drafting), **options)

    async def recover(
        self,
        orphans: Iterable[Orphan],
        attach_by_label: Mapping[str, Attach],
        *,
        at_once: bool = False,
    ) -> None:
        """Takes up games that the store has given us. One that cannot go on stops no other.

        Unless it is `at_once`, running games get turns meanwhile, but never most of the time.
        """
        give_way_at = math.inf if at_once else trio.current_time() + _RECOVERY_TURN_S
        for orphan in orphans:
            if (paused_at := trio.current_time()) > give_way_at:
                await trio.lowlevel.checkpoint()
                now = trio.current_time()
                give_way_at = now + max(_RECOVERY_TURN_S, now - paused_at)
            await self._wait_until_gone(orphan.header.id)  # We may only just have lost it.
            if self._closed:  # The rest are freed when we leave the registry.
                return
            with Boundary(self.metrics, "recovery", orphan.header.id):
                services = self._services[orphan.header.kind]
                if journal := await self.archive.reopen(orphan, services.kind.rules):
                    game = Game(services, journal)
                    game.wire = attach_by_label.get(game.record.label, game.kind.attach)(game)
                    self._last_number = max(self._last_number, orphan.header.number)
                    self._admit(game, "game recovered")

    def find(self, game_id: str) -> Game | None:
        """The game, while it is live."""
        game = self.games.get(game_id)
        return game if game is not None and game.ending is None else None

    def find_labelled(self, label: str) -> Game | None:
        return self.find(self._labelled.get(label, ""))

    async def report(self, game_id: str) -> Report | None:
        game = self.games.get(game_id)
        return game.report() if game else await self.archive.result(game_id)

    async def live_reports(self, query: Query) -> list[tuple[int, Report]]:
        """Of the games in this process, in order, each with its number."""
        games = sorted(self.games.values(), key=_number_of, reverse=query.newest_first)
        found: list[tuple[int, Report]] = []
        for looked_at, game in enumerate(games, 1):
            if query.comes_next(game.number) and game.matches(query):
                found.append((game.number, game.report()))
            if len(found) == query.limit:
                break
            if looked_at % _GAMES_A_TURN == 0:
                await trio.lowlevel.checkpoint()
        return found

    async def outcome(self, game_id: str) -> Report | None:
        """Waits for a game's stored result. None if there is no such game. Raises `StoreError`."""
        await self._wait_until_gone(game_id)
        while await self.archive.locate(game_id):  # noqa: ASYNC110
            await trio.sleep(SAVE_EVERY_S)
        return await self.archive.result(game_id)

    async def confirm(self, game: Game) -> Report:
        """Waits until all that was sent to a game is done and stored. Raises `StoreError`."""
        await game.settled()
        if game.ending is None:
            report = game.report()
            await self.archive.save(game.journal)
            return report
        with trio.move_on_after(STORE_WITHIN_S):
            await self._wait_until_gone(game.id)
        if game.id in self.games or not (result := await self.archive.result(game.id)):
            raise StoreError(f"the game's result is not stored yet: {game.ending.value}")
        return result

    async def put_down(self, games: Sequence[Game]) -> None:
        """Stops games here, and waits until the store has all that they need to go on."""
        for game in games:
            game.end(Reason.SHUTDOWN)
        for game in games:
            await self._wait_until_gone(game.id)

    async def close(self) -> bool:
        """Stops every game, to go on after the next start. False if some play was not saved."""
        self._closed, self.refusal = True, Reason.SHUTDOWN.value
        with trio.move_on_after(STORE_WITHIN_S):
            await self.put_down(list(self.games.values()))
        if self.games:
            log.error("stopping with play unsaved", games=len(self.games))
        return not self.games

    async def _wait_until_gone(self, game_id: str) -> None:
        if (gone := self._gone.get(game_id)) is not None:
            await gone.wait()

    def _give_up(self, journal: Journal) -> None:
        log.warning("the store has given a game to another owner", game=journal.header.id)
        self.metrics.games_moved.labels("lost").inc()
        if (game := self.games.get(journal.header.id)) and game.journal is journal:
            game.end(Reason.SHUTDOWN)

    def _admit(self, game: Game, event: str) -> None:
        log.info(event, game=game.id, kind=game.kind.name, tick=game.journal.world.state.tick)
        self.games[game.id], self._gone[game.id] = game, trio.Event()
        self._labelled[game.record.label] = game.id
        start_apart(self._nursery, partial(self._host, game))

    async def _save_once_seated(self, game: Game) -> None:
        """Stored without its entrants, a game would come back from a crash to wait for ever."""
        await game.settled()
        game.journal.on_change = self.archive.writer.note_change
        game.journal.record_changed()

    async def _host(self, game: Game) -> None:
        await game.run()
        result = None if game.ending is Reason.SHUTDOWN else game.result()
        if result is not None:
            game.journal.finish(result)
        if await self.archive.save_for_good(game.journal) and result is not None:
            self.metrics.games_ended.labels(result.kind, result.state).inc()
            log.info("game ended", game=game.id, state=result.state.value, tick=result.tick)
        del self.games[game.id]
        self._gone.pop(game.id).set()


@asynccontextmanager
async def open_lobby(
    kinds: Iterable[GameKind], store: Store, metrics: Metrics, retention: Retention = KEEP_ALL
) -> AsyncIterator[Lobby]:
    """Leaving the block cancels whatever still runs; `Lobby.close` first is the polite way."""
    async with trio.open_nursery() as nursery:
        lobby = Lobby(nursery, kinds, store, metrics)
        nursery.start_soon(lobby.metronome.run)
        nursery.start_soon(lobby.archive.writer.run, retention)
        yield lobby
        nursery.cancel_scope.cancel()
