"""The API's description, built from the same types and routes that serve it."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from quart import Quart

from actors.runtime.kind import GameKind
from protocols.api import models
from protocols.api.contract import GAME_NAME, SCHEMAS, Contract

_CREDENTIALS = {
    "admin": {"type": "http", "scheme": "bearer", "description": "The admin token."},
    "key": {"type": "http", "scheme": "bearer", "description": "The key that a bot got."},
}


def describe(app: Quart, kinds: Mapping[str, GameKind], version: str) -> dict[str, Any]:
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
        paths.setdefault(re.sub(r"<(\w+)>", r"{\1}", rule.rule), {})[method.lower()] = operation
    schemas = _schemas(kinds, [body for body in bodies if body is not None])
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
    return {media_type: {"schema": {"$ref": SCHEMAS + body.__name__}}}


def _problem() -> dict[str, Any]:
    content = _content(models.ProblemDetails, "application/problem+json")
    return {"description": "What went wrong", "content": content}


def _schemas(kinds: Mapping[str, GameKind], bodies: list[type]) -> dict[str, Any]:
    settings = {name: type(kind.defaults) for name, kind in kinds.items()}
    types = [*bodies, *settings.values()]
    _, schemas = msgspec.json.schema_components(types, ref_template=SCHEMAS + "{name}")
    schemas["GameName"] = {"enum": list(kinds)}
    schemas["NewGame"]["properties"]["game"] = GAME_NAME
    schemas["NewGame"]["oneOf"] = [
        {"properties": {"game": {"const": name}, "settings": {"$ref": SCHEMAS + one.__name__}}}
        for name, one in settings.items()
    ]
    return schemas
