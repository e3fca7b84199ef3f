"""The rules of Nuggets.

The piles, the purses and the purses of those who left always add up to the game's gold.
"""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Self

from msgspec import Struct

from worlds.cells import Cell
from worlds.nuggets.gold import scatter_gold
from worlds.nuggets.news import Briefing, Display, Gold, News, Summary
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.terrain import Terrain, map_text, read_terrain
from worlds.rng import Rng
from worlds.world import Refused, Role, Seat, Standing, State, Updates, World

Key = str
MOVE_KEYS = frozenset("hjklyubnHJKLYUBN")
SPECTATOR: Seat = "spectator"
_PILE, _SELF = b"*@"
_EMPTY_HANDED_KEPT = 200  # In the summary. All who left with gold are kept.


class Player(Struct):
    name: str
    cell: Cell
    purse: int = 0
    memory: bytes = b""  # Brought up to date by `save`; in play it lives in `_Eyes`.


class NuggetsState(State, kw_only=True):
    settings: NuggetsSettings
    map: str
    piles: dict[Cell, int]
    free_letters: str = ascii_uppercase  # The next to be given out is first.
    players: dict[Seat, Player] = {}
    departed: list[Standing] = []
    has_spectator: bool = False


class _Eyes:
    """One player's sight, and memory of boundaries and passages."""

    __slots__ = ("_terrain", "known", "sight")

    def __init__(self, terrain: Terrain, player: Player) -> None:
        self._terrain = terrain
        self.known = terrain.sightlines.ink_of(player.memory) if player.memory else 0
        self.look_from(player.cell)

    def look_from(self, cell: Cell) -> None:
        self.sight = self._terrain.sight_from(cell)
        self.known |= self.sight.ink & self._terrain.sightlines.lasting_ink


