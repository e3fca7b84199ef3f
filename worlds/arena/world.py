"""The arena's rules. No result depends on the order of players or of their actions."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Self

from msgspec import Struct

from worlds.arena.board import Board, SeenBomb
from worlds.arena.layout import pillars, read_layout, without_margins
from worlds.arena.settings import ArenaSettings
from worlds.contract.cells import Cell, Cells, cells_of, holds, members
from worlds.contract.rng import Rng
from worlds.contract.world import Refused, Role, Seat, Standing, State, Updates, World

Action = str  # "L", "R", "U", "D", a countdown from "1" to "9", or STAND
STAND = " "


class Player(Struct, gc=False):
    name: str
    role: Role
    cell: Cell | None  # None while dead
    score: int = 0


class Bomb(Struct, gc=False):
    countdown: int
    power: int
    owners: list[Seat]


class ArenaState(State, kw_only=True):
    settings: ArenaSettings
    map: str
    players: dict[Seat, Player] = {}
    bombs: dict[Cell, Bomb] = {}
    fire: Cells = 0


_Blast = tuple[Cells, list[Seat]]


class Arena(World[ArenaState, Action, Board]):
    version = 1
    state_type = ArenaState

    def __init__(self, state: ArenaState) -> None:
        super().__init__(state)
        self.layout = read_layout(state.map)
        self._board: Board | None = None
        self._standings: list[Standing] | None = None  # None once a score or a seat changes.

    @classmethod
    def create(cls, settings: ArenaSettings, seed: int, expected_players: int = 0) -> Self:
        text = settings.map
        if text is None:
            text = pillars(min(max(expected_players, settings.min_players), len(ascii_uppercase)))
        return cls(ArenaState(rng=Rng(seed), settings=settings, map=without_margins(text)))

    @property
    def ready(self) -> bool:
        return len(self.state.players) >= self.state.settings.min_players

    def join(self, name: str, role: Role) -> tuple[Seat, Updates[Board]]:
        state = self.state
        letter = next((letter for letter in ascii_uppercase if letter not in state.players), None)
        if letter is None:
            raise Refused("the arena is full: it seats 26 players")
        cell = self.layout.starts.get(letter) if state.tick == 0 else None
        if cell is None:
            cell = self._pick_empty_cell()
        state.players = dict(sorted({**state.players, letter: Player(name, role, cell)}.items()))
        self._board = self._standings = None
        return letter, ()

    def leave(self, seat: Seat) -> Updates[Board]:
        del self.state.players[seat]
        for bomb in self.state.bombs.values():
            # The letter's next holder has not earned these.
            bomb.owners = [owner for owner in bomb.owners if owner != seat]
        self._board = self._standings = None
        return ()

    def step(self, actions: Sequence[tuple[Seat, Action]]) -> Updates[Board]:
        state = self.state
        absent = [player for player in state.players.values() if player.cell is None]
        older_bombs = list(state.bombs.values())
        self._put_out_fire()
        self._move_and_plant(dict(actions))
        self._count_down(older_bombs)
        self._kill_and_score(self._explode())
        self._respawn(absent)
        state.tick += 1
        state.over = state.tick >= state.settings.ticks
        self._board = None
        return ()

    def _put_out_fire(self) -> None:
        self.state.fire = 0

    def _move_and_plant(self, actions: Mapping[Seat, Action]) -> None:
        state = self.state
        planted: dict[Cell, Bomb] = {}
        for letter, player in state.players.items():
            action = actions.get(letter, STAND)
            if player.cell is None or action == STAND:
                continue
            if step := self.layout.step(action):
                target = player.cell + step
                if target >= 0 and self.layout.floor >> target & 1 and target not in state.bombs:
                    player.cell = target
            elif player.cell not in state.bombs:
                bomb = planted.setdefault(player.cell, Bomb(int(action), state.settings.power, []))
                bomb.countdown = min(bomb.countdown, int(action))
                bomb.owners.append(letter)
        state.bombs.update(planted)

    def _count_down(self, bombs: list[Bomb]) -> None:
        for bomb in bombs:
            bomb.countdown -= 1

    def _explode(self) -> list[_Blast]:
        state = self.state
        blasts = []
        lit = [cell for cell, bomb in state.bombs.items() if bomb.countdown == 0]
        while lit:
            for cell in lit:
                bomb = state.bombs.pop(cell)
                fire = self.layout.blast(cell, bomb.power)
                state.fire |= fire
                blasts.append((fire, bomb.owners))
            lit = [cell for cell in state.bombs if state.fire >> cell & 1]
        return blasts

    def _kill_and_score(self, blasts: list[_Blast]) -> None:
        state = self.state
        if not blasts:
            return
        for letter, victim in state.players.items():
            cell = victim.cell
            if cell is None or not state.fire >> cell & 1:
                continue
            victim.cell = self._standings = None
            for killer in {one for fire, owners in blasts if holds(fire, cell) for one in owners}:
                points = -state.settings.suicide_penalty if killer == letter else 1
                state.players[killer].score += points

    def _respawn(self, absent: list[Player]) -> None:
        for player in absent:
            player.cell = self._pick_empty_cell()

    def _pick_empty_cell(self) -> Cell | None:
        """Outside pending blasts where possible. None on a map so full that one has to wait."""
        state = self.state
        standing = (player.cell for player in state.players.values() if player.cell is not None)
        empty = self.layout.floor & ~(state.fire | cells_of(state.bombs) | cells_of(standing))
        safe = empty
        for cell, bomb in state.bombs.items():
            safe &= ~self.layout.blast(cell, bomb.power)
        return state.rng.choice(members(safe or empty)) if empty else None

    def can_act(self, seat: Seat) -> bool:
        return self.state.players[seat].cell is not None

    def view(self, seat: Seat | None) -> Board | None:
        """One board for everyone, but None for the dead."""
        if seat is not None and self.state.players[seat].cell is None:
            return None
        if self._board is None:
            self._board = self._draw_board()
        return self._board

    def _draw_board(self) -> Board:
        state = self.state
        players = state.players.items()
        bombs = sorted(state.bombs.items())
        return Board(
            self.layout,
            state.tick,
            {letter: player.cell for letter, player in players if player.cell is not None},
            tuple([SeenBomb(cell, bomb.countdown, bomb.power) for cell, bomb in bombs]),
            state.fire,
            {letter: player.score for letter, player in players},
        )

    def seats(self) -> Mapping[Seat, Role]:
        return {letter: player.role for letter, player in self.state.players.items()}

    def standings(self) -> list[Standing]:
        if self._standings is None:
            players = self.state.players.items()
            self._standings = [Standing(letter, one.name, one.score) for letter, one in players]
        return self._standings
