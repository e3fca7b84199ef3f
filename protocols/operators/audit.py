"""/api/v1/audit, which any node answers."""

from typing import Any

from quart import Blueprint, Response

from actors.operators.audit import ID_PATTERN, AuditLog, Part
from actors.operators.scopes import Scope
from protocols.api.access import needs
from protocols.api.arguments import choice, cursor, cursor_schema, number, number_schema
from protocols.api.contract import Contract
from protocols.api.replies import reply
from protocols.operators import models

_LIMIT, _CURSOR = number_schema(1, 200, 50), cursor_schema(ID_PATTERN)
_QUERY: dict[str, dict[str, Any]] = {"only": {"enum": [*Part]}, "limit": _LIMIT, "cursor": _CURSOR}


class AuditRoutes:
    def __init__(self, log: AuditLog) -> None:
        self._log = log

    def add_to(self, routes: Blueprint) -> None:
        routes.get("/api/v1/audit")(self.list_audit_entries)

    @needs(Scope.AUDIT_READ)
    @Contract(models.AuditPage, query=_QUERY)
    async def list_audit_entries(self) -> Response:
        """List who has changed what, or tried to, newest first."""
        parts = [Part(only)] if (only := choice("only", [*Part])) else [*Part]
        entries, last = await self._log.page(parts, cursor(_CURSOR), number("limit", _LIMIT))
        return reply(models.AuditPage([models.AuditEntry.of(one) for one in entries], last))
