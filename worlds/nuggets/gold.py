"""Drops the gold at the start of a game."""

from collections.abc import Sequence

from worlds.cells import Cell
from worlds.maptext import BadMap
from worlds.rng import Rng

_LARGEST_PILE = 9


def scatter_gold(rng: Rng, pieces: int, spots: Sequence[Cell], players: int) -> dict[Cell, int]:
    """Piles of 1 to 9. On a small map they run large, to leave spots for `players` if possible."""
    fewest = -(-pieces // _LARGEST_PILE)
    if len(spots) <= fewest:
        raise BadMap(
            f"{pieces} pieces of gold and one player need {fewest + 1} room spots;"
            f" the map has {len(spots)}"
        )
    piles_left = max(fewest, len(spots) - players)
    sizes = []
    while pieces:
        piles_left -= 1
        smallest = max(1, pieces - _LARGEST_PILE * piles_left)
        sizes.append(rng.between(smallest, min(_LARGEST_PILE, pieces)))
        pieces -= sizes[-1]
    return dict(zip(rng.sample(spots, len(sizes)), sizes, strict=True))
