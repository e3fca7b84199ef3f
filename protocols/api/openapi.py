"""The API's description, built from the same types and routes that serve it."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from quart import Quart

from actors.kind import GameKind
from protocols.api import games, models

_SCHEMAS = "#/components/schemas/"
_BODIES = {"create_game": "NewGame", "add_bot": "NewBot", "drain": "DrainOrder"}


def describe(app: Quart, kinds: Mapping[str, GameKind], version: str) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    for rule in app.url_map.iter_rules():
        if not (summary := app.view_functions[rule.endpoint].__doc__):
            continue
        (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
        name = rule.endpoint.rpartition(".")[2]
        operation: dict[str, Any] = {"operationId": name, "summary": summary}
        if rule.rule.startswith(games.PREFIX) or name == "drain":
            operation |= _operation(name, method, sorted(rule.arguments), kinds)
        else:
            operation["responses"] = {"200": {"description": "OK"}, "default": _problem()}
        paths.setdefault(re.sub(r"<(\w+)>", r"{\1}", rule.rule), {})[method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tickhall", "version": version},
        "paths": paths,
        "components": {
            "schemas": _schemas(kinds),
            "securitySchemes": {"admin": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(
    name: str, method: str, arguments: list[str], kinds: Mapping[str, GameKind]
) -> dict[str, Any]:
    parameters = [
        {"name": one, "in": "path", "required": True, "schema": {"type": "string"}}
        for one in arguments
    ]
    result = "Draining" if name == "drain" else "Game"
    if name == "list_games":
        result = "GamePage"
        page = {"minimum": 1, "maximum": games.LARGEST_PAGE, "default": games.PAGE_SIZE}
        query = {
            "game": {"enum": list(kinds)},
            "state": {"enum": games.STATES},
            "search": {"type": "string", "description": "Part of a live game's id or player."},
            "order": {"enum": games.ORDERS},
            "limit": {"type": "integer", **page},
            "cursor": {"type": "string", "pattern": "^[0-9]{1,18}$"},
        }
        parameters += [{"name": one, "in": "query", "schema": query[one]} for one in query]
    success = {"description": "OK", "content": _content(result)}
    if name == "get_replay":
        success["content"] = {games.REPLAY_TYPE: {}}
    status = "201" if name in ("create_game", "add_bot") else "200"
    operation: dict[str, Any] = {
        "parameters": parameters,
        "responses": {status: success, "default": _problem()},
    }
    if name in _BODIES:
        operation["requestBody"] = {"required": True, "content": _content(_BODIES[name])}
    if method != "GET":
        operation["security"] = [{"admin": []}]
    return operation


def _content(schema: str, media_type: str = "application/json") -> dict[str, Any]:
    return {media_type: {"schema": {"$ref": _SCHEMAS + schema}}}


def _problem() -> dict[str, Any]:
    content = _content("ProblemDetails", "application/problem+json")
    return {"description": "What went wrong", "content": content}


def _schemas(kinds: Mapping[str, GameKind]) -> dict[str, Any]:
    settings = {name: type(kind.defaults) for name, kind in kinds.items()}
    bodies = [models.NewGame, models.GamePage, models.DrainOrder, models.Draining]
    types = [*bodies, models.ProblemDetails, *settings.values()]
    _, schemas = msgspec.json.schema_components(types, ref_template=_SCHEMAS + "{name}")
    schemas["NewGame"]["properties"]["game"] = {"enum": list(kinds)}
    schemas["NewGame"]["oneOf"] = [
        {"properties": {"game": {"const": name}, "settings": {"$ref": _SCHEMAS + one.__name__}}}
        for name, one in settings.items()
    ]
    return schemas
