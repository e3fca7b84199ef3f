"""The API's description, built from the same types and routes that serve it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from quart import Quart

from actors.kind import GameKind
from protocols.api import games, models
from protocols.api.access import View

_SCHEMAS = "#/components/schemas/"
_CREDENTIALS = {
    "admin": {"type": "http", "scheme": "bearer", "description": "The admin token."},
    "key": {"type": "http", "scheme": "bearer", "description": "The key that a bot got."},
}


@dataclass(frozen=True)
class Contract:
    """What a route takes and gives. A route with no docstring, its summary, is left out."""

    result: type | None  # None: only `also`.
    body: type | None = None
    status: int = 200
    query: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # Schemas, by name.
    also: str | None = None  # Another media type that it may answer in.
    credentials: Sequence[str] | None = None  # `admin`, `key`, or "" for none. Else as usual.

    def __call__(self, view: View) -> View:
        view.__dict__["contract"] = self
        return view


def describe(app: Quart, kinds: Mapping[str, GameKind], version: str) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    bodies: list[type | None] = [models.NewGame, models.ProblemDetails]
    for rule in app.url_map.iter_rules():
        if not (view := app.view_functions[rule.endpoint]).__doc__:
            continue
        (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
        name = rule.endpoint.rpartition(".")[2]
        operation: dict[str, Any] = {"operationId": name, "summary": view.__doc__}
        if contract := getattr(view, "contract", None) or _game_contract(name, rule.rule, kinds):
            operation |= _operation(contract, method, sorted(rule.arguments))
            bodies += [contract.body, contract.result]
        else:
            operation["responses"] = {"200": {"description": "OK"}, "default": _problem()}
        paths.setdefault(re.sub(r"<(\w+)>", r"{\1}", rule.rule), {})[method.lower()] = operation
    schemas = _schemas(kinds, [body for body in bodies if body is not None])
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tickhall", "version": version},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": _CREDENTIALS},
    }


def _game_contract(name: str, path: str, kinds: Mapping[str, GameKind]) -> Contract | None:
    page = {"minimum": 1, "maximum": games.LARGEST_PAGE, "default": games.PAGE_SIZE}
    query: dict[str, dict[str, Any]] = {
        "game": {"enum": list(kinds)},
        "state": {"enum": games.STATES},
        "search": {"type": "string", "description": "Part of a live game's id or player."},
        "order": {"enum": games.ORDERS},
        "limit": {"type": "integer", **page},
        "cursor": {"type": "string", "pattern": "^[0-9]{1,18}$"},
    }
    return {
        "list_games": Contract(models.GamePage, query=query),
        "create_game": Contract(models.Game, models.NewGame, 201),
        "add_bot": Contract(models.Game, models.NewBot, 201),
        "get_replay": Contract(None, also=games.REPLAY_TYPE),
        "drain": Contract(models.Draining, models.DrainOrder),
    }.get(name, Contract(models.Game) if path.startswith(games.PREFIX) else None)


def _operation(contract: Contract, method: str, arguments: list[str]) -> dict[str, Any]:
    parameters: list[dict[str, Any]] = [
        {"name": one, "in": "path", "required": True, "schema": {"type": "string"}}
        for one in arguments
    ]
    parameters += [
        {"name": name, "in": "query", "schema": schema} for name, schema in contract.query.items()
    ]
    content = _content(contract.result) if contract.result else {}
    if contract.also:
        content[contract.also] = {}
    success = {"description": "OK", "content": content}
    operation: dict[str, Any] = {
        "parameters": parameters,
        "responses": {str(contract.status): success, "default": _problem()},
    }
    if contract.body:
        operation["requestBody"] = {"required": True, "content": _content(contract.body)}
    if credentials := contract.credentials or (["admin"] if method != "GET" else []):
        operation["security"] = [{name: []} if name else {} for name in credentials]
    return operation


def _content(body: type, media_type: str = "application/json") -> dict[str, Any]:
    return {media_type: {"schema": {"$ref": _SCHEMAS + body.__name__}}}


def _problem() -> dict[str, Any]:
    content = _content(models.ProblemDetails, "application/problem+json")
    return {"description": "What went wrong", "content": content}


def _schemas(kinds: Mapping[str, GameKind], bodies: list[type]) -> dict[str, Any]:
    settings = {name: type(kind.defaults) for name, kind in kinds.items()}
    types = [*bodies, *settings.values()]
    _, schemas = msgspec.json.schema_components(types, ref_template=_SCHEMAS + "{name}")
    schemas["NewGame"]["properties"]["game"] = {"enum": list(kinds)}
    schemas["NewGame"]["oneOf"] = [
        {"properties": {"game": {"const": name}, "settings": {"$ref": _SCHEMAS + one.__name__}}}
        for name, one in settings.items()
    ]
    return schemas
