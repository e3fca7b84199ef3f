"""Holds this process's live games, from their start until the store has their end.

A game is shown as ended only once the store has its result. Until then the lobby keeps it.
"""

import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import structlog
import trio

from actors.runtime.archive import STORE_WITHIN_S, Archive
from actors.runtime.bots import BotThreads
from actors.runtime.channels import LazyEvent
from actors.runtime.drafts import Draft
from actors.runtime.events import GAME_CREATED, GAME_ENDED, Event, EventLog
from actors.runtime.handle import Attach, GameHandle
from actors.runtime.kind import Entrant, GameKind, Unavailable
from actors.runtime.last_saves import LastSaves
from actors.runtime.metrics import KindMetrics
from actors.runtime.metronome import Metronome
from actors.runtime.services import Services
from actors.runtime.spare_time import SpareTime
from actors.runtime.store_writer import StoreWriter
from actors.runtime.supervision import start_apart
from actors.runtime.updates import Reason
from actors.runtime.world_actor import WorldActor
from actors.storage.access import PUBLIC, Access
from actors.storage.formats import Record, Room
from actors.storage.journal import Journal
from actors.storage.store import GameHeader, Retention, Store
from worlds.contract.settings import BadSetting

log = structlog.get_logger()

KEEP_ALL = Retention(float("inf"), 2**62, 2**62)
_FAREWELL_S = 1.0  # How long wires get to pass on a game's last words.

Admission = Callable[[int], None]  # Given the number of live games. It may raise `Unavailable`.


