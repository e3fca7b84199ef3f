"""Writes a new game's package from the template."""

import keyword
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template

from tickhall.config.fields import reserved_names
from tickhall.config.plugins import working_plugins
from tickhall.plugin import NAME, NAME_RULE
from tickhall.system.errors import CommandError

_TEMPLATE, _SUFFIX = Path(__file__).with_name("template"), ".tmpl"
# What an author's tools and tests import, whether or not it is installed yet.
_TOOL_MODULES = ("tests", "test", "test_game", "conftest", "src", "pytest", "pip", "setuptools")


def write_package(name: str, parent: Path) -> Path:
    """Returns its folder. Raises `CommandError`, having written nothing."""
    if not NAME.fullmatch(name):
        raise CommandError(f"{name!a} cannot name a game: expected {NAME_RULE}")
    folder, module = parent / name, name.replace("-", "_")
    if clash := _clash(module, folder):
        raise CommandError(f"{name} cannot name a game: {clash}")
    try:
        folder.mkdir()
    except FileExistsError:
        raise CommandError(f"{folder} already exists; move it, or choose another name") from None
    except OSError as error:
        raise CommandError(f"cannot make {folder}: {error.strerror}") from None
    try:
        _fill(folder, name, module)
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise CommandError(f"cannot write {folder}: {error.strerror}") from None
    return folder


def _clash(module: str, folder: Path) -> str | None:
    if keyword.iskeyword(module):
        return "it is a Python keyword"
    if module in reserved_names():
        return "the server uses that name itself"
    if module in [name.replace("-", "_") for name in working_plugins()]:
        return "a game of that name is installed"
    if module in sys.stdlib_module_names or module in _TOOL_MODULES or _is_taken(module, folder):
        return f"it would clash with the Python module {module}"
    return None


def _is_taken(module: str, folder: Path) -> bool:
    """Under `python -m`, any folder here would pass for a module, this very one included."""
    if (spec := find_spec(module)) is None:
        return False
    places = [Path(place) for place in spec.submodule_search_locations or ()]
    return spec.origin is not None or places != [folder.absolute()]


def _fill(folder: Path, name: str, module: str) -> None:
    for source in sorted(_TEMPLATE.rglob(f"*{_SUFFIX}")):
        path = str(source.relative_to(_TEMPLATE)).removesuffix(_SUFFIX)
        target = folder / path.replace("MODULE", module)
        target.parent.mkdir(parents=True, exist_ok=True)
        text = Template(source.read_text("utf-8")).substitute(name=name, module=module)
        target.write_text(text, "utf-8")
