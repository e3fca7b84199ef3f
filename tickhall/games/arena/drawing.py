"""An arena's board as a scene."""

from worlds.arena.board import Board
from worlds.contract.scene import Scene, Sprite, Tile

_TILES = {
    "#": Tile("grey"),
    "*": Tile("orange"),
    **{digit: Tile("red", digit) for digit in "123456789"},
}


def draw(board: Board | None) -> Scene:
    if board is None:
        return Scene(status="You are dead.")
    sprites = [
        Sprite(*board.layout.xy(cell), colour="cyan", seat=letter)
        for letter, cell in board.players.items()
    ]
    return Scene(board.rows(), _TILES, sprites)
