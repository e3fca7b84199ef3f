"""Finds the player classes that a user names as `module:Class`, and keeps their faults in hand."""

import random
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from tickhall.load.plan import CannotRun
from tickhall.load.player import CANNOT_CHOOSE, Player

USUAL = "default"  # Stands for the game's own player, in a mix.

_P = TypeVar("_P", bound=Player)


def look_for_classes_in(folders: Iterable[str]) -> None:
    sys.path[:0] = [folder for folder in dict.fromkeys(folders) if folder not in sys.path]


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:100]


def find_class(reference: str) -> type:
    """Raises `CannotRun`."""
    if not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", reference) or ".py:" in reference:
        raise CannotRun(f"player_class {reference}: expected module:Class, such as bots:Camper")
    try:
        found = resolve_name(reference)
    except (Exception, SystemExit) as error:
        why = describe(error)
        if isinstance(error, ModuleNotFoundError) and error.name == reference.partition(":")[0]:
            why = f"there is no {error.name}.py beside the scenario or in the working folder"
        raise CannotRun(f"player_class {reference}: {why}") from None
    if not isinstance(found, type):
        raise CannotRun(f"player_class {reference}: it is not a class")
    return found


class PlayerClasses(Generic[_P]):
    """The classes that play one kind of game, each with its weight."""

    def __init__(
        self, weights: Mapping[str, float], usual: type[_P], is_choice: Callable[[str], bool]
    ) -> None:
        """Raises `CannotRun`."""
        self._usual, self._weights = usual, list(weights.values())
        self.all: list[type[_P]] = [
            usual if name == USUAL else _guarded(name, usual, is_choice) for name in weights
        ]
        self._variants: dict[tuple[type[_P], type[_P]], type[_P]] = {}

    def try_out(self, *arguments: Any, **options: Any) -> None:
        """Raises `CannotRun` if one cannot be made like this."""
        options |= {"seed": 0, "misbehaves": False, "recorder": None}
        for one in self.all:
            try:
                one(*arguments, **options)
            except Exception as error:
                raise CannotRun(
                    f"player_class {one.__name__} cannot be made: {describe(error)}; "
                    "its __init__ must take *args and **kwargs, and pass them on"
                ) from None

    def pick(self, chance: random.Random, variant: type[_P] | None = None) -> type[_P]:
        """`variant` is a subclass of the usual player, whose ways the one picked also gets."""
        picked = chance.choices(self.all, self._weights)[0] if self.all else self._usual
        if variant is None or picked is self._usual:
            return variant or picked
        if (key := (variant, picked)) not in self._variants:
            self._variants[key] = type(picked.__name__, key, {})
        return self._variants[key]


def _guarded(reference: str, usual: type[_P], is_choice: Callable[[str], bool]) -> type[_P]:
    """A `choose` that fails counts as an error, and the usual player takes that turn."""
    own: Any = find_class(reference)
    if not issubclass(own, usual):
        raise CannotRun(f"player_class {reference}: it must subclass tickhall.{usual.__name__}")

    def choose(self: Any, *arguments: Any) -> Any:
        try:
            if isinstance(choice := own.choose(self, *arguments), str) and is_choice(choice):
                return choice
            fault = f"it returned {choice!r}"[:100]
        except Exception as error:
            fault = describe(error)
        self.recorder.errors[f"{self.game}: {CANNOT_CHOOSE}: {reference}: {fault}"] += 1
        return usual.choose(self, *arguments)  # type: ignore[attr-defined]

    return type(reference, (own,), {"choose": choose})
