"""Creates, recovers, finds and ends games. Nothing else does.

A game is shown as ended only once the store has its result. Until then the lobby keeps it.
"""

import secrets
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any

import structlog
import trio
from msgspec import Struct

from actors.archive import STORE_WITHIN_S, Archive
from actors.game import Game, Services
from actors.kind import Attach, Entrant, GameKind, Unavailable
from actors.messages import Why
from actors.metrics import KindMetrics, Metrics
from actors.metronome import Metronome
from actors.storage.formats import GameState, Record, Report
from actors.storage.journal import Journal
from actors.storage.store import Query, Retention, Store, StoreError, Title
from actors.supervision import Boundary, start_apart
from worlds.settings import BadSetting, unknown_name, with_changes
from worlds.world import AnyWorld

log = structlog.get_logger()

_SEED_BITS = 53  # What JavaScript's numbers hold exactly.
_ENDED = (GameState.FINISHED, GameState.FAILED)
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
        self.refusal: str | None = None  # Why no new game is taken.
        self.admit_game: Callable[[], None] = lambda: None  # It may raise `Unavailable`.
        self._closing = False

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
        if self.refusal is not None:
            raise Unavailable(self.refusal)
        if not label:
            self.admit_game()
        self._last_number = max(self._last_number + 1, time.time_ns() // 1000)
        title = Title(game_id or new_game_id(), self._last_number, draft.kind.name)
        note_change = self.archive.scribe.note_change
        journal = Journal(title, Record(draft.seed, label), draft.world, note_change)
        game = Game(self._services[title.kind], journal)
        game.wire = (attach or draft.kind.attach)(game)
        for index, entrant in enumerate(draft.entrants):
            try:
                game.wire.add_bot(entrant)
            except BadSetting as error:
                raise error.under(f"bots[{index}]") from None
        journal.record_changed()
        self._admit(game, "game created")
        return game

    def create(
        self, kind_name: str, changes: Mapping[str, Any] | None = None, **options: Any
    ) -> Game:
        """Drafts and starts in one go. The options are those of the two."""
        drafting = {name: options.pop(name) for name in ("seed", "entrants") if name in options}
        return self.start(self.draft(kind_name, changes, **drafting), **options)

    async def recover(self, attach_by_label: Mapping[str, Attach]) -> None:
        """Takes up the store's live games. One that cannot go on stops no other."""
        for orphan in await self.archive.store.adopt():
            with Boundary(self.metrics, "recovery", orphan.title.id):
                services = self._services[orphan.title.kind]
                if journal := await self.archive.reopen(orphan, services.kind.rules):
                    game = Game(services, journal)
                    game.wire = attach_by_label.get(game.record.label, game.kind.attach)(game)
                    self._last_number = max(self._last_number, orphan.title.number)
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

    def live_reports(self, query: Query) -> dict[int, Report]:
        """Of the games in this process, by number."""
        games = sorted(self.games.values(), key=_number_of, reverse=query.newest_first)
        found = (game for game in games if query.comes_next(game.number) and game.matches(query))
        return {game.number: game.report() for game in islice(found, query.limit)}

    async def reports(self, query: Query) -> list[tuple[int, Report]]:
        """In order, each with its number."""
        found = self.live_reports(query)  # First, or a game that ends meanwhile is in neither.
        if query.state in (None, "ended", *_ENDED) and not query.search:
            found |= await self.archive.results(query)
        return sorted(found.items(), reverse=query.newest_first)[: query.limit]

    async def outcome(self, game_id: str) -> Report | None:
        """Waits for a game's stored result. None if there is no such game. Raises `StoreError`."""
        if (gone := self._gone.get(game_id)) is not None:
            await gone.wait()
        if (result := await self.archive.result(game_id)) is None and self._closing:
            await trio.sleep_forever()  # It may be one of those that go on after the next start.
        return result

    async def confirm(self, game: Game) -> Report:
        """Waits until all that was sent to a game is done and stored. Raises `StoreError`."""
        await game.settled()
        if game.ending is None:
            report = game.report()
            await self.archive.save(game.journal)
            return report
        if (gone := self._gone.get(game.id)) is not None:
            with trio.move_on_after(STORE_WITHIN_S):
                await gone.wait()
        if game.id in self.games or not (result := await self.archive.result(game.id)):
            raise StoreError(f"the game's result is not stored yet: {game.ending.value}")
        return result

    async def close(self) -> bool:
        """Stops every game, to go on after the next start. False if some play was not saved."""
        self.refusal, self._closing = Why.SHUTDOWN.value, True
        for game in self.games.values():
            game.end(Why.SHUTDOWN)
        with trio.move_on_after(STORE_WITHIN_S):
            for gone in list(self._gone.values()):
                await gone.wait()
        if self.games:
            log.error("stopping with play unsaved", games=len(self.games))
        return not self.games

    def _give_up(self, game_id: str) -> None:
        log.error("the store has given a game to another owner", game=game_id)
        if game := self.games.get(game_id):
            game.end(Why.SHUTDOWN)

    def _admit(self, game: Game, event: str) -> None:
        log.info(event, game=game.id, kind=game.kind.name, tick=game.journal.world.state.tick)
        self.games[game.id], self._gone[game.id] = game, trio.Event()
        self._labelled[game.record.label] = game.id
        start_apart(self._nursery, partial(self._host, game))

    async def _host(self, game: Game) -> None:
        await game.run()
        result = None if game.ending is Why.SHUTDOWN else game.result()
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
        nursery.start_soon(lobby.archive.scribe.run, retention)
        yield lobby
        nursery.cancel_scope.cancel()
