"""Wires competitions into a server."""

import secrets
from pkgutil import resolve_name

import structlog
import trio
from quart import Blueprint

from actors.competition.director import Director, MatchRules
from actors.competition.match_games import MatchGames
from actors.competition.state import NOT_RUNNING, CompetitionState
from actors.runtime.lobby import Lobby
from actors.storage.node_registry import NodeRegistry
from actors.storage.store import StoreError
from protocols.competition.access import CompetitionAccess
from protocols.competition.bots import BotRoutes
from protocols.competition.contests import ContestRoutes
from protocols.transport.addresses import Addresses
from protocols.wires.options import WireOptions
from tickhall.config.fields import ServerSettings
from tickhall.config.plugins import competition_game
from worlds.contract.rng import Rng

log = structlog.get_logger()

_LOAD_AGAIN_AFTER_S = 2.0


def match_rules(lobby: Lobby) -> MatchRules:
    plugin, competitions = competition_game()
    usual = competitions.usual(lobby.kinds[plugin.name].defaults)
    opponents = {url.replace(":", "-"): url for url in competitions.opponents}
    return MatchRules(game=plugin.name, usual=usual, fixed=competitions.fixed, opponents=opponents)


class Competition:
    def __init__(
        self,
        settings: ServerSettings,
        lobby: Lobby,
        addresses: Addresses,
        options: WireOptions,
        games: MatchGames,
        registry: NodeRegistry,
    ) -> None:
        self._games = games
        self._lobby, self._match_rules = lobby, match_rules(lobby)
        plugin, competitions = competition_game()
        built_in = [*plugin.bots, *competitions.opponents]
        self._access = access = CompetitionAccess(settings.competition, options, built_in)
        self.blueprints: list[Blueprint] = [
            BotRoutes(access, registry).blueprint(),
            resolve_name(competitions.routes)(access, lobby),
            ContestRoutes(access, addresses).blueprint(),
        ]

    def use(self, settings: ServerSettings) -> None:
        self._access.settings, self._match_rules = settings.competition, match_rules(self._lobby)
        if (director := self._access.running) is not None:
            director.use(settings.competition, self._match_rules)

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
            competition = await CompetitionState.load(self._lobby.archive, self._lobby.spare)
            rng = Rng(secrets.randbits(64))
            director = Director(
                self._lobby, competition, self._match_rules, self._access.settings, rng, self._games
            )
            await director.prepare()
        except StoreError as error:
            if (excuse := f"competitions cannot start: {error}") != self._access.excuse:
                log.error("competitions cannot start", cause=str(error))
            self._access.excuse = excuse
            return None
        return director
