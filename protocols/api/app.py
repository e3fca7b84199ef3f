"""Puts the Quart application together. No game runs in it: it only talks to the lobby."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from quart import Blueprint, Quart, Response, request
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException, MethodNotAllowed

from actors.cluster.drain import Drain
from actors.operators.audit import AuditLog
from actors.operators.scopes import Operator, Scope
from actors.operators.tokens import Tokens
from actors.runtime.kind import Unavailable
from actors.runtime.lobby import Lobby
from actors.runtime.stalls import name_this_task
from actors.runtime.supervision import report_fault
from actors.storage.store import StoreError
from protocols.api import models, openapi
from protocols.api.access import (
    ADMIN_TOKEN,
    TOKENS,
    current_operator,
    guard_scopes,
    identify_operator,
    needs,
    seems_an_operator,
)
from protocols.api.auditing import Auditing
from protocols.api.contract import Contract
from protocols.api.cors import add_cors
from protocols.api.invitations import Caller, guard_private_games
from protocols.api.relay import relayed_request
from protocols.api.replies import (
    GATE,
    GUARD,
    SPARE_TIME,
    Problem,
    client_address,
    current_gate,
    read_body,
    reply,
)
from protocols.limits.gate import OverLimit
from protocols.limits.settings import Limits
from protocols.transport.addresses import Addresses
from protocols.wires.options import WireOptions
from worlds.contract.settings import BadSetting

# Probes must not fail for a neighbour's sake. The console's files come from memory, many at once.
_UNMETERED = ("/healthz", "/readyz", "/console/assets/")
# From a banned address, probes still work, and an operator can still open the console.
_SHUT_TO_THE_BANNED = ("/api/", "/console/replays/")


@dataclass(frozen=True, kw_only=True)
class Site:
    lobby: Lobby
    drain: Drain
    addresses: Addresses
    admin_token: str = field(repr=False)
    tokens: Tokens
    audit: AuditLog
    caller: Caller
    version: str
    options: WireOptions
    blueprints: Sequence[Blueprint]
    game_types: Mapping[str, openapi.GameTypes]


def build_app(site: Site) -> Quart:
    app = QuartTrio("tickhall", static_folder=None)
    limit_bodies(app, site.options.gate.limits)
    app.config[ADMIN_TOKEN], app.config[GATE] = site.admin_token, site.options.gate
    app.config[SPARE_TIME], app.config[TOKENS] = site.lobby.spare, site.tokens
    app.config[GUARD] = site.options.guard
    app.before_request(_name_the_task)
    add_cors(app)
    app.before_request(_meter_request)
    app.before_request(_identify_operator)
    app.before_request(_keep_the_banned_out)
    app.before_request(guard_scopes)
    app.before_request((auditing := Auditing(site.audit, site.lobby.spare)).begin)
    app.after_request(auditing.finish)
    for blueprint in site.blueprints:
        app.register_blueprint(blueprint)
    app.before_request(partial(guard_private_games, site.lobby, site.caller))
    _add_probes(app, site.lobby)
    _add_descriptions(app, site)

    @app.post("/api/v1/drain")
    @needs(Scope.SERVER_MANAGE)
    @Contract(models.Draining, models.DrainOrder)
    async def drain() -> Response:
        """Take no new games, and stop when the others end or the deadline passes."""
        await site.drain.begin((await read_body(models.DrainOrder)).deadline_s)
        return reply(models.Draining(site.drain.games_left))

    @app.after_request
    async def keep_text_as_text(response: Response) -> Response:
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    @app.errorhandler(Exception)
    async def explain(error: Exception) -> Response:
        response = _as_problem(error, site.lobby).response()
        if isinstance(error, MethodNotAllowed):
            response.allow.update(error.valid_methods or ())
        return response

    return app


def limit_bodies(app: Quart, limits: Limits) -> None:
    app.config.update(MAX_CONTENT_LENGTH=limits.body_bytes, BODY_TIMEOUT=limits.handshake_s)


async def _name_the_task() -> None:
    name_this_task(f"{request.method[:10]} {request.url_rule or 'an unknown route'}")


def _relayed_operator() -> Operator | None:
    return relayed.operator if (relayed := relayed_request()) else None


async def _identify_operator() -> None:
    await identify_operator(_relayed_operator())


async def _keep_the_banned_out() -> None:
    """A browser sends no token when it asks whether it may send one."""
    if current_operator() is not None or request.method == "OPTIONS":
        return
    bans = current_gate().bans
    is_shut = bans.by_id and request.path.startswith(_SHUT_TO_THE_BANNED)
    if is_shut and (ban := bans.of_address(client_address())):
        raise Problem(403, ban.notice)


async def _meter_request() -> None:
    if not (request.path.startswith(_UNMETERED) or seems_an_operator() or _relayed_operator()):
        try:
            current_gate().quota(client_address()).request()
        except OverLimit as why:
            raise Problem(429, str(why)) from None


def _as_problem(error: Exception, lobby: Lobby) -> Problem:
    match error:
        case Problem():
            return error
        case BadSetting():
            return Problem(400, str(error), error.field or None)
        case Unavailable() | StoreError():
            return Problem(503, str(error))
        case HTTPException(code=int(status)):
            return Problem(status, error.description or error.name)
    report_fault(lobby.metrics, "api", error)
    return Problem(500, "the server has logged a fault")


def _add_probes(app: Quart, lobby: Lobby) -> None:
    @app.get("/healthz")
    async def health() -> Response:
        """Fails only when ticking has stopped."""
        if not lobby.metronome.ticking:
            raise Problem(503, "ticking has stopped")
        return reply({"status": "ok"})

    @app.get("/readyz")
    async def readiness() -> Response:
        """Fails only while the server takes no new games."""
        if lobby.refusal is not None:
            raise Problem(503, lobby.refusal)
        return reply({"status": "ok"})

    @app.get("/metrics")
    async def metrics() -> Response:
        """Metrics in Prometheus' text format."""
        text = generate_latest(lobby.metrics.registry)
        return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _add_descriptions(app: Quart, site: Site) -> None:
    describe = cache(lambda: openapi.describe(app, site.game_types, site.version))

    @app.get("/api/v1/openapi.json")
    async def description() -> Response:
        """This description."""
        addresses = site.addresses.as_reached_by(request.host)
        return reply({**describe(), "servers": [{"url": addresses.http}]})

    @app.get("/openapi.json")
    async def description_at_the_root() -> Response:
        return await description()
