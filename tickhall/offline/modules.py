"""Keeps apart the modules of bots that share a process.

Two versions of a bot have files of the same names, and may import them at any move. So `sys.path`
and `sys.modules` show the files of one bot at a time, and the libraries of all.
"""

import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType


@dataclass
class _Own:
    path: list[str]
    modules: dict[str, ModuleType] = field(default_factory=dict)


class BotModules:
    def __init__(self) -> None:
        self._shared_path, self._shared = sys.path.copy(), set(sys.modules)
        self._by_entrant: dict[int, _Own] = {}
        self._shown: _Own | None = None
        self._module_count = 0  # When it was shown.

    def switch_to(self, entrant: int) -> None:
        if (own := self._by_entrant.get(entrant)) is None:
            own = self._by_entrant[entrant] = _Own(self._shared_path)
        if own is not self._shown:
            if self._shown is not None:
                self._hide(self._shown)
            sys.path[:] = own.path
            sys.modules.update(own.modules)
            self._shown, self._module_count = own, len(sys.modules)

    def forget(self, entrant: int) -> None:
        """Its files will be run afresh."""
        self._by_entrant.pop(entrant, None)

    def _hide(self, own: _Own) -> None:
        own.path = sys.path.copy()
        if len(sys.modules) != self._module_count:
            self._sort_new_modules(own)
        for name in own.modules:
            sys.modules.pop(name, None)

    def _sort_new_modules(self, own: _Own) -> None:
        """A bot's own are those from a folder that was put on the path for it, or by it."""
        added = Counter(own.path) - Counter(self._shared_path)
        folders = {Path(one).resolve() for one in added if "site-packages" not in str(one)}
        for name in sys.modules.keys() - self._shared - own.modules.keys():
            package = name.partition(".")[0]
            if package not in self._shared and folders & _folders_of(sys.modules.get(package)):
                own.modules[name] = sys.modules[name]
            else:
                self._shared.add(name)


def _folders_of(module: ModuleType | None) -> set[Path]:
    places = getattr(module, "__path__", None) or [getattr(module, "__file__", None) or "/"]
    return {Path(place).parent.resolve() for place in places}
