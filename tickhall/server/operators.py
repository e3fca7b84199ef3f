"""Wires tokens, the audit log and bans into a server."""

from contextlib import suppress

import trio
from quart import Blueprint

from actors.operators import audit, bans, tokens
from actors.players.accounts import Accounts
from actors.runtime.lobby import Lobby
from actors.storage.store import StoreError
from protocols.api.replies import keep_out_of_caches
from protocols.limits.gate import Gate
from protocols.operators.audit import AuditRoutes
from protocols.operators.bans import BanRoutes
from protocols.operators.enforcement import BanEnforcer
from protocols.operators.tokens import TokenRoutes
from protocols.transport.addresses import Addresses
from tickhall.config.fields import ServerSettings
from tickhall.server.node import Node

_PRUNE_EVERY_S = 300


class Operators:
    def __init__(self, settings: ServerSettings, lobby: Lobby, node: Node, gate: Gate) -> None:
        table, kept = lobby.archive.table, (settings.keep_audit_days, settings.keep_audit_entries)
        self.tokens = tokens.Tokens(table(tokens.TABLE))
        self.audit = audit.AuditLog(table(audit.TABLE), lobby.metrics, *kept)
        self._bans = bans.Bans(table(bans.TABLE))
        self.enforcer = BanEnforcer(self._bans, gate.bans, lobby, node.peers)
        node.refresh_bans = self.enforcer.refresh

    def use(self, settings: ServerSettings) -> None:
        self.audit.keep_days = settings.keep_audit_days
        self.audit.keep_entries = settings.keep_audit_entries

    def blueprint(self, players: Accounts, addresses: Addresses) -> Blueprint:
        routes = Blueprint("operators", __name__)
        TokenRoutes(self.tokens, addresses).add_to(routes)
        AuditRoutes(self.audit).add_to(routes)
        BanRoutes(self._bans, self.enforcer, players, addresses).add_to(routes)

        routes.after_request(keep_out_of_caches)
        return routes

    async def run_upkeep(self, task_status: trio.TaskStatus[None]) -> None:
        """The leader's job."""
        task_status.started()
        while True:
            for prune in (self.audit.prune, self._bans.prune):
                with suppress(StoreError):
                    await prune()
            await trio.sleep(_PRUNE_EVERY_S)
