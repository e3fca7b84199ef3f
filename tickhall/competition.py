"""Wires competitions into a server."""

import secrets

import structlog
import trio
from quart import Blueprint

from actors.competition.director import Director, Discipline
from actors.competition.ledger import NOT_RUNNING, Ledger
from actors.lobby import Lobby
from actors.storage.store import StoreError
from protocols.addresses import Addresses
from protocols.arena.opponents import OPPONENTS
from protocols.competition.bots import BotRoutes
from protocols.competition.contests import ContestRoutes
from protocols.competition.desk import Desk
from protocols.competition.diagnosis import DiagnosisRoutes
from protocols.options import WireOptions
from tickhall.settings import ServerSettings
from worlds.arena.settings import ArenaSettings
from worlds.rng import Rng

log = structlog.get_logger()

_LOAD_AGAIN_AFTER_S = 2.0


def arena_discipline(defaults: ArenaSettings) -> Discipline:
    return Discipline(
        game="arena",
        # With no penalty, always answering 1 beats bots that dodge.
        usual={"pace": "fast", "suicide_penalty": defaults.suicide_penalty or 1},
        fixed={"min_players": 1},
        opponents={url.replace(":", "-"): url for url in OPPONENTS},
    )


class Competition:
    def __init__(
        self, settings: ServerSettings, lobby: Lobby, addresses: Addresses, options: WireOptions
    ) -> None:
        self._lobby, self._discipline = lobby, arena_discipline(settings.arena)
        self._desk = desk = Desk(settings.competition, rate_limits=options.rate_limits)
        self.blueprints: list[Blueprint] = [
            BotRoutes(desk).blueprint(),
            DiagnosisRoutes(desk, lobby).blueprint(),
            ContestRoutes(desk, addresses).blueprint(),
        ]

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        """Runs on one node at a time, until it is cancelled. It may then be run again."""
        try:
            director = self._desk.running = await self._load()
            task_status.started()  # Even if that failed: games need no competition.
            while director is None:
                await trio.sleep(_LOAD_AGAIN_AFTER_S)
                director = self._desk.running = await self._load()
            await director.run()
        finally:
            self._desk.running, self._desk.excuse = None, NOT_RUNNING

    async def _load(self) -> Director | None:
        try:
            ledger = await Ledger.load(self._lobby.archive)
            rng = Rng(secrets.randbits(64))
            director = Director(self._lobby, ledger, self._discipline, self._desk.settings, rng)
            await director.roster.add_opponents(self._discipline.opponents)
        except StoreError as error:
            if (excuse := f"competitions cannot start: {error}") != self._desk.excuse:
                log.error("competitions cannot start", cause=str(error))
            self._desk.excuse = excuse
            return None
        return director
