"""Shows a game's settings. The route is among the games' routes."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from quart import Blueprint, Response

from actors.operators.scopes import Scope
from actors.runtime.lobby import Lobby
from protocols.api.access import require_scope
from protocols.api.contract import Contract
from protocols.api.lookups import find_ended
from protocols.api.replies import Problem, reply
from worlds.contract.rules import Rules, UnknownVersion
from worlds.contract.settings import Settings

_SECRET_WORDS = ("seed", "secret")


class GameSettings(Struct):
    settings: dict[str, Any]
    withheld: Annotated[list[str], Meta(description="Those that are secret while a game is live.")]

    @classmethod
    def of(cls, settings: Settings, *, with_secrets: bool = False) -> "GameSettings":
        values = msgspec.structs.asdict(settings)
        withheld = [
            name
            for name, value in values.items()
            if value is not None and not with_secrets and any(w in name for w in _SECRET_WORDS)
        ]
        return cls({name: one for name, one in values.items() if name not in withheld}, withheld)


def _settings_in(rules: Rules, saved: bytes) -> Any:
    try:
        return rules.of(saved).restore(saved).state.settings
    except (UnknownVersion, ValueError) as error:
        raise Problem(410, f"the replay, which holds them, cannot be read: {error}") from None


def add_settings_route(routes: Blueprint, lobby: Lobby) -> None:
    @routes.get("/<game_id>/settings")
    @Contract(GameSettings, credentials=["", "admin"])
    async def show_game_settings(game_id: str) -> Response:
        """Show a game's settings. While it is live this takes a token, and seeds are withheld."""
        if (game := lobby.games.get(game_id)) is not None:
            require_scope(Scope.GAMES_READ)  # Any setting, such as a map, may be hidden in play.
            return reply(GameSettings.of(game.settings))
        result = await find_ended(lobby, game_id)
        if (kind := lobby.kinds.get(result.kind)) is None:
            raise Problem(503, f"the plug-in for {result.kind} is not installed")
        if (saved := await lobby.archive.first_state(game_id)) is None:
            raise Problem(410, "the settings were in the replay, which has expired or was lost")
        settings = await lobby.spare.in_thread(_settings_in, kind.rules, saved)
        return reply(GameSettings.of(settings, with_secrets=True))
