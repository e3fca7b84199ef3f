"""Records every change in the audit log, by hooks that stand around all routes.

The node that a client reached records it, and not one that it was relayed to. An entry never holds
a body, a header, a query or an error's text, since any of them may hold a secret.
"""

import re

import msgspec
from msgspec.structs import replace
from quart import Response, g, request

from actors.operators.audit import AuditLog, Caller, Entry, Part
from actors.operators.scopes import ADMIN
from actors.runtime.spare_time import SpareTime
from protocols.api.access import View, current_operator, current_view, is_change
from protocols.api.relay import relayed_request
from protocols.api.replies import client_address
from protocols.limits.networks import read_address, subscriber_of

_CALLER = "Tickhall-Caller"  # A header from one node to another, which alone could tell who it was.
_ARGUMENT = re.compile(r"<(?:\w+:)?(\w+)>")
_PLAINLY_AN_ID = re.compile(r"[0-9a-f]{8}|[0-9a-f]{12}|[0-9a-f]{16}|\w{1,3}", re.ASCII)
_LONGEST_ID = 64


def not_audited(view: View) -> View:
    """Marks a route that is a step of play, and leaves nothing that lasts."""
    view.__dict__["not_audited"] = True
    return view


def note_caller(kind: str, caller_id: str) -> None:
    """Says whose key a request has, if it is no operator's."""
    g.audit_caller = Caller(kind, caller_id)


def note_detail(text: str) -> None:
    """Says what was changed, if the path does not. It is for routes that are never relayed."""
    g.audit_detail = text


def note_failure() -> None:
    """For a route that is never relayed, and reports a failure in the body of a 200."""
    g.audit_failed = True


def _is_audited() -> bool:
    return is_change() and not getattr(current_view(), "not_audited", False)


def _caller() -> Caller:
    if (operator := current_operator()) is None:
        caller: Caller = g.get("audit_caller", Caller("anonymous"))
        return caller
    return Caller("admin" if operator is ADMIN else "token", operator.id, operator.name)


def _path(*, has_succeeded: bool) -> str:
    """Until a route has accepted them, its arguments may be anything, such as a pasted key."""

    def shown(argument: re.Match[str]) -> str:
        value = str((request.view_args or {})[argument[1]])
        return value[:_LONGEST_ID] if has_succeeded or _PLAINLY_AN_ID.fullmatch(value) else "*"

    return _ARGUMENT.sub(shown, str(request.url_rule))


def _new_entry() -> Entry:
    return Entry(
        by=_caller(),
        address=str(read_address(client_address()) or "unknown"),
        action=(request.endpoint or "").rpartition(".")[2],
        method=request.method,
        path=_path(has_succeeded=False),
    )


class Auditing:
    def __init__(self, log: AuditLog, spare: SpareTime) -> None:
        self._log, self._spare = log, spare

    async def _record(self, part: Part, entry: Entry) -> None:
        await self._log.record(part, entry)
        await self._spare.turn()  # One write answers many.

    async def begin(self) -> None:
        """An operator's change is recorded before it is made, so that a crash cannot hide it."""
        if _is_audited() and current_operator() is not None and relayed_request() is None:
            g.audit_entry = _new_entry()
            await self._record(Part.OPERATORS, g.audit_entry)

    async def finish(self, response: Response) -> Response:
        if not _is_audited():
            return response
        if relayed_request() is not None:
            if "audit_caller" in g:
                response.headers[_CALLER] = msgspec.json.encode(g.audit_caller).decode()
            return response
        if _CALLER in response.headers:
            g.audit_caller = msgspec.json.decode(response.headers.pop(_CALLER), type=Caller)
        has_succeeded, operator = response.status_code < 400, current_operator()
        part = Part.PUBLIC if has_succeeded else Part.REFUSALS
        part = Part.OPERATORS if "audit_entry" in g else part
        source = operator.id if operator else subscriber_of(client_address())
        if self._log.allows(part, source, is_stranger=operator is None):
            made = (response.location or "").rpartition("/")[2]
            entry = replace(
                g.get("audit_entry") or _new_entry(),
                path=_path(has_succeeded=has_succeeded) + (made and f"/{made}"),
                detail=g.get("audit_detail", ""),
                status=response.status_code,
                has_failed=g.get("audit_failed", False),
            )
            await self._record(part, entry)
        return response