class Nuggets(World[NuggetsState, Key, News]):
    version = 1
    state_type = NuggetsState

    def __init__(self, state: NuggetsState) -> None:
        super().__init__(state)
        self.terrain = read_terrain(state.map)
        self._eyes = {seat: _Eyes(self.terrain, one) for seat, one in state.players.items()}
        self._occupants = dict.fromkeys(state.piles, _PILE)
        self._occupants.update((one.cell, ord(seat)) for seat, one in state.players.items())

    @classmethod
    def create(cls, settings: NuggetsSettings, seed: int, expected_players: int = 0) -> Self:
        rng, text = Rng(seed), map_text(settings.map)
        spots = read_terrain(text).room_spots
        piles = scatter_gold(rng, settings.gold_pieces, spots, len(ascii_uppercase))
        return cls(NuggetsState(rng=rng, settings=settings, map=text, piles=piles))

    @property
    def ready(self) -> bool:
        return bool(self.state.players)

    def join(self, name: str, role: Role) -> tuple[Seat, Updates[News]]:
        state = self.state
        if role is Role.SPECTATOR:
            state.has_spectator = True
            return SPECTATOR, ()
        empty = [cell for cell in self.terrain.room_spots if cell not in self._occupants]
        if not state.free_letters or not empty:
            raise Refused("the game is full")
        letter, state.free_letters = state.free_letters[0], state.free_letters[1:]
        player = Player(name, state.rng.choice(empty))
        self._occupants[player.cell] = ord(letter)
        displays = self._displays([player.cell])
        state.players[letter] = player
        self._eyes[letter] = _Eyes(self.terrain, player)
        return letter, displays

    def leave(self, seat: Seat) -> Updates[News]:
        state = self.state
        if seat == SPECTATOR:
            state.has_spectator = False
            return ()
        player = state.players.pop(seat)
        del self._eyes[seat], self._occupants[player.cell]
        state.free_letters += seat
        state.departed.append(Standing(seat, player.name, player.purse))
        empty_handed = [one for one in state.departed if not one.score]
        if len(empty_handed) > _EMPTY_HANDED_KEPT:
            state.departed.remove(empty_handed[0])
        displays = self._displays([player.cell])
        return displays if state.players else [*displays, *self.end()]

    def step(self, actions: Sequence[tuple[Seat, Key]]) -> Updates[News]:
        state = self.state
        state.tick += 1
        news: list[tuple[Seat, News]] = []
        changed: list[Cell] = []
        for seat, key in actions:
            player = state.players[seat]
            start = player.cell
            if state.piles and self._walk(seat, player, key):
                changed += (start, player.cell)
                news += self._pick_up(player)
        news += self._displays(changed, [seat for seat, _ in actions])
        return news if state.piles else [*news, *self.end()]

    def _walk(self, seat: Seat, player: Player, key: Key) -> bool:
        """One step, or for a capital key a run that ends on a door or gold. False if blocked."""
        terrain, occupants, eyes = self.terrain, self._occupants, self._eyes[seat]
        step, runs = terrain.steps[key.lower()], key.isupper()
        cell = player.cell
        while cell + step in terrain.spots and occupants.get(cell + step, _PILE) == _PILE:
            cell += step
            eyes.look_from(cell)
            if not runs or cell in terrain.doors or cell in occupants:
                break
        if cell == player.cell:
            return False
        occupants[cell] = occupants.pop(player.cell)
        player.cell = cell
        return True

    def _pick_up(self, finder: Player) -> Updates[News]:
        state = self.state
        if not (pile := state.piles.pop(finder.cell, 0)):
            return ()
        finder.purse += pile
        remaining = sum(state.piles.values())
        news = [
            (seat, Gold(pile if player is finder else 0, player.purse, remaining))
            for seat, player in state.players.items()
        ]
        return [*news, (SPECTATOR, Gold(0, 0, remaining))] if state.has_spectator else news

    def _displays(self, changed: list[Cell], movers: Sequence[Seat] = ()) -> Updates[News]:
        """A display for each mover, and for whoever sees a cell that changed."""
        seats = dict.fromkeys(movers)
        for cell in changed:
            for seat, eyes in self._eyes.items():
                if eyes.sight.sees[cell]:
                    seats[seat] = None
        displays = [(seat, self._display(seat)) for seat in seats]
        if changed and self.state.has_spectator:
            displays.append((SPECTATOR, self._whole_display()))
        return displays

    def _display(self, seat: Seat) -> Display:
        eyes = self._eyes[seat]
        picture = bytearray(self.terrain.sightlines.draw(eyes.known | eyes.sight.ink))
        sees = eyes.sight.sees
        for cell, mark in self._occupants.items():
            if sees[cell]:
                picture[cell] = mark
        picture[self.state.players[seat].cell] = _SELF
        return Display(bytes(picture))

    def _whole_display(self) -> Display:
        picture = bytearray(self.terrain.text)
        for cell, mark in self._occupants.items():
            picture[cell] = mark
        return Display(bytes(picture))

    def end(self) -> Updates[News]:
        super().end()
        summary = Summary(self.standings())
        return [(seat, summary) for seat in self.seats()]

    def view(self, seat: Seat | None) -> Briefing:
        size = self.terrain.rows, self.terrain.columns
        remaining = sum(self.state.piles.values())
        if seat is None or seat == SPECTATOR:
            return Briefing(None, *size, Gold(0, 0, remaining), self._whole_display())
        gold = Gold(0, self.state.players[seat].purse, remaining)
        return Briefing(seat, *size, gold, self._display(seat))

    def seats(self) -> Mapping[Seat, Role]:
        seats = dict.fromkeys(self.state.players, Role.PLAYER)
        return {**seats, SPECTATOR: Role.SPECTATOR} if self.state.has_spectator else seats

    def standings(self) -> list[Standing]:
        """Those seated; once the game is over, those who left as well."""
        state = self.state
        seated = [Standing(seat, one.name, one.purse) for seat, one in state.players.items()]
        return sorted((state.departed if state.over else []) + seated, key=lambda one: one.id)

    def save(self) -> bytes:
        for seat, eyes in self._eyes.items():
            self.state.players[seat].memory = self.terrain.sightlines.draw(eyes.known)
        return super().save()
