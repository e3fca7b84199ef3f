"""Draws a view: the table on the left, and the hand in the same layout on the right."""

from tickhall import Control, Label, Scene, Tile

from .cards import COLOURS, DECK, HIGHEST, Card
from .messages import Draw, Lay, View

_GAP = "  "
_HAND_X = HIGHEST + len(_GAP)
_PLAYERS_Y = len(COLOURS) + 2
_LONGEST_NAME = 16
# A scene's rows have one character for each cell, so each card gets a character of its own.
_SIGNS = {card: chr(ord("A") + index) for index, card in enumerate(DECK)}
_TILES = {
    ".": Tile("grey"),
    **{sign: Tile(card.colour, str(card.number)) for card, sign in _SIGNS.items()},
}


def draw(view: View) -> Scene:
    grids = [view.table, view.hand] if view.seat else [view.table]
    rows = map(_GAP.join, zip(*map(_grid, grids), strict=True))
    return Scene(
        rows=["", *rows],
        tiles=_TILES,
        labels=_labels(view),
        status=_status(view),
        controls=_controls(view),
    )


def _grid(cards: tuple[Card, ...]) -> list[str]:
    signs = "".join(_SIGNS[card] if card in cards else "." for card in DECK)
    return [signs[start : start + HIGHEST] for start in range(0, len(signs), HIGHEST)]


def _labels(view: View) -> list[Label]:
    labels = [Label(0, 0, f"Round {view.round} of {view.rounds}" if view.round else "Table")]
    if view.seat:
        labels.append(Label(_HAND_X, 0, "Your hand"))
    for y, player in enumerate(view.players, _PLAYERS_Y):
        name = f"{'>' if player.seat == view.turn else ' '} {player.name[:_LONGEST_NAME]}"
        text = f"{name} holds {player.cards}"
        labels.append(Label(0, y, text, "cyan" if player.seat == view.turn else "white"))
    y = _PLAYERS_Y + len(view.players)
    return [*labels, Label(0, y, f"  The pile holds {view.pile}", "grey")]


def _status(view: View) -> str:
    names = {player.seat: player.name for player in view.players}
    if view.turn is None:
        now = "The game is over." if view.over else "Waiting for players."
    else:
        now = "Your turn." if view.turn == view.seat else f"Waiting for {names[view.turn]}."
    return f"{view.last_event}. {now}" if view.last_event else now


def _controls(view: View) -> list[Control]:
    if view.seat is None or view.turn != view.seat:
        return []
    lays = [Control(str(n), f"Lay {card}", Lay(card)) for n, card in enumerate(view.playable, 1)]
    return lays or [Control("space", "Draw a card" if view.pile else "Pass", Draw())]
