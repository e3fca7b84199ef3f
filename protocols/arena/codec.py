"""The arena's request and the meaning of a reply's body. No I/O."""

from codecs import BOM_UTF8
from functools import lru_cache

import msgspec
from msgspec import Struct

from protocols.wires.polling.outcome import BadReply, Outcome
from worlds.arena.board import Board, SeenBomb
from worlds.arena.layout import read_layout
from worlds.arena.world import STAND, Action
from worlds.contract.cells import cells_of

_ACTIONS: dict[str, Action] = {
    "": STAND,
    **{digit: digit for digit in "123456789"},
    **{sign: signs[0] for signs in ("Ll<˂", "Rr>˃", "Uu^˄", "Ddv˅") for sign in signs},
}
_PLAIN_REPLIES = {
    (reply + end).encode(): action for reply, action in _ACTIONS.items() for end in ("", "\n")
}
_BOMB = b'{"x":%d,"y":%d,"countdown":%d,"power":%d}'
_PLAYER = b'{"x":%d,"y":%d,"name":"%c"}'
_NAME_BYTES = len(b',"name":"A"}')


def read_action(body: bytes) -> Action:
    if action := _PLAIN_REPLIES.get(body):
        return action
    try:
        text = body.removeprefix(BOM_UTF8).decode().strip()
        if text.startswith('"'):
            text = msgspec.json.decode(text, type=str).strip()
        return _ACTIONS[text]
    except (KeyError, UnicodeError, msgspec.DecodeError):
        raise BadReply(Outcome.INVALID, "the body is not an action") from None


def seat_headers(letter: str, score: int) -> str:
    return f"X-Tickhall-Letter: {letter}\r\nX-Tickhall-Score: {score}\r\n"


class RequestBodies:
    """Encodes one game's requests. What they share is encoded once a tick."""

    __slots__ = ("_board", "_players", "_shared")

    def __init__(self) -> None:
        self._board: Board | None = None
        self._shared = b""
        self._players: dict[str, bytes] = {}

    def encode(self, board: Board, letter: str) -> bytes:
        if board is not self._board:
            self._prepare(board)
        others = self._players.copy()
        position = others.pop(letter)[:-_NAME_BYTES]
        return b"".join((position, b',"players":[', b",".join(others.values()), self._shared))

    def _prepare(self, board: Board) -> None:
        # Plain formatting is safe: all that goes in is numbers and the map's few characters.
        stride = board.layout.stride
        grid = bytearray(_encode_terrain(board.layout.terrain))
        for cell, sign in board.signs().items():
            # A cell takes four bytes, and the spare column's place is taken by two brackets.
            grid[3 + 4 * cell - 2 * (cell // stride)] = sign
        bombs = [
            _BOMB % (bomb.cell % stride, bomb.cell // stride, bomb.countdown, bomb.power)
            for bomb in board.bombs
        ]
        self._board = board
        self._shared = b"".join((b'],"bombs":[', b",".join(bombs), b'],"map":', grid, b"}"))
        self._players = {
            letter: _PLAYER % (cell % stride, cell // stride, ord(letter))
            for letter, cell in board.players.items()
        }


@lru_cache(maxsize=64)
def _encode_terrain(terrain: bytes) -> bytes:
    return msgspec.json.encode([list(row) for row in terrain.decode().splitlines()])


class _Player(Struct):
    x: int
    y: int
    name: str


class _Bomb(Struct):
    x: int
    y: int
    countdown: int
    power: int


class _Request(Struct):
    x: int
    y: int
    map: list[list[str]]
    players: list[_Player]
    bombs: list[_Bomb]


def read_request(body: bytes, letter: str) -> Board:
    """The board as a bot reads it, with the receiver as `letter`. Raises `ValueError`."""
    request = msgspec.json.decode(body, type=_Request)
    rows = ("".join("#" if sign == "#" else " " for sign in row) for row in request.map)
    layout = read_layout("\n".join(rows))

    def cell(thing: _Request | _Player | _Bomb) -> int:
        if not (0 <= thing.x < layout.stride - 1 and 0 <= thing.y < len(request.map)):
            raise ValueError(f"({thing.x}, {thing.y}) is off the map")
        return thing.y * layout.stride + thing.x

    if not all(1 <= bomb.countdown <= 9 for bomb in request.bombs):
        raise ValueError("a countdown is not from 1 to 9")
    players = {**{one.name: cell(one) for one in request.players}, letter: cell(request)}
    bombs = tuple(SeenBomb(cell(one), one.countdown, one.power) for one in request.bombs)
    fire = cells_of(
        y * layout.stride + x
        for y, row in enumerate(request.map)
        for x, sign in enumerate(row)
        if sign == "*"
    )
    return Board(layout, 0, players, bombs, fire, {})
