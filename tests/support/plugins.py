"""Installs plug-ins for one test, in its own process and in those that it starts."""

import os
from pathlib import Path

from tickhall.config.plugins import GROUP, look_for_plugins_again

CHECKOUT = Path(__file__).parents[2]
HUNTS = {
    "hunt": "tests.plugins.hunt:on_clock",
    "hunt-turns": "tests.plugins.hunt:on_input",
    "hunt-replies": "tests.plugins.hunt:on_replies",
}


class Plugins:
    """A folder on the path, with the metadata that pip would write for one package."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._metadata = folder, folder / "test_games-1.0.dist-info"
        self._metadata.mkdir()
        (self._metadata / "METADATA").write_text("Name: test-games\nVersion: 1.0\n")
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(CHECKOUT)]))

    def install(self, entry_points=HUNTS):
        """They replace those installed before."""
        lines = [f"[{GROUP}]", *(f"{name} = {value}" for name, value in entry_points.items())]
        (self._metadata / "entry_points.txt").write_text("\n".join(lines))
        look_for_plugins_again()
