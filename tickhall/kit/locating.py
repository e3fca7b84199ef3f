"""Lets another process find a game's rules, even in a test module or in a script."""

import sys
from contextlib import suppress
from functools import reduce
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec import Struct

from worlds.contract.world import AnyWorld

_SCRIPT = "__checked_script__"  # Not `__main__`, so that a script's main part does not run again.


class OutOfReach(Exception):
    """The message says why another process cannot load the rules."""


class _ScriptHasRunFarEnough(BaseException):
    pass


class Location(Struct, frozen=True):
    module: str
    package: str
    file: str
    name: str


_loading: list[Location] = []


def locate(rules: type[AnyWorld]) -> Location:
    module = sys.modules.get(rules.__module__)
    if not ((file := getattr(module, "__file__", None)) and Path(file).is_file()):
        raise OutOfReach("it is not defined in a file")
    if _find(module, rules.__qualname__) is not rules:
        raise OutOfReach("it is not defined at the top level of its module")
    package = getattr(module, "__package__", None) or ""
    return Location(rules.__module__, package, str(Path(file).absolute()), rules.__qualname__)


def _find(module: ModuleType | None, name: str) -> Any:
    return reduce(lambda holder, part: getattr(holder, part, None), name.split("."), module)


def load(location: Location) -> type[AnyWorld]:
    _loading.append(location)
    try:
        module = _import(location) or _run_file(location)
    except (Exception, SystemExit) as error:
        raise OutOfReach(f"importing {location.file} raised {error!r}") from None
    finally:
        _loading.clear()
    if (rules := _find(module, location.name)) is None:
        raise OutOfReach(f"importing {location.file} does not define it")
    return rules  # type: ignore[no-any-return]


def _import(location: Location) -> ModuleType | None:
    """None for a script, or a module that a test runner has loaded by its path."""
    if location.module != "__main__":
        with suppress(ModuleNotFoundError):
            module = import_module(location.module)
            if module.__file__ and Path(module.__file__).samefile(location.file):
                return module
    return None


def _run_file(location: Location) -> ModuleType:
    name = _SCRIPT if location.module == "__main__" else location.module
    loader = SourceFileLoader(name, location.file)
    spec = spec_from_loader(name, loader)
    assert spec is not None
    sys.modules[name] = module = module_from_spec(spec)
    module.__package__ = location.package
    with suppress(_ScriptHasRunFarEnough):
        loader.exec_module(module)
    return module


def is_only_loading() -> bool:
    """Whether the caller is being imported for its rules, and so must not start checks of its own.

    A script is stopped here if it has defined them, since its next lines may do anything.
    """
    if _loading and _find(sys.modules.get(_SCRIPT), _loading[0].name) is not None:
        raise _ScriptHasRunFarEnough
    return bool(_loading)
