import json
import os
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Argument, Option

from tickhall.cli.games import AsJson, DataDir, Token, print_columns
from tickhall.client.api import ApiClient
from tickhall.config.effective import HIDDEN, describe
from tickhall.config.settings import SettingsSource, stray_variables
from tickhall.server.reloading import check_settings
from tickhall.system.errors import CommandError, warn

_WIDEST_VALUE = 60


def config(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Settings in TOML, or else TICKHALL_CONFIG.")
    ] = None,
    named: Annotated[
        Path | None, Option("--config", metavar="FILE", help="The same, as `serve` takes it.")
    ] = None,
    changed: Annotated[
        bool, Option("--changed", help="Leave out those at their defaults.")
    ] = False,
    running: Annotated[
        bool, Option("--running", help="Show a running server's settings instead.")
    ] = False,
    url: Annotated[str | None, Option(help="That server. It implies --running.")] = None,
    token: Token = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Check the settings, and show each one's value and source. Secrets are hidden."""
    if running or url:
        if file or named:
            raise CommandError("name a file or a running server, and not both")
        client = ApiClient(url or os.environ.get("TICKHALL_URL"), token, data_dir)
        answer = client.call("GET", "settings", as_admin=True)
        settings = answer["settings"]
        if answer["needs_restart"]:
            warn(f"these wait for a restart: {', '.join(answer['needs_restart'])}")
    else:
        loaded = SettingsSource({"data_dir": data_dir}, os.environ, file or named).read()
        settings = msgspec.to_builtins(describe(loaded, check_settings(loaded.settings)))
        for variable in stray_variables(os.environ):
            warn(f"{variable} is not a setting, and is ignored")
    settings = [one for one in settings if not changed or one["source"] != "default"]
    if as_json:
        print(json.dumps(settings, indent=2))
        return
    rows = [
        [
            one["name"],
            _in_brief(one["value"]),
            "reload" if one["reloadable"] else "restart",
            one["source"],
        ]
        for one in settings
    ]
    print_columns([["SETTING", "VALUE", "CHANGES AT", "SOURCE"], *rows])


def _in_brief(value: object) -> str:
    if value is None or value == HIDDEN:
        return HIDDEN if value else "(not set)"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _WIDEST_VALUE else text[: _WIDEST_VALUE - 3] + "..."
