"""The API's description, built from the same types and routes that serve it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from quart import Quart

from protocols.api import models
from protocols.api.contract import GAME_NAME, SCHEMAS, Contract
from protocols.api.invitations import INVITATION

_ADMIN = "The admin token, or the key of a token that has the operation's `x-scope`."
_CREDENTIALS = {
    "admin": {"type": "http", "scheme": "bearer", "description": _ADMIN},
    "key": {"type": "http", "scheme": "bearer", "description": "The key that a bot got."},
    "player": {"type": "http", "scheme": "bearer", "description": "A player's key or token."},
    "seat": {"type": "http", "scheme": "bearer", "description": "The `seat` of a player's socket."},
}
_INVITATION = {
    "name": INVITATION,
    "in": "header",
    "description": "For a private game, unless a token with games:read is sent.",
    "schema": {"type": "string"},
}


class GameTypes(NamedTuple):
    settings: type
    messages: Mapping[str, Any]  # What its wires carry, by name.


def describe(app: Quart, games: Mapping[str, GameTypes], version: str) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    bodies: list[type | None] = [models.NewGame, models.ProblemDetails]
    for rule in app.url_map.iter_rules():
        if not (view := app.view_functions[rule.endpoint]).__doc__:
            continue
        (method,) = (rule.methods or set()) - {"HEAD", "OPTIONS"}
        name = rule.endpoint.rpartition(".")[2]
        operation: dict[str, Any] = {"operationId": name, "summary": view.__doc__}
        if contract := getattr(view, "contract", None):
            operation |= _operation(contract, method, sorted(rule.arguments))
            bodies += [contract.body, contract.result]
        else:
            operation["responses"] = {"200": {"description": "OK"}, "default": _problem()}
        if scope := getattr(view, "scope", None):
            operation |= {"x-scope": scope, "security": operation.get("security", [{"admin": []}])}
        paths.setdefault(re.sub(r"<(\w+)>", r"{\1}", rule.rule), {})[method.lower()] = operation
    schemas = _schemas(games, [body for body in bodies if body is not None])
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tickhall", "version": version},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": _CREDENTIALS},
    }


def _operation(contract: Contract, method: str, arguments: list[str]) -> dict[str, Any]:
    parameters: list[dict[str, Any]] = [
        {"name": one, "in": "path", "required": True, "schema": {"type": "string"}}
        for one in arguments
    ]
    parameters += [
        {"name": name, "in": "query", "schema": schema} for name, schema in contract.query.items()
    ]
    if "game_id" in arguments and (method == "GET" or contract.credentials):
        parameters.append(_INVITATION)
    media_type = "text/event-stream" if contract.streams else "application/json"
    content = _content(contract.result, media_type) if contract.result else {}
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
    return {media_type: {"schema": {"$ref": SCHEMAS + body.__name__}}}


def _problem() -> dict[str, Any]:
    content = _content(models.ProblemDetails, "application/problem+json")
    return {"description": "What went wrong", "content": content}


def _schemas(games: Mapping[str, GameTypes], bodies: list[type]) -> dict[str, Any]:
    _, schemas = msgspec.json.schema_components(bodies, ref_template=SCHEMAS + "{name}")
    schemas["GameName"] = {"enum": list(games)}
    schemas["NewGame"]["properties"]["game"] = GAME_NAME
    schemas["NewGame"]["oneOf"] = choices = []
    for name, types in games.items():
        settings = _add_game(schemas, name, types)
        choices.append({"properties": {"game": {"const": name}, "settings": settings}})
    return schemas


def _add_game(schemas: dict[str, Any], game: str, types: GameTypes) -> dict[str, Any]:
    """Returns the reference to its settings. If one of its names is taken, all get a prefix."""
    listed = [types.settings, *types.messages.values()]
    prefix = f"{game}." if schemas.keys() & _components(listed, "")[1].keys() else ""
    (settings, *messages), components = _components(listed, prefix)
    schemas |= {prefix + name: schema for name, schema in components.items()}
    schemas |= {f"{game}.{name}": one for name, one in zip(types.messages, messages, strict=True)}
    return settings


def _components(types: list[Any], prefix: str) -> tuple[Sequence[dict[str, Any]], dict[str, Any]]:
    template = f"{SCHEMAS}{prefix}{{name}}"
    return msgspec.json.schema_components(types, schema_hook=lambda _: {}, ref_template=template)
