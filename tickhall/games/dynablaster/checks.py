"""Keeps a Dynablaster board from its frames, and objects to any that break the rules. No I/O."""

from collections.abc import Sequence
from typing import Any

import msgspec

from protocols.dynablaster.codec import Envelope
from tickhall.load.player import Violation
from worlds.contract.cells import Cell, Cells
from worlds.dynablaster.board import CORNERS, HEIGHT, STRIDE, WALLS, WIDTH
from worlds.dynablaster.view import Square, Thing

_decode = msgspec.json.Decoder(Envelope).decode
_STEPS = (0, 1, STRIDE)
_IDS = ("id", "owner", "gameId", "playerId")


def read_frame(message: str | bytes, *, is_strict: bool = True) -> Envelope:
    """Unless `is_strict`, it takes the other spellings that the spec allows."""
    try:
        try:
            return _decode(message)
        except msgspec.ValidationError:
            if is_strict:
                raise
            return msgspec.convert(_respelt(msgspec.json.decode(message)), Envelope, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Violation(f"a malformed frame ({error}): {message[:80]!r}") from None


def _respelt(value: Any, key: str = "") -> Any:
    """With X and Y in lower case, and ids as text."""
    if isinstance(value, dict):
        return {k.lower() if k in ("X", "Y") else k: _respelt(one, k) for k, one in value.items()}
    if isinstance(value, list):
        return [_respelt(one) for one in value]
    return str(value) if key in _IDS and isinstance(value, int) else value


def _xy(cell: Cell) -> tuple[int, int]:
    return cell % STRIDE, cell // STRIDE


class CheckedBoard:
    def __init__(self, *, is_strict: bool = True) -> None:
        """Unless `is_strict`, a dead player may come back anywhere, since the spec does not say."""
        self._is_strict = is_strict
        self.cells: dict[Cell, Sequence[Thing]] = {}
        self.players: dict[str, tuple[Cell, Thing]] = {}
        self.barriers: Cells = 0
        self.bombs: Cells = 0
        self.fire: Cells = 0
        self._unexplained: set[Cell] = set()

    def replace(self, squares: list[Square], *, must_match: bool) -> None:
        """Takes a whole map. With `must_match`, the frames so far have to add up to it."""
        earlier, self.cells, self.players = self.cells, {}, {}
        self._store(squares)
        if len(self.cells) != WIDTH * HEIGHT:
            raise Violation(f"a whole map has {len(self.cells)} different cells")
        if must_match:
            # Someone who joined or left since the last tick is in the next frame, so wait for it.
            self._unexplained = {cell for cell in earlier if earlier[cell] != self.cells[cell]}

    def change(self, squares: list[Square]) -> None:
        players, barriers = self.players.copy(), self.barriers
        if not self.cells or not squares:
            raise Violation("an empty frame" if self.cells else "a change before the first map")
        self._store(squares)
        if self._unexplained:
            listed = {square.point.y * STRIDE + square.point.x for square in squares}
            missed, self._unexplained = self._unexplained - listed, set()
            if missed:
                raise Violation(f"change frames do not add up to GETMAP at {_xy(min(missed))}")
        if self.barriers & ~barriers:
            raise Violation("a barrier appeared")
        for seat, (cell, now) in self.players.items():
            if (was := players.get(seat)) is not None and was[0] != cell:
                returns = was[1].state == "DEAD" and now.state == "LIVE"
                returns = returns and (cell in CORNERS or not self._is_strict)
                if not returns and (was[1].state == "DEAD" or abs(cell - was[0]) not in _STEPS):
                    raise Violation(f"player {seat} went from {_xy(was[0])} to {_xy(cell)}")

    def _store(self, squares: list[Square]) -> None:
        touched = barriers = bombs = fire = 0
        arrivals = {}
        for square in squares:
            x, y, things = square.point.x, square.point.y, square.objects
            if not (0 <= x < WIDTH and 0 <= y < HEIGHT):
                raise Violation(f"({x}, {y}) is off the board")
            cell = y * STRIDE + x
            self.cells[cell] = things
            touched |= (bit := 1 << cell)
            for thing in things:
                if thing.type == "Fire":
                    fire |= bit
                elif thing.type == "Bomb":
                    bombs |= bit
                elif thing.type == "Barrier":
                    barriers |= bit
                elif thing.type != "Wall":
                    arrivals[_check_player(thing, bool(bit & (WALLS | barriers)))] = cell, thing
        staying = {seat: one for seat, one in self.players.items() if not touched >> one[0] & 1}
        if twice := staying.keys() & arrivals.keys():
            raise Violation(f"player {min(twice)} is in two places")
        self.players = staying | arrivals
        kept = ~touched
        self.barriers = self.barriers & kept | barriers
        self.bombs = self.bombs & kept | bombs
        self.fire = self.fire & kept | fire


def _check_player(player: Thing, in_solid: bool) -> str:
    if player.id is None or player.score is None or player.bomb_count is None:
        raise Violation("a player lacks its id, score or bombCount")
    if in_solid or player.bomb_count < 0:
        raise Violation(f"player {player.id} {'is in a wall' if in_solid else 'owes bombs'}")
    return player.id
