"""What a Nuggets game tells its players and its spectator."""

from msgspec import Struct

from worlds.contract.world import Standing


class Display(Struct, frozen=True, gc=False):
    text: bytes


class Gold(Struct, frozen=True, gc=False):
    collected: int
    purse: int
    remaining: int


class Briefing(Struct, frozen=True, gc=False):
    """All that one needs to play on from here."""

    letter: str | None  # None for the spectator
    rows: int
    columns: int
    gold: Gold
    display: Display


class Summary(Struct, frozen=True):
    standings: list[Standing]
    packs: list[list[str]] = []  # One for each standing, in a game with treasures.


News = Display | Gold | Briefing | Summary


class Observation(Struct, frozen=True, gc=False):
    """What a built-in player is shown: its display's map, and which parts of it are in sight."""

    picture: bytes
    sees: bytes  # A byte for each of the picture's, 0xFF or 0.
    stride: int
    cell: int
