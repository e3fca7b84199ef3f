"""Lays out a new game: its map, its gold or treasures, its teleports and its food."""

from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase

from worlds.contract.cells import Cell
from worlds.contract.maptext import BadMap
from worlds.contract.rng import Rng
from worlds.contract.settings import BadSetting
from worlds.nuggets.checking import check_map
from worlds.nuggets.generating import generate_map
from worlds.nuggets.piles import LARGEST_PILE, fewest_piles, shortage
from worlds.nuggets.rule_sets import RULE_SETS
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.state import NuggetsState
from worlds.nuggets.status import status_rows
from worlds.nuggets.terrain import MAX_DISPLAY_BYTES, RANDOM, Terrain, map_text, read_terrain

_MOST_LARGE_PILES = 30
_TREASURES = (
    "amber amulet anklet brooch cameo chalice coral crown diadem diamond emerald flute garnet "
    "goblet harp helm horn idol ivory jade lamp locket lyre mask medal mirror onyx opal orb pearl "
    "quill relic ring ruby sapphire sceptre scroll tiara topaz urn"
)


def first_state(settings: NuggetsSettings, seed: int) -> NuggetsState:
    """Raises `BadSetting` if these settings leave no game to play."""
    text = generate_map(settings, seed) if settings.map == RANDOM else map_text(settings.map)
    terrain, rng = read_terrain(text), Rng(seed)
    _check_fit(settings, text, terrain)
    state = NuggetsState(rng=rng, settings=settings, map=text, piles={})
    _place_teleports(state, terrain)
    spots = _without(terrain.room_spots, state.teleports)
    spare = max(fewest_piles(settings), len(spots) - len(ascii_uppercase))
    sizes = _pile_sizes(rng, settings, spare)
    meals = min(settings.food_spots, spare - len(sizes)) if settings.lifetime_moves else 0
    places = rng.sample(spots, len(sizes) + meals)
    state.piles, state.food = dict(zip(places, sizes, strict=False)), places[len(sizes) :]
    names = rng.sample(_TREASURES.split(), settings.treasure_items)
    state.treasures = dict(zip(places, names, strict=False))
    return state


def _without(spots: list[Cell], taken: dict[Cell, Cell | None]) -> Sequence[Cell]:
    return [cell for cell in spots if cell not in taken] if taken else spots


def _check_fit(settings: NuggetsSettings, text: str, terrain: Terrain) -> None:
    if reason := shortage(settings, len(terrain.room_spots)):
        raise BadMap(reason)
    rows = terrain.rows + status_rows(settings, terrain.columns)
    if (size := rows * terrain.stride) > MAX_DISPLAY_BYTES:
        reason = f"with the status line it needs {size} bytes; a datagram holds {MAX_DISPLAY_BYTES}"
        raise BadMap(reason, terrain.rows - 1)
    if settings.strict_map and settings.map != RANDOM and (found := check_map(text, settings)):
        reason = f"{found[0].reason} (strict_map is on; {len(found)} in all)"
        raise BadMap(reason, found[0].row, found[0].column)


def _place_teleports(state: NuggetsState, terrain: Terrain) -> None:
    """As many as fit, and only in clearings, where they cut nothing off."""
    settings = state.settings
    if not (settings.teleport_pairs or settings.teleport_spots):
        return
    room = min(len(terrain.clearings), len(terrain.room_spots) - fewest_piles(settings) - 1)
    pairs = min(settings.teleport_pairs, room // 2)
    singles = min(settings.teleport_spots, room - 2 * pairs)
    if not (pairs or singles):
        field = "teleport_pairs" if settings.teleport_pairs else "teleport_spots"
        raise BadSetting(field, "the map has too few spare spots with floor on all eight sides")
    places = state.rng.sample(terrain.clearings, 2 * pairs + singles)
    for one, other in zip(places[: 2 * pairs : 2], places[1::2], strict=False):
        state.teleports |= {one: other, other: one}
    state.teleports |= dict.fromkeys(places[2 * pairs :])


def _pile_sizes(rng: Rng, settings: NuggetsSettings, most: int) -> list[int]:
    """On a small map the piles are few and large, to leave spots for players."""
    pieces = settings.gold_pieces
    if settings.treasure_items:
        return [1] * settings.treasure_items
    if not RULE_SETS[settings.rules].small_piles:
        count = rng.between(fewest_piles(settings), min(_MOST_LARGE_PILES, most, pieces))
        cuts = sorted(rng.sample(range(1, pieces), count - 1))
        return [end - start for start, end in pairwise([0, *cuts, pieces])]
    sizes = []
    while pieces:
        most -= 1
        smallest = max(1, pieces - LARGEST_PILE * most)
        sizes.append(rng.between(smallest, min(LARGEST_PILE, pieces)))
        pieces -= sizes[-1]
    return sizes
