"""The routes under /api/v1/players. Any node answers them."""

import re
import time
from typing import Any

from quart import Blueprint, Response, request

from actors.operators.scopes import Scope
from actors.players.accounts import ID_PATTERN, Accounts, Ration, RationSpent, successor_of
from actors.players.careers import Careers
from actors.players.passes import PASS_LASTS_S, Passes
from actors.players.rows import Account, Entry
from actors.players.settings import PlayerSettings
from protocols.api.access import accepts, bearer, checks_its_own_access, has_scope, needs
from protocols.api.arguments import cursor, cursor_schema, number, number_schema
from protocols.api.auditing import not_audited
from protocols.api.contract import Contract
from protocols.api.idempotency import idempotency_key
from protocols.api.replies import (
    Problem,
    client_address,
    current_gate,
    keep_out_of_caches,
    read_body,
    reply,
)
from protocols.limits.networks import subscriber_of
from protocols.players import models
from protocols.players.access import PlayerAccess, no_such_key
from protocols.transport.addresses import Addresses
from worlds.contract.names import read_name, replace_hidden

PREFIX = "/api/v1/players"
LIMIT = number_schema(1, 100, 20)
_CURSOR = cursor_schema("[0-9]{1,18}")
_HISTORY_QUERY: dict[str, dict[str, Any]] = {"limit": LIMIT, "cursor": _CURSOR}
_OWN = ["player"]
_JOINERS = "\u200c\u200d"


async def _read_name() -> str:
    """A joiner that joins nothing is dropped, not refused, since clients may rely on that."""
    name = (await read_body(models.PlayerName)).name
    return read_name(replace_hidden(name, lambda one: "" if one in _JOINERS else one))


