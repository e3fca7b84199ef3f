"""Hash order is checked wherever a game is defined, or else a warning says why not."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.kit import broken
from tickhall.testing import check_game

GAMES = Path(broken.__file__).read_text()
CHECK = "tickhall.testing.check_game(plugin({}), seeds=[0])"
FOUND = "AssertionError: pots, version 1: The game depends on hash order"


def run(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


@pytest.mark.long
def test_in_a_script_that_checks_as_it_goes(tmp_path):
    lines = [
        GAMES,
        CHECK.format("Sound"),
        "class Later(LoopsOverASet): pass",
        CHECK.format("Later"),
        "open('went too far', 'w')",
    ]
    (tmp_path / "my-game.py").write_text("\n".join(lines))
    done = run(tmp_path, "-W", "error", "my-game.py")
    assert FOUND in done.stderr
    assert "Later), seeds=[0])" in done.stderr
    assert not (tmp_path / "went too far").exists()


@pytest.mark.long
def test_in_a_package_that_is_run_with_dash_m(tmp_path):
    (package := tmp_path / "game").mkdir()
    (package / "parts.py").write_text(GAMES)
    lines = ["from .parts import *", "class Own(LoopsOverASet): pass", "if __name__ == '__main__':"]
    (package / "__main__.py").write_text("\n".join([*lines, f"    {CHECK.format('Own')}"]))
    assert FOUND in run(tmp_path, "-m", "game").stderr


@pytest.mark.long
@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_in_a_test_module(tmp_path, mode):
    (tmp_path / "checks").mkdir()
    test = f"{GAMES}\ndef test_it():\n    {CHECK.format('LoopsOverASet')}\n"
    (tmp_path / "checks" / "test_game.py").write_text(test)
    assert FOUND in run(tmp_path, "-P", "-m", "pytest", f"--import-mode={mode}").stdout


def test_a_class_in_a_function_gets_a_warning():
    class Inner(broken.Sound):
        pass

    with pytest.warns(
        UserWarning, match="hash order.*not checked.*Inner because it is not defined"
    ):
        check_game(broken.plugin(Inner), seeds=[0])


@pytest.mark.long
def test_rules_that_importing_cannot_reach_get_a_warning(tmp_path):
    main = f"if __name__ == '__main__':\n    class Own(Sound): pass\n    {CHECK.format('Own')}"
    (tmp_path / "game.py").write_text(f"{GAMES}\n{main}")
    assert "game.py does not define it" in run(tmp_path, "game.py").stderr
    assert "it is not defined in a file" in run(tmp_path, "-c", f"{GAMES}\n{main}").stderr
