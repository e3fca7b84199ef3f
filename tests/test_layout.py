"""The tree keeps its shape: no cycle of imports, and games stay in their own folders."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ("worlds", "actors", "protocols", "tickhall")
GAMES = ("arena", "dynablaster", "nuggets")


def files(*suffixes):
    found = (path for package in PACKAGES for path in (CHECKOUT / package).rglob("*"))
    return [path.relative_to(CHECKOUT) for path in found if path.suffix in suffixes]


def imports_by_module():
    """Those in functions and under `TYPE_CHECKING` too."""
    paths = {
        ".".join(path.with_suffix("").parts).removesuffix(".__init__"): path
        for path in files(".py")
    }
    graph = {}
    for module, path in paths.items():
        graph[module] = set()
        for node in ast.walk(ast.parse((CHECKOUT / path).read_text())):
            if isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{one.name}" for one in node.names)
                graph[module] |= {name if name in paths else node.module for name in inner}
            elif isinstance(node, ast.Import):
                graph[module] |= {one.name for one in node.names}
        graph[module] &= paths.keys()
    return graph


@pytest.mark.parametrize("depth", [2, 3, None], ids=["sub-packages", "deeper", "files"])
def test_no_import_leads_back(depth):
    graph = {}
    for module, imported in imports_by_module().items():
        own, *others = (".".join(name.split(".")[:depth]) for name in (module, *imported))
        graph.setdefault(own, set()).update(set(others) - {own})
    assert len(graph) > 20
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


def test_only_what_maps_released_names_knows_a_game_outside_its_folders():
    naming = [
        path.as_posix()
        for path in files(".py", ".js", ".css", ".html", ".lua")
        if set(path.parts).isdisjoint(GAMES)
        and re.search("|".join(GAMES), f"{path} {(CHECKOUT / path).read_text()}", re.IGNORECASE)
    ]
    assert sorted(naming) == [
        "tickhall/__init__.py",  # The simulated players
        "tickhall/cli/load.py",  # --dynablaster and its kin
        "tickhall/cli/serve.py",  # --udp-port, --cs50-port and --map
        "tickhall/config/game_defaults.py",  # The setting `map`
    ]
