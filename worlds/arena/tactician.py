"""The strongest built-in player. It weighs each action against all that near rivals may do at once.

An action is worth the points that it should add to our lead. A death in itself costs only a tick,
so where suicide is free it pays to die with a rival, as long as none of the rival's fire hits us.
Where suicide costs a point, it pays to make a rival's own bomb catch it.
"""

from typing import NamedTuple

from worlds.arena.board import Board
from worlds.arena.forecast import nearest
from worlds.arena.hazards import DeathValues, Hazards
from worlds.arena.settings import ArenaSettings
from worlds.arena.world import STAND, Action
from worlds.contract.cells import Cell, cells_of, holds, members
from worlds.contract.rng import Rng
from worlds.contract.world import Seat

_COUNTDOWNS = (1, 2, 3, 9)
_ESCAPABLE_COUNTDOWNS = (2, 3)
_NEAR_CELLS, _NEAR_RIVALS = 4, 3  # Others are left out of the search, which bounds its cost.

# How likely a rival is to do things.
_SETS_A_1 = 0.3  # Where suicide is free. A penalty makes it rarer.
_SETS_A_BOMB_AND_RUNS = 0.3
_STAYS_IN_OUR_FIRE = 0.08
_TAKES_A_RISKY_STEP = 0.2  # One that a 1 of ours would punish, beside one that it would not.

# What things are worth, in points.
_TICK_AWAY = 0.03
_STEP_CLOSER = 0.03
_ONE_WAY_OUT = 0.1  # What it costs to have a single safe step next tick.
_FIRST_BOMB = 0.3  # Now and then, on a board with none. It ends stand-offs, and starts chains.
_FIRST_BOMB_ONE_TICK_IN = 8
_WHIM = 0.03  # It breaks ties.


class _Rival(NamedTuple):
    """Where a rival is, and the chance of each thing that it may do in the coming tick."""

    cell: Cell
    steps: dict[Cell, float]
    countdowns: dict[int, float]


class Tactician:
    def __init__(self, board: Board, seat: Seat, settings: ArenaSettings) -> None:
        self._board, self._penalty = board, settings.suicide_penalty
        self._here = here = board.players[seat]
        self._now = now = Hazards.seen_from(here, board, settings.power)
        self._others = [cell for letter, cell in board.players.items() if letter != seat]
        share = 1 / max(len(self._others), 1)  # What one rival's point takes from our lead.
        # A bomb that is not known to be ours may still be the victim's own.
        self._our_death = DeathValues(self._penalty, max(share, self._penalty))
        self._rivals_death = DeathValues(1, share * self._penalty)
        in_reach = now.reach(here)
        near = [
            cell
            for cell in self._others
            if self._distance(cell) <= _NEAR_CELLS or holds(in_reach, cell)
        ]
        near.sort(key=self._distance)
        # What each bomb that we could set would make of the board.
        self._bombs = {
            countdown: now.planting(here, countdown, is_ours=True)
            for countdown in (_COUNTDOWNS if near and holds(now.free, here) else ())
        }
        self._rivals = [self._expect(cell) for cell in near[:_NEAR_RIVALS]]

    def choose(self, rng: Rng) -> Action:
        here, now, layout = self._here, self._now, self._board.layout
        steps = now.steps(here)
        closer = nearest(layout, steps & now.havens or steps, cells_of(self._others))
        moves = {move: here + layout.step(move) for move in (STAND, *"LRUD")}
        moves = {move: cell for move, cell in moves.items() if holds(steps, cell)}
        worth = {
            move: value + _STEP_CLOSER * holds(closer, moves[move])
            for move, value in self._weigh(moves, now).items()
        }
        for countdown, after in self._bombs.items():
            worth |= self._weigh({str(countdown): here}, after)
        if self._bombs and not self._board.bombs and rng.below(_FIRST_BOMB_ONE_TICK_IN) == 0:
            worth[str(max(_COUNTDOWNS))] += _FIRST_BOMB
        return max(worth, key=lambda action: worth[action] + _WHIM * rng.below(100) / 100)

    def _weigh(self, actions: dict[Action, Cell], after: Hazards) -> dict[Action, float]:
        """The worth of actions that leave us on these cells, and all make the same hazards."""
        losses = {action: self._loss(cell, after) for action, cell in actions.items()}
        worth = {action: -loss for action, loss in losses.items()}
        gain = 0.0
        for rival in self._rivals:
            gain += _STAYS_IN_OUR_FIRE * after.is_ours_first(rival.cell)
            gain += sum(chance * self._gain(cell, after) for cell, chance in rival.steps.items())
            for countdown, chance in rival.countdowns.items():
                both = after.planting(rival.cell, countdown, is_ours=False)
                gain += chance * self._gain(rival.cell, both)
                for action, cell in actions.items():
                    worth[action] -= chance * (self._loss(cell, both) - losses[action])
        for action, cell in actions.items():
            if self._rivals and not losses[action]:
                worth[action] -= _ONE_WAY_OUT / max(after.safe_next_steps(cell), 1) ** 2
        return {action: value + gain for action, value in worth.items()}

    def _loss(self, cell: Cell, hazards: Hazards) -> float:
        if holds(hazards.havens, cell):
            return 0
        return _TICK_AWAY + hazards.death_value(cell, self._our_death)

    def _gain(self, rival: Cell, hazards: Hazards) -> float:
        return 0 if holds(hazards.havens, rival) else hazards.death_value(rival, self._rivals_death)

    def _expect(self, rival: Cell) -> _Rival:
        now = self._now
        countdowns = {}
        if holds(now.free, rival):
            countdowns[1] = _SETS_A_1 / (1 + 2 * self._penalty)
            for countdown in _ESCAPABLE_COUNTDOWNS:
                if holds(now.planting(rival, countdown, is_ours=False).havens, rival):
                    countdowns[countdown] = _SETS_A_BOMB_AND_RUNS
                    break
        steps, riskless = now.steps(rival), self._bombs.get(1, now).havens
        weights = {
            cell: 1 if holds(riskless, cell) else _TAKES_A_RISKY_STEP
            for cell in members(steps & now.havens or steps)
        }
        unit = (1 - sum(countdowns.values())) / sum(weights.values())
        return _Rival(rival, {cell: unit * weight for cell, weight in weights.items()}, countdowns)

    def _distance(self, cell: Cell) -> int:
        (x, y), (our_x, our_y) = map(self._board.layout.xy, (cell, self._here))
        return abs(x - our_x) + abs(y - our_y)
