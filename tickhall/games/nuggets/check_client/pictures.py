"""The displays that a client is sent, and the search for one on its screen. No I/O."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from worlds.nuggets.generating import generate_map
from worlds.nuggets.settings import NuggetsSettings

Picture = list[str]
_PIECE = 12  # Characters by which a spoilt row is still recognised.


def usual_map(random: Random) -> Picture:
    """With something in its first and last rows and columns, where clients tend to lose signs."""
    rows = generate_map(NuggetsSettings(), random.getrandbits(32)).strip("\n").split("\n")
    used = [y for y, row in enumerate(rows) if row.strip()]
    left = min(len(row) - len(row.lstrip()) for row in rows)
    right = max(len(row.rstrip()) for row in rows)
    return [row[left:right] for row in rows[used[0] : used[-1] + 1]]


def largest_map(random: Random) -> Picture:
    """250 rows of 260: one more row would not fit in a datagram."""
    settings = NuggetsSettings(map_rows=50, map_columns=250)  # Repeating that is quicker.
    rows = generate_map(settings, random.getrandbits(32)).strip("\n").split("\n") * 5
    hall = ["+--------+", *["|........|"] * (len(rows) - 2), "+--------+"]
    return [row + part for row, part in zip(rows, hall, strict=True)]


def with_signs(picture: Picture, signs: str, random: Random) -> Picture:
    """Each on a free room spot. `@` has floor all round, so that no move is blocked."""
    grid = [list(row) for row in picture]
    spots = [(x, y) for y, row in enumerate(picture) for x, sign in enumerate(row) if sign == "."]
    random.shuffle(spots)
    for sign in signs:
        x, y = spot = next(
            one for one in spots if _around(grid, *one) <= set(".*" if sign == "@" else ".*-|+#")
        )
        spots.remove(spot)
        grid[y][x] = sign
    return ["".join(row) for row in grid]


def _around(grid: list[list[str]], x: int, y: int) -> set[str]:
    return {sign for row in grid[y - 1 : y + 2] for sign in row[x - 1 : x + 2]} - {" "}


def out_of_sight(picture: Picture) -> Picture:
    """As after a walk: the player's own rows stay, and elsewhere floors and occupants go."""
    own = next((y for y, row in enumerate(picture) if "@" in row), 0)
    return [
        row if abs(y - own) <= 1 else "".join(sign if sign in "-|+#" else " " for sign in row)
        for y, row in enumerate(picture)
    ]


def is_shown(picture: Picture, screen: Sequence[str]) -> bool:
    """Anywhere on the screen, whatever is around it."""
    y = max(range(len(picture)), key=lambda one: len(picture[one].replace(" ", "")))
    places = ((left, top - y) for left, top in _places(picture[y], screen))
    return any(top >= 0 and _part(screen, left, top, picture) == picture for left, top in places)


def nearest_part(picture: Picture, screen: Sequence[str]) -> Picture | None:
    """The part of the screen that is most like the picture, if any is like it at all."""
    votes: Counter[tuple[int, int]] = Counter()
    for y, row in list(enumerate(picture))[:40]:
        x = len(row) - len(row.lstrip())
        if row.strip():
            votes.update((left - x, top - y) for left, top in _places(row[x : x + _PIECE], screen))

    def likeness(part: Picture) -> int:
        return sum(a == b != " " for a, b in zip("".join(part), "".join(picture), strict=True))

    parts = (_part(screen, *place, picture) for place, _ in votes.most_common(10))
    return max(parts, key=likeness, default=None)


def _places(text: str, screen: Sequence[str]) -> Iterator[tuple[int, int]]:
    for y, row in enumerate(screen):
        x = -1
        while (x := row.find(text, x + 1)) >= 0:
            yield x, y


def _part(screen: Sequence[str], left: int, top: int, picture: Picture) -> Picture:
    width = len(picture[0])
    rows = (screen[y] if 0 <= y < len(screen) else "" for y in range(top, top + len(picture)))
    return [(" " * -left + row[max(0, left) :])[:width].ljust(width) for row in rows]
