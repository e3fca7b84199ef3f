"""Wires known players into a server."""

from typing import TYPE_CHECKING

from quart import Blueprint

from actors.players.accounts import Accounts
from actors.players.careers import Careers
from actors.players.passes import Passes
from actors.players.recorder import Recorder
from actors.players.rows import TABLE
from actors.players.settings import PlayerSettings
from actors.runtime.lobby import Lobby
from protocols.limits.ban_list import BanList
from protocols.players.access import PlayerAccess
from protocols.players.leaderboards import LeaderboardRoutes
from protocols.players.routes import PlayerRoutes
from tickhall.config.plugins import default_competition_game, installed_plugins
from tickhall.server.resources import NodeResources
from tickhall.system.errors import CommandError
from worlds.contract.settings import BadSetting

if TYPE_CHECKING:
    from protocols.players.tokens import OperatorTokens


def operator_tokens(settings: PlayerSettings) -> "OperatorTokens | None":
    """Raises `CommandError`."""
    if not (settings.token_key or settings.token_issuer or settings.token_audience):
        return None
    from protocols.players.tokens import OperatorTokens  # Its libraries take 9 MiB a process.

    try:
        return OperatorTokens(settings)
    except BadSetting as error:
        raise CommandError(str(error.under("players"))) from None


class Players:
    def __init__(
        self,
        settings: PlayerSettings,
        tokens: "OperatorTokens | None",
        lobby: Lobby,
        resources: NodeResources,
        bans: BanList,
    ) -> None:
        table = lobby.archive.table(TABLE)
        self.accounts, self.careers = Accounts(table), Careers(table)
        self.passes = Passes(resources.node_registry)
        self.access = access = PlayerAccess(self.accounts, self.passes, tokens, bans)
        self.recorder = Recorder(table, lobby.events, lobby.spare)
        stored = self.accounts, self.careers, self.passes
        # That game's leaderboard is the ladder of bots.
        kinds = [name for name in installed_plugins() if name != default_competition_game().name]
        self.routes = PlayerRoutes(settings, access, *stored, resources.addresses)
        self.blueprints: list[Blueprint] = [
            self.routes.blueprint(),
            LeaderboardRoutes(access, self.careers).blueprint(kinds),
        ]
