"""Objects to an arena request that is malformed, or does not follow from the last. No I/O."""

from typing import Any, TypedDict

import msgspec

from tickhall.load.player import Violation

STEPS = {"L": (-1, 0), "R": (1, 0), "U": (0, -1), "D": (0, 1)}
_SIGNS = frozenset(" #*123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")


class _Player(TypedDict):
    x: int
    y: int
    name: str


class _Bomb(TypedDict):
    x: int
    y: int
    countdown: int
    power: int


class _Request(TypedDict):
    x: int
    y: int
    map: list[list[str]]
    players: list[_Player]
    bombs: list[_Bomb]


_decode = msgspec.json.Decoder(_Request).decode


def sign_at(request: dict[str, Any], x: int, y: int) -> str:
    """Beyond the map is wall."""
    rows: list[list[str]] = request["map"]
    return rows[y][x] if 0 <= y < len(rows) and 0 <= x < len(rows[y]) else "#"


def read_request(body: bytes) -> dict[str, Any]:
    try:
        request: dict[str, Any] = _decode(body)  # type: ignore[assignment]
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Violation(f"a malformed request ({error}): {body[:80]!r}") from None
    rows = request["map"]
    if len(set(map(len, rows))) != 1 or not all(map(_SIGNS.issuperset, rows)):
        raise Violation("the map is ragged, or holds an unknown sign")
    for player in (request, *request["players"]):
        if not sign_at(request, player["x"], player["y"]).isalnum():
            raise Violation(f"the map shows no player at ({player['x']}, {player['y']})")
    for bomb in request["bombs"]:
        if sign_at(request, bomb["x"], bomb["y"]) != str(bomb["countdown"]):
            raise Violation(f"the map does not show the bomb at ({bomb['x']}, {bomb['y']})")
    return request


def check_tick(before: dict[str, Any], action: str, after: dict[str, Any]) -> bool:
    """For two requests a tick apart. False if the action had no effect, though it should have."""
    places = {one["name"]: (one["x"], one["y"]) for one in before["players"]}
    for one in after["players"]:
        x, y = places.get(one["name"], (one["x"], one["y"]))
        if abs(one["x"] - x) + abs(one["y"] - y) > 1:
            raise Violation(f"{one['name']} went from ({x}, {y}) to ({one['x']}, {one['y']})")
    start, end = (before["x"], before["y"]), (after["x"], after["y"])
    right, down = STEPS.get(action, (0, 0))
    target = start[0] + right, start[1] + down
    sign = sign_at(before, *target)
    if sign == "#" or sign.isdigit():
        target = start
    if end not in (start, target):
        raise Violation(f"{action!r} took the player from {start} to {end}")
    return end == target and (not action.isdigit() or sign_at(after, *end).isdigit())
