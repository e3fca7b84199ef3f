"""The arena's request and the meaning of a reply's body. No I/O."""

from codecs import BOM_UTF8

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


def read_action(body: bytes) -> Action:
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

    def __init__(self) -> None:
        self._board: Board | None = None
        self._shared = ""
        self._players: dict[str, str] = {}

    def encode(self, board: Board, letter: str) -> bytes:
        if board is not self._board:
            self._prepare(board)
        others = self._players.copy()
        position = others.pop(letter).partition(',"name"')[0]
        return f'{position},"players":[{",".join(others.values())}]{self._shared}'.encode()

    def _prepare(self, board: Board) -> None:
        # Plain formatting is safe: all that goes in is numbers and the map's few characters.
        stride = board.layout.stride
        grid = '"],["'.join(map('","'.join, board.rows()))
        bombs = ",".join(
            [
                f'{{"x":{bomb.cell % stride},"y":{bomb.cell // stride},'
                f'"countdown":{bomb.countdown},"power":{bomb.power}}}'
                for bomb in board.bombs
            ]
        )
        self._board, self._shared = board, f',"bombs":[{bombs}],"map":[["{grid}"]]}}'
        self._players = {
            letter: f'{{"x":{cell % stride},"y":{cell // stride},"name":"{letter}"}}'
            for letter, cell in board.players.items()
        }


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