class Lobby:
    def __init__(
        self,
        nursery: trio.Nursery,
        store: Store,
        metronome: Metronome,
        spare: SpareTime,
        admission: Admission,
    ) -> None:
        self._nursery, self._admission = nursery, admission
        self.metronome, self.metrics = metronome, metronome.metrics
        self.spare = spare
        self.archive = Archive(store, self.spare)
        self.events = EventLog(self.archive, self.metrics)
        self.writer = StoreWriter(store, self.metrics, self._give_up)
        self._last_saves = LastSaves(self.writer, self.metrics)
        self.kinds: dict[str, GameKind] = {}
        self._services: dict[str, Services] = {}
        self._wires: dict[str, Sequence[Attach]] = {}
        self.games: dict[str, GameHandle] = {}  # In order of creation. For others to read only.
        self.set_aside: dict[str, str] = {}  # Stored games that cannot go on here yet, and why.
        self._gone: dict[str, LazyEvent] = {}
        self._labelled: dict[str, str] = {}  # The id of the latest game with each label.
        self._last_number = 0
        self.closed = False
        self.refusal: str | None = None  # Why no new game is taken.
        self.outage: str | None = None  # The same, while the store is away.

    def register(self, kind: GameKind, wires: Sequence[Attach]) -> None:
        """Each of the `wires` is attached to each game of this kind."""
        self.kinds[kind.name], self._wires[kind.name] = kind, wires
        threads = BotThreads(self._nursery, self.spare)
        shared = self.metronome, self.metrics, KindMetrics(self.metrics, kind.name)
        channels = self.writer.saves, self.events.channel
        self._services[kind.name] = Services(kind, *shared, self.spare, threads, *channels)

    def create(
        self,
        kind_name: str,
        changes: Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        entrants: Sequence[Entrant] = (),
        label: str = "",
        note: str = "",
        room: Room | None = None,
        access: Access = PUBLIC,
    ) -> GameHandle:
        """Drafts a game and starts it. With a `room`, `changes` are to the `room_settings`."""
        if room is not None and kind_name in self.kinds:
            changes = {**self.kinds[kind_name].room_settings, **(changes or {})}
        draft = Draft(self.kinds, kind_name, changes, seed, entrants)
        return self.start(draft, label=label, note=note, room=room, access=access)

    def check_room(self, *, is_house_game: bool = False) -> None:
        """Raises `Unavailable` if a new game would be refused now."""
        if reason := self.refusal or self.outage:
            raise Unavailable(reason)
        if not is_house_game:
            self._admission(len(self.games))

    def start(
        self,
        draft: Draft,
        *,
        label: str = "",
        note: str = "",
        game_id: str = "",
        room: Room | None = None,
        access: Access = PUBLIC,
    ) -> GameHandle:
        """Starts a game whole, or raises `BadSetting` or `Unavailable` and starts nothing.

        A `label` marks a game that the server keeps going, and a `note` is for its wires.
        A `game_id` from the store lets a caller store the id before the game exists.
        """
        self.check_room(is_house_game=bool(label))
        number = max(self._last_number + 1, time.time_ns() // 1000)
        game_id = game_id or self.archive.store.new_game_id()
        header = GameHeader(game_id, number, draft.kind.name, house=bool(label))
        record = Record(
            draft.seed, label, note=note, room=room, access=access, custom=draft.is_custom
        )
        journal = Journal(header, record, draft.take_world())
        game = self.host(journal, "game created", draft.entrants)
        self.events.publish(Event(type=GAME_CREATED, game=game.report()))
        return game

    def host(self, journal: Journal, event: str, entrants: Sequence[Entrant] = ()) -> GameHandle:
        """Gives a journal to a new world actor. If that raises, nothing has started."""
        services = self._services[journal.header.kind]
        actor = WorldActor(journal, services)
        game = GameHandle(actor.ref, services, journal)
        game.attachments += [attach(game) for attach in self._wires[game.kind.name]]
        for index, entrant in enumerate(entrants):
            try:
                game.add_bot(entrant)
            except BadSetting as error:
                raise error.under(f"bots[{index}]") from None
        log.info(event, game=game.id, kind=game.kind.name, tick=game.summary.tick)
        self.games[game.id], self._gone[game.id] = game, LazyEvent()
        self._labelled[game.label] = game.id
        self._last_number = max(self._last_number, game.number)
        start_apart(
            self._nursery, partial(self._run, game, actor), f"{game.kind.name} game {game.id}"
        )
        return game

    def find(self, game_id: str) -> GameHandle | None:
        """The game, while it is live."""
        game = self.games.get(game_id)
        return game if game is not None and game.ending is None else None

    def find_labelled(self, label: str) -> GameHandle | None:
        return self.find(self._labelled.get(label, ""))

    async def put_down(self, games: Sequence[GameHandle]) -> None:
        """Stops games here, and waits until the store has all that they need to go on."""
        for game in games:
            game.end(Reason.SHUTDOWN)
        for game in games:
            await self.wait_until_gone(game.id)

    async def close(self) -> bool:
        """Stops every game, to go on after the next start. False if some play was not saved."""
        self.closed, self.refusal = True, Reason.SHUTDOWN.value
        with trio.move_on_after(STORE_WITHIN_S):
            await self.put_down(list(self.games.values()))
        if self.games:
            log.error("stopping with play unsaved", games=len(self.games))
        return not self.games

    async def wait_until_gone(self, game_id: str) -> None:
        if (gone := self._gone.get(game_id)) is not None:
            await gone.wait()

    def _give_up(self, game_id: str) -> None:
        log.warning("the store has given a game to another owner", game=game_id)
        self.metrics.games_moved.labels("lost").inc()
        if game := self.games.get(game_id):
            game.end(Reason.SHUTDOWN)

    async def _run(self, game: GameHandle, actor: WorldActor) -> None:
        game.tasks.open(self._nursery)
        await actor.run()
        game.over.set()
        await game.tasks.close(_FAREWELL_S)
        # They refer to the game, and the cycle would wait for the collector.
        game.attachments, game.clients = [], {}
        game.closed.set()
        if not self.closed:  # Many may end at once.
            await self.spare.turn()
        result = await actor.save_the_end()
        if await self._last_saves.save(game.id, has_ended=bool(result)) and result:
            self.metrics.games_ended.labels(result.kind, result.state).inc()
            self.events.publish(Event(type=GAME_ENDED, game=result))
            log.info("game ended", game=game.id, state=result.state.value, tick=result.tick)
        del self.games[game.id]
        self._gone.pop(game.id).set()


@asynccontextmanager
async def open_lobby(
    store: Store,
    metronome: Metronome,
    retention: Retention = KEEP_ALL,
    admission: Admission = lambda _: None,
    spare: SpareTime | None = None,
) -> AsyncIterator[Lobby]:
    """Leaving the block cancels whatever still runs; `Lobby.close` first is the polite way."""
    async with trio.open_nursery() as nursery:
        lobby = Lobby(nursery, store, metronome, spare or SpareTime(), admission)
        nursery.start_soon(metronome.run)
        nursery.start_soon(lobby.spare.run)
        nursery.start_soon(lobby.writer.run, retention)
        yield lobby
        nursery.cancel_scope.cancel()
