"""The routes under /api/v1/bans, which any node answers."""

import re
import time

from quart import Blueprint, Response

from actors.operators.bans import ID_PATTERN, Ban, Bans, new_ban_id
from actors.operators.scopes import Scope
from actors.players import accounts
from protocols.api.access import needs, require_operator
from protocols.api.arguments import cursor, cursor_schema, number, number_schema
from protocols.api.auditing import note_detail
from protocols.api.contract import Contract
from protocols.api.replies import Problem, current_gate, read_body, reply
from protocols.limits.ban_list import read_network
from protocols.operators import models
from protocols.operators.enforcement import BanEnforcer
from protocols.transport.addresses import Addresses
from worlds.contract.names import one_line
from worlds.contract.settings import BadSetting

MOST_BANS = 100_000  # Every node has them all in memory.
_PREFIX = "/api/v1/bans"
_LIMIT, _CURSOR = number_schema(1, 500, 100), cursor_schema(ID_PATTERN)


def _noted(ban: Ban) -> models.Ban:
    shown = models.Ban.of(ban)
    note_detail(shown.address or f"player {shown.player}")
    return shown


def _network(text: str) -> str:
    try:
        return str(read_network(text))
    except ValueError:
        wanted = "expected an IP address or a network, such as 192.0.2.7 or 192.0.2.0/24"
        raise BadSetting("address", wanted) from None


class BanRoutes:
    def __init__(
        self, bans: Bans, enforcer: BanEnforcer, players: accounts.Accounts, addresses: Addresses
    ) -> None:
        self._bans, self._enforcer = bans, enforcer
        self._players, self._addresses = players, addresses

    def add_to(self, routes: Blueprint) -> None:
        routes.get(_PREFIX)(self.list_bans)
        routes.post(_PREFIX)(self.add_ban)
        routes.get(f"{_PREFIX}/<ban_id>")(self.show_ban)
        routes.delete(f"{_PREFIX}/<ban_id>")(self.lift_ban)

    @needs(Scope.BANS_MANAGE)
    @Contract(models.BanPage, query={"limit": _LIMIT, "cursor": _CURSOR})
    async def list_bans(self) -> Response:
        """List the bans in force, newest first."""
        bans, last = await self._bans.page(cursor(_CURSOR), number("limit", _LIMIT))
        shown = [models.Ban.of(ban) for ban in bans if not ban.has_expired]
        return reply(models.BanPage(shown, last))

    @needs(Scope.BANS_MANAGE)
    @Contract(models.Ban, models.NewBan, 201)
    async def add_ban(self) -> Response:
        """Ban a player, an address or a network, and remove them from live games."""
        new = await read_body(models.NewBan)
        if (new.player is None) == (new.address is None):
            raise BadSetting("player", "name either a player or an address")
        if new.player is not None and not await self._is_player(new.player):
            raise BadSetting("player", f"there is no player with the id {new.player[:12]!r}")
        if len(current_gate().bans.by_id) >= MOST_BANS:
            raise Problem(409, f"there are {MOST_BANS} bans already; lift some, or ban networks")
        ban = Ban(
            id=new_ban_id(),
            player=new.player,
            network=None if new.address is None else _network(new.address),
            reason=one_line(new.reason, "reason"),
            created_at=time.time(),
            created_by=require_operator().name,
            expires_at=models.time_in(new.expires_in_s),
        )
        response = reply(_noted(ban), 201)
        await self._bans.add(ban)
        await self._enforcer.tell_everyone()
        response.location = self._addresses.location(f"{_PREFIX}/{ban.id}")
        return response

    @needs(Scope.BANS_MANAGE)
    @Contract(models.Ban)
    async def show_ban(self, ban_id: str) -> Response:
        """Show a ban."""
        return reply(models.Ban.of(await self._find(ban_id)))

    @needs(Scope.BANS_MANAGE)
    @Contract(models.Ban)
    async def lift_ban(self, ban_id: str) -> Response:
        """Lift a ban."""
        shown = _noted(await self._find(ban_id))
        await self._bans.lift([ban_id])
        await self._enforcer.tell_everyone()
        return reply(shown)

    async def _is_player(self, text: str) -> bool:
        return bool(re.fullmatch(accounts.ID_PATTERN, text) and await self._players.find(text))

    async def _find(self, ban_id: str) -> Ban:
        if re.fullmatch(ID_PATTERN, ban_id) and (ban := await self._bans.find(ban_id)):
            return ban
        raise Problem(404, f"there is no ban {ban_id[:16]!r}")
