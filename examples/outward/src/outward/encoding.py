"""Views and actions as numbers, for `tickhall.parallel_env`. It needs no numpy."""

import tickhall

from .cards import DECK
from .messages import Action, Draw, Lay, View
from .rules import SEATS


def observe(view: View) -> list[int]:
    """The hand, the table, the size of each hand from one's own onward, and that of the pile."""
    hand, table = set(view.hand), set(view.table)
    own = [player.seat for player in view.players].index(view.seat or "")
    sizes = [player.cards for player in view.players[own:] + view.players[:own]]
    return [
        *(card in hand for card in DECK),
        *(card in table for card in DECK),
        *sizes,
        *[0] * (len(SEATS) - len(sizes)),
        view.pile,
    ]


def allowed(view: View) -> list[Action]:
    return [Lay(card) for card in view.playable] or [Draw()]


encoding = tickhall.Encoding(
    actions=[Draw(), *map(Lay, DECK)], observe=observe, high=len(DECK), allowed=allowed
)
