"""Wires competitions into a server."""

import secrets

import structlog
import trio
from quart import Blueprint

from actors.competition.director import Director, MatchRules
from actors.competition.state import NOT_RUNNING, CompetitionState
from actors.runtime.lobby import Lobby
from actors.storage.store import StoreError
from protocols.arena.diagnosis import DiagnosisRoutes
from protocols.arena.opponents import OPPONENTS
from protocols.competition.access import CompetitionAccess
from protocols.competition.bots import BotRoutes
from protocols.competition.contests import ContestRoutes
from protocols.transport.addresses import Addresses
from protocols.wires.options import WireOptions
from tickhall.config.settings import ServerSettings
from worlds.arena.settings import ArenaSettings
from worlds.contract.rng import Rng

log = structlog.get_logger()

_LOAD_AGAIN_AFTER_S = 2.0


def arena_match_rules(defaults: ArenaSettings) -> MatchRules:
    return MatchRules(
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
        self._lobby, self._match_rules = lobby, arena_match_rules(settings.arena)
        self._access = access = CompetitionAccess(
            settings.competition, rate_limits=options.rate_limits
        )
        self.blueprints: list[Blueprint] = [
            BotRoutes(access).blueprint(),
            DiagnosisRoutes(access, lobby).blueprint(),
            ContestRoutes(access, addresses).blueprint(),
        ]

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        """Runs on one node at a time, until it is cancelled. It may then be run again."""
        try:
            director = self._access.running = await self._load()
            task_status.started()  # Even if that failed: games need no competition.
            while director is None:
                await trio.sleep(_LOAD_AGAIN_AFTER_S)
                director = self._access.running = await self._load()
            await director.run()
        finally:
            self._access.running, self._access.excuse = None, NOT_RUNNING

    async def _load(self) -> Director | None:
        try:
            competition = await CompetitionState.load(self._lobby.archive)
            rng = Rng(secrets.randbits(64))
            director = Director(
                self._lobby, competition, self._match_rules, self._access.settings, rng
            )
            await director.roster.add_opponents(self._match_rules.opponents)
        except StoreError as error:
            if (excuse := f"competitions cannot start: {error}") != self._access.excuse:
                log.error("competitions cannot start", cause=str(error))
            self._access.excuse = excuse
            return None
        return director
