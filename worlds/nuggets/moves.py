"""What one key does: walking, running, and all that happens on the way."""

from worlds.contract.cells import Cell
from worlds.contract.world import Seat
from worlds.nuggets.board import Board
from worlds.nuggets.news import Gold, News
from worlds.nuggets.rule_sets import RULE_SETS
from worlds.nuggets.signs import FOOD
from worlds.nuggets.state import SPECTATOR, Key, NuggetsState, Player
from worlds.nuggets.terrain import Terrain

_News = list[tuple[Seat, News]]


class Moves:
    def __init__(self, state: NuggetsState, terrain: Terrain, board: Board) -> None:
        self._state, self._terrain, self._board = state, terrain, board
        self._rules = RULE_SETS[state.settings.rules]

    def play(self, seat: Seat, key: Key, news: _News, changed: list[Cell]) -> None:
        """One step, or for a capital a run. Adds to `news`, and to the cells that `changed`."""
        terrain, board, player = self._terrain, self._board, self._state.players[seat]
        step, runs, ages = terrain.steps[key.lower()], key.isupper(), player.life > 0
        start, path, goes_on, earlier_changes = player.cell, [], True, len(changed)
        while goes_on and (cell := player.cell + step) in terrain.spots:
            goes_on = runs and not (self._rules.runs_stop_early and cell in terrain.doors)
            if board.picture[cell] == terrain.text[cell]:
                self._put(seat, player, cell)
            elif (other := board.seat_at(cell)) is None:
                goes_on &= self._step_on_something(seat, cell, news, changed)
            elif not self._meet(seat, other, news, changed):
                break
            path.append(player.cell)
            if ages:
                player.life -= 1
                goes_on &= player.life > 0
        if path:
            board.eyes[seat].follow(path[:-1])
            # A teleport may lead back to the start, which anyone met on the way has seen empty.
            if player.cell != start or len(changed) > earlier_changes:
                changed += (start, player.cell)

    def _put(self, seat: Seat, player: Player, cell: Cell) -> None:
        self._board.vacate(player.cell)
        self._board.picture[cell] = ord(seat)
        player.cell = cell

    def _step_on_something(self, seat: Seat, cell: Cell, news: _News, changed: list[Cell]) -> bool:
        """Says whether a run goes on."""
        state, player = self._state, self._state.players[seat]
        if cell in state.teleports:
            self._put(seat, player, self._far_end(cell))
            return False
        if self._board.picture[cell] == FOOD:
            state.food.remove(cell)
            player.life += state.settings.food_moves
        else:
            news += self._pick_up(player, cell)
        self._put(seat, player, cell)
        changed.append(cell)
        return bool(state.piles) and not self._rules.runs_stop_early

    def _far_end(self, teleport: Cell) -> Cell:
        """The teleport itself, if there is nowhere to land."""
        board = self._board
        if (other := self._state.teleports[teleport]) is None:
            return board.pick_empty_spot() if board.has_empty_spot() else teleport
        return teleport if board.seat_at(other) else other

    def _pick_up(self, finder: Player, cell: Cell) -> _News:
        state = self._state
        pile = state.piles.pop(cell)
        finder.purse += pile
        if cell in state.treasures:
            finder.pack.append(state.treasures.pop(cell))
        remaining = sum(state.piles.values())
        news: _News = [
            (seat, Gold(pile if player is finder else 0, player.purse, remaining))
            for seat, player in state.players.items()
        ]
        return [*news, (SPECTATOR, Gold(0, 0, remaining))] if state.has_spectator else news

    def _meet(self, seat: Seat, other_seat: Seat, news: _News, changed: list[Cell]) -> bool:
        """Says whether the mover got past."""
        state, board = self._state, self._board
        mover, other = state.players[seat], state.players[other_seat]
        if loot := min(state.settings.steal_pieces, other.purse):
            mover.purse, other.purse = mover.purse + loot, other.purse - loot
            mover.pack, other.pack = mover.pack + other.pack[-loot:], other.pack[:-loot]
            remaining = sum(state.piles.values())
            news.append((seat, Gold(loot, mover.purse, remaining)))
            news.append((other_seat, Gold(0, other.purse, remaining)))
        if self._rules.players_swap:
            mover.cell, other.cell = other.cell, mover.cell
            board.picture[mover.cell], board.picture[other.cell] = ord(seat), ord(other_seat)
            board.eyes[other_seat].follow()
            changed += (mover.cell, other.cell)
        return self._rules.players_swap
