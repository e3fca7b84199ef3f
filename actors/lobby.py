"""Creates, finds and ends games. Nothing else does."""

import itertools
import secrets
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import structlog
import trio

from actors.game import Game, Report, Services
from actors.kind import Attach, Entrant, GameKind, Unavailable
from actors.messages import Why
from actors.metrics import KindMetrics, Metrics
from actors.metronome import Metronome
from actors.supervision import start_apart
from worlds.settings import BadSetting, unknown_name, with_changes

log = structlog.get_logger()

REPORTS_KEPT = 2000  # Of ended games. When full, the oldest is forgotten.
_SEED_BITS = 53  # What JavaScript's numbers hold exactly.


class Lobby:
    def __init__(self, nursery: trio.Nursery, kinds: Iterable[GameKind], metrics: Metrics) -> None:
        self._nursery = nursery
        self.metrics = metrics
        self.metronome = Metronome()
        self.kinds = {kind.name: kind for kind in kinds}
        self._services = {
            name: Services(kind, self.metronome, metrics, KindMetrics(metrics, name))
            for name, kind in self.kinds.items()
        }
        self._numbers = itertools.count(1)
        self._entries: dict[str, tuple[int, Game | Report]] = {}  # In order of creation.
        self._ended: deque[str] = deque()
        self.closing = False

    def create(
        self,
        kind_name: str,
        changes: Mapping[str, Any] | None = None,
        *,
        seed: int | None = None,
        entrants: Sequence[Entrant] = (),
        attach: Attach | None = None,
    ) -> Game:
        """Starts a game whole, or raises `BadSetting` or `Unavailable` and starts nothing.

        `changes` override the kind's default settings, and `attach` its wire.
        """
        if self.closing:
            raise Unavailable(Why.SHUTDOWN.value)
        if kind_name not in self.kinds:
            raise BadSetting("game", unknown_name(kind_name, self.kinds))
        kind = self.kinds[kind_name]
        if entrants and not kind.takes_entrants:
            raise BadSetting("bots", f"{kind.name} games take no bots from outside")
        if seed is None:
            seed = secrets.randbits(_SEED_BITS)
        try:
            settings = with_changes(kind.defaults, changes) if changes else kind.defaults
            services = self._services[kind_name]
            game = Game(services, secrets.token_hex(8), settings, seed, len(entrants))
        except BadSetting as error:
            raise error.under("settings") from None
        game.wire = (attach or kind.attach)(game)
        for index, entrant in enumerate(entrants):
            try:
                game.wire.add_bot(entrant)
            except BadSetting as error:
                raise error.under(f"bots[{index}]") from None
        self._entries[game.id] = next(self._numbers), game
        start_apart(self._nursery, partial(self._host, game))
        return game

    def find(self, game_id: str) -> Game | None:
        """The game, while it is live."""
        _, entry = self._entries.get(game_id, (0, None))
        return entry if isinstance(entry, Game) and entry.ending is None else None

    def report(self, game_id: str) -> Report | None:
        _, entry = self._entries.get(game_id, (0, None))
        return entry.report() if isinstance(entry, Game) else entry

    def reports(
        self, after: int = 0, kind: str | None = None, state: str | None = None
    ) -> Iterator[tuple[int, Report]]:
        """Oldest first, each with its number. Do not wait while iterating."""
        for number, entry in self._entries.values():
            name = entry.kind.name if isinstance(entry, Game) else entry.kind
            if number > after and kind in (None, name) and state in (None, entry.state):
                yield number, entry.report() if isinstance(entry, Game) else entry

    async def close(self) -> None:
        """Takes no more games, ends the live ones, and waits until their clients are told."""
        self.closing = True
        games = [entry for _, entry in self._entries.values() if isinstance(entry, Game)]
        for game in games:
            game.end(Why.SHUTDOWN)
        for game in games:
            await game.closed.wait()

    async def _host(self, game: Game) -> None:
        log.info("game created", game=game.id, kind=game.kind.name)
        await game.run()
        report = game.report()
        self._entries[game.id] = self._entries[game.id][0], report
        self._ended.append(game.id)
        if len(self._ended) > REPORTS_KEPT:
            del self._entries[self._ended.popleft()]
        self.metrics.games_ended.labels(report.kind, report.state).inc()
        log.info("game ended", game=game.id, state=report.state.value, tick=report.tick)
        game.closed.set()


@asynccontextmanager
async def open_lobby(kinds: Iterable[GameKind], metrics: Metrics) -> AsyncIterator[Lobby]:
    """Leaving the block cancels whatever still runs; `Lobby.close` first is the polite way."""
    async with trio.open_nursery() as nursery:
        lobby = Lobby(nursery, kinds, metrics)
        nursery.start_soon(lobby.metronome.run)
        yield lobby
        nursery.cancel_scope.cancel()