class PlayerRoutes:
    def __init__(
        self,
        settings: PlayerSettings,
        access: PlayerAccess,
        accounts: Accounts,
        careers: Careers,
        passes: Passes,
        addresses: Addresses,
    ) -> None:
        self._settings, self._access, self._addresses = settings, access, addresses
        self._accounts, self._careers, self._passes = accounts, careers, passes

    def use(self, settings: PlayerSettings) -> None:
        self._settings = settings

    def blueprint(self) -> Blueprint:
        routes = Blueprint("players", __name__, url_prefix=PREFIX)
        routes.post("")(self.create_player)
        routes.get("/me")(self.show_own_player)
        routes.patch("/me")(self.rename_own_player)
        routes.delete("/me")(self.delete_own_player)
        routes.get("/me/history")(self.show_own_history)
        routes.post("/me/pass")(self.issue_pass)
        routes.post("/me/key")(self.replace_own_key)
        routes.get("/<player_id>")(self.show_player)
        routes.delete("/<player_id>")(self.delete_player)
        routes.get("/<player_id>/history")(self.show_history)

        routes.after_request(keep_out_of_caches)
        return routes

    @accepts(Scope.PLAYERS_MANAGE)
    @Contract(models.NewPlayer, models.PlayerName, 201, credentials=["", "admin"])
    async def create_player(self) -> Response:
        """Make a player, and get their key."""
        if not (self._settings.sign_up or has_scope(Scope.PLAYERS_MANAGE)):
            raise Problem(403, "this server takes no new players (players.sign_up)")
        try:
            account, key = await self._accounts.create(await _read_name(), self._ration())
        except RationSpent:
            current_gate().count("sign_ups_per_hour")
            why = "your address has made too many players (players.sign_ups_per_hour)"
            refusal = Problem(429, why).response()
            refusal.headers["Retry-After"] = str(3600 - int(time.time()) % 3600)
            return refusal
        response = reply(models.NewPlayer(models.Profile.of(account, []), key), 201)
        response.location = self._addresses.location(f"{PREFIX}/{account.id}")
        return response

    def _ration(self) -> Ration | None:
        address = client_address()
        if has_scope(Scope.PLAYERS_MANAGE) or not current_gate().limits_rates_of(address):
            return None
        return Ration(subscriber_of(address), self._settings.sign_ups_per_hour)

    @Contract(models.Profile, credentials=_OWN)
    async def show_own_player(self) -> Response:
        """Show the caller, with their bests and ratings."""
        return await self._show(await self._access.require_account())

    @checks_its_own_access
    @Contract(models.Profile, models.PlayerName, credentials=_OWN)
    async def rename_own_player(self) -> Response:
        """Change the caller's name."""
        caller = await self._access.require_caller()
        if (account := await self._accounts.rename(caller.id, await _read_name())) is None:
            raise no_such_key()
        return await self._show(account)

    @checks_its_own_access
    @Contract(models.DeletedPlayer, credentials=_OWN)
    async def delete_own_player(self) -> Response:
        """Delete the caller, with their history, ratings and places on leaderboards."""
        return await self._delete((await self._access.require_caller()).id)

    @Contract(models.History, query=_HISTORY_QUERY, credentials=_OWN)
    async def show_own_history(self) -> Response:
        """List the caller's games, newest first."""
        return await self._history((await self._access.require_caller()).id, with_private=True)

    @not_audited
    @checks_its_own_access
    @Contract(models.Pass, status=201, credentials=_OWN)
    async def issue_pass(self) -> Response:
        """Get a short-lived pass, for a client that cannot send a header."""
        text = await self._passes.issue((await self._access.require_caller()).id)
        return reply(models.Pass(text, PASS_LASTS_S), 201)

    @checks_its_own_access
    @Contract(models.NewPlayer, status=201, credentials=_OWN)
    async def replace_own_key(self) -> Response:
        """Get a new key. The old one works only to repeat this, by `Idempotency-Key`."""
        old, secret = bearer(), idempotency_key()
        key = successor_of(old, secret) if old and secret else None
        if key and (account := await self._access.holder_of(key)):
            return reply(models.NewPlayer(await self._profile(account), key), 201)
        if not (account := await self._access.require_account()).has_key:
            raise Problem(409, "this player signs in with the operator's tokens, and has no key")
        profile = await self._profile(account)  # First, so that nothing can fail after the change.
        if (key := await self._accounts.replace_key(account.id, key)) is None:
            raise no_such_key()
        return reply(models.NewPlayer(profile, key), 201)

    @Contract(models.Profile)
    async def show_player(self, player_id: str) -> Response:
        """Show a player, with their bests and ratings."""
        return await self._show(await self._find(player_id))

    @needs(Scope.PLAYERS_MANAGE)
    @Contract(models.DeletedPlayer)
    async def delete_player(self, player_id: str) -> Response:
        """Delete a player, with their history, ratings and places on leaderboards."""
        return await self._delete((await self._find(player_id)).id)

    @Contract(models.History, query=_HISTORY_QUERY)
    async def show_history(self, player_id: str) -> Response:
        """List a player's games, newest first, without the private ones."""
        return await self._history((await self._find(player_id)).id, with_private=False)

    async def _find(self, player_id: str) -> Account:
        if re.fullmatch(ID_PATTERN, player_id) and (found := await self._accounts.find(player_id)):
            return found
        raise Problem(404, f"there is no player {player_id[:12]!r}")

    async def _delete(self, player_id: str) -> Response:
        await self._accounts.delete(player_id)
        return reply(models.DeletedPlayer(player_id))

    async def _show(self, account: Account) -> Response:
        return reply(await self._profile(account))

    async def _profile(self, account: Account) -> models.Profile:
        games = []
        for kind, stats in sorted((await self._careers.of(account.id)).stats.items()):
            rating, rank, entry = None, None, stats.overall or Entry()
            if entry.games:
                rating = models.rounded(entry.rating.shown)
                rank = await self._careers.rank(kind, account.id, entry)
            facts = stats.played, stats.best, rating, rank, entry.games, entry.wins
            games.append(models.GameStats(kind, *facts))
        return models.Profile.of(account, games)

    async def _history(self, player_id: str, *, with_private: bool) -> Response:
        limit, asked = number("limit", LIMIT), cursor(_CURSOR)
        before = None if asked is None else int(asked)
        found = await self._careers.history(player_id, before, limit + 1, with_private=with_private)
        base_url = self._addresses.as_reached_by(request.host).http
        games = [models.PlayedGame.of(played, base_url) for _, played in found[:limit]]
        return reply(models.History(games, str(found[limit - 1][0]) if found[limit:] else None))
