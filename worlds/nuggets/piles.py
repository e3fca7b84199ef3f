"""How many room spots a game's gold or treasures need."""

from worlds.nuggets.rule_sets import RULE_SETS
from worlds.nuggets.settings import NuggetsSettings

LARGEST_PILE = 9  # Where piles are small.
_FEWEST_LARGE_PILES = 10


def fewest_piles(settings: NuggetsSettings) -> int:
    if settings.treasure_items:
        return settings.treasure_items
    if RULE_SETS[settings.rules].small_piles:
        return -(-settings.gold_pieces // LARGEST_PILE)
    return min(_FEWEST_LARGE_PILES, settings.gold_pieces)


def shortage(settings: NuggetsSettings, room_spots: int) -> str | None:
    """Why so few spots cannot hold a game, if they cannot."""
    if room_spots > (piles := fewest_piles(settings)):
        return None
    loot = (
        f"{piles} treasures"
        if settings.treasure_items
        else f"{settings.gold_pieces} pieces of gold"
    )
    return f"{loot} and one player need {piles + 1} room spots; the map has {room_spots}"
