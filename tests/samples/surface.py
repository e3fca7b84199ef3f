"""Describes what users' programs can depend on, as plain data.

`1/surface.json` is this description of the first release. Later releases may only add to it.
"""

import hashlib
import inspect
import re
from contextlib import suppress
from pathlib import Path

import msgspec
from prometheus_client.parser import text_string_to_metric_families
from typer.main import get_command

import tickhall
from tests.support.servers import run_tickhall
from tickhall.cli.app import build_app
from tickhall.config.fields import ServerSettings
from tickhall.config.plugins import installed_plugins

RELEASED = Path(__file__).with_name("1")
_PROSE = ("description", "summary", "servers")


def commands(command=None, path="tickhall"):
    command = command or get_command(build_app(""))
    options, arguments = {}, []
    for one in command.params:
        facts = {"required": one.required, "default": repr(one.default), "variable": one.envvar}
        facts |= {"repeats": one.multiple or one.nargs == -1, "flag": vars(one).get("is_flag")}
        if one.param_type_name == "argument":
            arguments.append(facts)
        else:
            options |= dict.fromkeys([*one.opts, *one.secondary_opts], facts)
    found = {path: {"options": options, "arguments": dict(enumerate(arguments))}}
    for name, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{path} {name}")
    return found


def settings():
    def spell_out(values):
        return {
            name: spell_out(value) if isinstance(value, msgspec.Struct) else value
            for name, value in msgspec.structs.asdict(values).items()
        }

    games = {name: spell_out(plugin.defaults) for name, plugin in installed_plugins().items()}
    return spell_out(ServerSettings()) | games


def python():
    def parameters(function):
        found = inspect.signature(function).parameters.values()
        return {
            one.name: [None if one.kind is one.KEYWORD_ONLY else place, repr(one.default)]
            for place, one in enumerate(found)
        }

    found = {}
    for name in tickhall.__all__:
        exported = getattr(tickhall, name)
        with suppress(ValueError):  # An exception has no signature of its own.
            found[name] = parameters(exported)
        for member, function in inspect.getmembers(exported, inspect.isfunction):
            if not member.startswith("_"):
                found[f"{name}.{member}"] = parameters(function)
    return found


def api(server):
    def without_prose(value):
        if isinstance(value, dict):
            kept = (key for key in value if key not in _PROSE or isinstance(value[key], dict))
            return {key: without_prose(value[key]) for key in kept}
        return [without_prose(one) for one in value] if isinstance(value, list) else value

    described = server.request("GET", "/api/v1/openapi.json").json
    return without_prose({key: described[key] for key in ("paths", "components")})


def metrics(server):
    text = server.request("GET", "/metrics").text
    series = {
        f"{sample.name} {sorted(sample.labels.items())}": family.type
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.labels.get("wire") != "http"
    }
    return {"types": dict(re.findall(r"# TYPE (\S+) (\S+)", text)), "series": series}


def replay_output():
    return {
        " ".join([path.name, *flags]): hashlib.sha256(
            run_tickhall("replay", path, *flags, check=True).stdout.encode()
        ).hexdigest()
        for path in sorted(RELEASED.glob("*.replay"))
        for flags in ([], ["--export", "-"])
    }
