"""How a game's views and actions become the numbers that a learning program works with."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Encoding:
    """It gives a plug-in a PettingZoo environment. docs/training.md describes each field.

    An observation is made from one seat's view alone, so it holds nothing that the seat cannot see.
    """

    actions: Sequence[Any] | Callable[[Any], Sequence[Any]]  # A function is given the settings.
    observe: Callable[[Any], Any]  # From a view to numbers, in nested lists or an array.
    high: float
    low: float = 0
    dtype: str = "uint8"  # As numpy names it.
    allowed: Callable[[Any], Iterable[Any]] | None = None  # From a view to its legal actions.

    def __post_init__(self) -> None:
        """Raises `ValueError`, which says what to mend."""
        if not (callable(self.actions) or (isinstance(self.actions, Sequence) and self.actions)):
            raise ValueError("actions: expected a list of actions, or a function that makes one")
        if not callable(self.observe):
            raise ValueError("observe: expected a function from a view to numbers")
        if not self.low < self.high:
            raise ValueError(f"high: expected more than low, which is {self.low}")
