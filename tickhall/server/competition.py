"""Wires competitions into a server, one for each game that can have them."""

import secrets
from functools import partial

import structlog
import trio
from quart import Blueprint

from actors.cluster.leader import Job
from actors.competition.director import Director
from actors.competition.game_documents import GameDocuments
from actors.competition.match_games import MatchGames
from actors.competition.match_rules import MatchRules
from actors.competition.state import NOT_RUNNING, CompetitionState
from actors.competition.stored_matches import Documents
from actors.runtime.lobby import Lobby
from actors.storage.access import Watching
from actors.storage.node_registry import NodeRegistry
from actors.storage.store import StoreError
from protocols.competition.access import CompetitionAccess, HostedGame
from protocols.competition.bots import BotRoutes
from protocols.competition.contests import ContestRoutes
from protocols.competition.diagnosis import DiagnosisRoutes
from protocols.transport.addresses import Addresses
from protocols.wires.options import WireOptions
from tickhall.config.fields import ServerSettings
from tickhall.config.plugins import competition_games, default_competition_game
from tickhall.offline.examiner import examiner_of
from tickhall.offline.game import built_in_bots
from tickhall.plugin import GamePlugin
from worlds.contract.rng import Rng

log = structlog.get_logger()

_LOAD_AGAIN_AFTER_S = 2.0


def match_rules(plugin: GamePlugin, lobby: Lobby) -> MatchRules:
    kind = lobby.kinds[plugin.name]
    if (own := plugin.extras.competitions) is None:
        return MatchRules(
            kind=kind,
            opponents={f"{kind.name}-{url.replace(':', '-')}": url for url in kind.strengths},
            watching=Watching.DELAYED if plugin.has_hidden_information else Watching.OPEN,
        )
    return MatchRules(
        kind=kind,
        opponents={url.replace(":", "-"): url for url in own.opponents},
        usual=own.usual(kind.defaults),
        fixed=own.fixed,
        length_setting="ticks",
    )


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
        self._lobby, self._games, self._plugins = lobby, games, competition_games()
        hosted = {
            name: HostedGame(built_in_bots(plugin), examiner_of(plugin))
            for name, plugin in self._plugins.items()
        }
        default = default_competition_game().name
        self._access = access = CompetitionAccess(settings.competition, options, hosted, default)
        self.blueprints: list[Blueprint] = [
            BotRoutes(access, registry).blueprint(),
            DiagnosisRoutes(access, lobby).blueprint(),
            ContestRoutes(access, addresses, lobby.spare).blueprint(),
        ]
        self.jobs: list[Job] = [partial(self._run, name) for name in hosted]

    def use(self, settings: ServerSettings) -> None:
        self._access.settings = settings.competition
        for name, game in self._access.games.items():
            if game.director is not None:
                game.director.use(
                    settings.competition, match_rules(self._plugins[name], self._lobby)
                )

    async def _run(self, name: str, task_status: trio.TaskStatus[None]) -> None:
        """Runs on one node at a time, until it is cancelled. It may then be run again."""
        game = self._access.games[name]
        try:
            game.director = await self._load(name)
            task_status.started()  # Even if that failed: games need no competition.
            while game.director is None:
                await trio.sleep(_LOAD_AGAIN_AFTER_S)
                game.director = await self._load(name)
            await game.director.run()
        finally:
            game.director, game.excuse = None, NOT_RUNNING

    async def _load(self, name: str) -> Director | None:
        lobby, game = self._lobby, self._access.games[name]
        store: Documents = lobby.archive
        if name != self._access.default_game:
            store = GameDocuments(store, name)
        try:
            competition = await CompetitionState.load(store, lobby.spare)
            rules, rng = match_rules(self._plugins[name], lobby), Rng(secrets.randbits(64))
            director = Director(lobby, competition, rules, self._access.settings, rng, self._games)
            await director.prepare()
        except StoreError as error:
            if (excuse := f"competitions cannot start: {error}") != game.excuse:
                log.error("competitions cannot start", kind=name, cause=str(error))
            game.excuse = excuse
            return None
        return director
