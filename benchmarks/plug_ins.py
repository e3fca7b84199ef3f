"""Installs a plug-in for the programs that one case starts."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from unittest.mock import patch

from tickhall.config.plugins import GROUP
from tickhall.kit.new_package import write_package


@contextmanager
def installed(kind: str, module: str, *sources: Path) -> Iterator[None]:
    """Puts the metadata that pip would write on their path, with the folders that hold the code."""
    with tempfile.TemporaryDirectory() as folder:
        (metadata := Path(folder, f"{kind}-1.dist-info")).mkdir()
        (metadata / "METADATA").write_text(f"Name: {kind}\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(f"[{GROUP}]\n{kind} = {module}:plugin\n")
        with patch.dict(os.environ, PYTHONPATH=os.pathsep.join([folder, *map(str, sources)])):
            yield


def example_game() -> AbstractContextManager[None]:
    return installed("outward", "outward", Path(__file__).parents[1] / "examples/outward/src")


@contextmanager
def template_game() -> Iterator[str]:
    """The game that `tickhall new-game` writes. It yields its name."""
    kind = "riders"
    with (
        tempfile.TemporaryDirectory() as folder,
        installed(kind, kind, write_package(kind, Path(folder)) / "src"),
    ):
        yield kind
