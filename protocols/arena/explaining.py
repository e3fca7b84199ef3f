"""What a reply did, or why it did not count and how to mend it, in plain words. No I/O."""

import re
from codecs import BOM_UTF8

from protocols.competition.advice import http_advice
from protocols.wires.polling.outcome import Outcome
from worlds.arena.board import Board
from worlds.arena.world import STAND, Action
from worlds.contract.cells import holds

_DIRECTIONS = {"L": "left", "R": "right", "U": "up", "D": "down"}
_ACTIONS = "Send one character as the whole body: L, R, U, D, a digit from 1 to 9, or a space."
_BY_BODY = {
    BOM_UTF8: (
        "The body has a byte order mark too many. Save each of the bot's source files as UTF-8 "
        "without one: PHP prints that of every file it includes."
    ),
    rb"\S\s*\n\s*[LRUDlrud1-9]\s*\Z": "Something is printed before the action. Log it elsewhere.",
    rb"(?i)^\s*\"?(left|right|up|down|stand|stay|wait|bomb)": "Actions are not words.",
    rb"^\s*[{\[]": "The action is not wrapped in a JSON object or list.",
    rb"^\s*b?'": "Leave out the quotes.",
    rb"(?i)^\s*<[!a-z]": "This is a web page. Is the URL's path right?",
    rb"^\s*\"?(0|-?\d[\d.]+|-\d)": "A countdown is one digit, from 1 to 9.",
    rb"^\s*(None|null|undefined)": "The bot found no action for this position.",
    rb"\x00": "The body must be UTF-8.",
}


def advice(outcome: Outcome, detail: str, body: bytes, location: str = "") -> str:
    if general := http_advice(outcome, detail, body, location):
        return general
    if outcome is Outcome.TOO_LONG:
        return _ACTIONS
    body = body.removeprefix(BOM_UTF8)  # One is allowed.
    hints = (text for pattern, text in _BY_BODY.items() if re.search(pattern, body))
    return f"{next(hints, '')} {_ACTIONS}".strip()


def effect(board: Board, letter: str, action: Action) -> tuple[bool, str]:
    """Whether the rules let an action count, and what came of it."""
    here, layout = board.players[letter], board.layout
    bombs = {bomb.cell for bomb in board.bombs}
    if action == STAND:
        return True, "Stands still."
    if action not in _DIRECTIONS:
        if here in bombs:
            return False, "Sets no bomb, since there is one on this cell already."
        return True, f"Sets a bomb with countdown {action}."
    target, way = here + layout.step(action), _DIRECTIONS[action]
    if target in bombs:
        return False, f"Cannot move {way}: a bomb is in the way."
    if holds(layout.floor, target):
        return True, f"Moves {way}, to {layout.xy(target)}."
    on_the_map = 0 <= target < len(layout.terrain) and layout.terrain[target] == ord("#")
    return False, f"Cannot move {way}: {'a wall is in the way' if on_the_map else 'the map ends'}."
