import json
from typing import Any

from typer import Exit

from protocols.api.settings import RELOAD_WITHIN_S
from tickhall.cli.games import AsJson, DataDir, Token, Url
from tickhall.client.api import ApiClient
from tickhall.system.text import printable


def reload(
    url: Url = None, token: Token = None, data_dir: DataDir = None, as_json: AsJson = False
) -> None:
    """Have every node read its settings again. It exits with 1 unless all of them do."""
    answer = ApiClient(url, token, data_dir).call("POST", "reload", timeout=RELOAD_WITHIN_S + 10)
    if as_json:
        print(json.dumps(answer, indent=2))
    else:
        for node in answer["nodes"]:
            print(printable(f"{node['name']}: {_in_words(node)}"))
    if not answer["succeeded"]:
        raise Exit(1)


def _in_words(node: dict[str, Any]) -> str:
    if node["outcome"] == "refused":
        return f"kept its old settings: {node['error']}"
    if node["error"]:
        return str(node["error"])
    words = f"reloaded; changed {', '.join(node['changed']) or 'nothing'}"
    waiting = ", ".join(node["needs_restart"])
    return f"{words}; a restart is needed for {waiting}" if waiting else words
