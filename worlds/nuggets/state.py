"""All that a Nuggets game saves."""

from string import ascii_uppercase

from msgspec import Struct

from worlds.contract.cells import Cell
from worlds.contract.world import Seat, State
from worlds.nuggets.settings import NuggetsSettings

Key = str
SPECTATOR: Seat = "spectator"


class Player(Struct, omit_defaults=True):
    name: str
    cell: Cell
    purse: int = 0  # With treasures, the size of the pack.
    memory: bytes = b""  # Only in a saved state. In play it lives in `Eyes`.
    pack: list[str] = []
    life: int = 0
    is_bot: bool = False


class Result(Struct, frozen=True, omit_defaults=True):
    id: Seat
    name: str
    score: int
    pack: list[str] = []


class NuggetsState(State, kw_only=True, omit_defaults=True):
    settings: NuggetsSettings
    map: str
    piles: dict[Cell, int]  # A treasure is a pile of one.
    treasures: dict[Cell, str] = {}
    food: list[Cell] = []
    teleports: dict[Cell, Cell | None] = {}  # To the other of a pair, or to anywhere.
    free_letters: str = ascii_uppercase  # The next to be given out is first.
    players: dict[Seat, Player] = {}
    departed: list[Result] = []
    has_spectator: bool = False
    has_had_human: bool = False
    bots_to_seat: int = 0
    waiting_keys: dict[Seat, str] = {}  # On a large map. The next seat to move is first.
