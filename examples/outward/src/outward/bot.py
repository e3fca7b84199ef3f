"""The built-in bot. It knows only its seat's view, as a person would."""

from .cards import Card, behind
from .messages import Action, Draw, Lay, View

_OWN_CARD_WEIGHT = 4


class Bot:
    """Opens the way for its own cards, and holds back those that mostly block other people."""

    def __init__(self, seat: str, seed: int, settings: object) -> None:
        """It needs no memory and no chance."""

    def decide(self, view: View) -> list[Action]:
        def gain(card: Card) -> int:
            return sum(_OWN_CARD_WEIGHT if one in view.hand else -1 for one in behind(card))

        return [Lay(max(view.playable, key=gain)) if view.playable else Draw()]
