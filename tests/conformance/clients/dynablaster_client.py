"""A Dynablaster client that shares no code with Tickhall: SWITCHES URL.

SWITCHES is a list with commas. Each breaks it in one way, or reads the protocol in another.
"""

import curses
import functools
import json
import os
import select
import signal
import sys
import time
import tty

from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

SWITCHES = set(sys.argv[1].split(","))
SIGNS = {"Wall": "#", "Barrier": "+", "Bomb": "b", "Fire": "x", "Player": "P", "AIPlayer": "A"}
COLOURS = dict(zip(SIGNS, (47, 43, 45, 41, 42, 46), strict=True))
EMOJI = dict(zip(SIGNS, "🧱📦💣🔥😀🤖", strict=True))
MOVES = ("ACT_LEFT", "ACT_RIGHT", "ACT_UP", "ACT_DOWN")
ARROWS = ("\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B")


def on(switch):
    return switch in SWITCHES


def crash_if(switch, condition=True):
    if on(switch) and condition:
        os.kill(os.getpid(), signal.SIGSEGV)


def key_table():
    keys = "adws" if on("wasd") else "4682" if on("digits") else ARROWS
    moves = (*MOVES[:2], MOVES[3], MOVES[2]) if on("swaps-up-and-down") else MOVES
    bomb = {} if on("no-bomb") else {"5" if on("digits") else " ": "ACT_BOMB"}
    return dict(zip(keys, moves, strict=True)) | bomb


def cell(things, x, y):
    """Its rows."""
    kind = things[-1]["type"] if things else None
    if (kind, True) in (("Bomb", on("hides-bombs")), ("Barrier", on("hides-barriers"))):
        kind = None
    if on("colours"):
        return [f"\x1b[{COLOURS.get(kind, (40, 44)[(x + y) % 2])}m    \x1b[m"] * 2
    if on("emoji"):
        return [EMOJI.get(kind, "  ")]
    if on("textured") and kind == "Wall":
        return ["#HM"[(x * x + y) % 3] + "W"]
    return [SIGNS.get(kind, ".") + " "]


@functools.cache
def curses_window():
    window = curses.initscr()
    curses.noecho()
    curses.start_color()
    curses.init_pair(1, curses.COLOR_WHITE, curses.COLOR_BLUE)
    window.bkgd(" ", curses.color_pair(1))
    return window


def draw_with_curses(cells):
    (window := curses_window()).erase()
    for (x, y), things in cells.items():
        if things:
            window.addstr(y + 2, 5 * x, SIGNS[things[-1]["type"]] * 5)
    window.refresh()


def draw(cells):
    lines = [f"Time {time.monotonic():.3f}"]
    columns, rows = (11, 13) if on("transposed") else (13, 11)
    for y in reversed(range(rows)) if on("upside-down") else range(rows):
        points = ((y, x) if on("transposed") else (x, y) for x in range(columns))
        parts = [cell(cells.get(point, []), *point) for point in points]
        lines += ["   " + "".join(row) for row in zip(*parts, strict=True)]
    print("\x1b[H\x1b[J" * (not on("scrolls")) + "\n".join(lines), flush=True)


def apply(cells, frame):
    crash_if("crashes-on-unknown", "objects" not in frame)
    listed = frame.get("objects", [])
    crash_if("crashes-on-empty-frame", not listed and "objects" in frame)
    if len(listed) == 143 and cells and on("keeps-first-map"):
        return
    if on("forgets-unlisted"):
        cells.clear()
    for one in listed:
        point, things = (one["point"]["x"], one["point"]["y"]), one["objects"]
        crash_if("crashes-on-repeat", len(listed) < 143 and not things and not cells.get(point))
        crash_if("crashes-on-dead", any(thing["state"] == "DEAD" for thing in things))
        crash_if("crashes-on-crowd", len(things) > 3)
        if things or not on("never-empties"):
            cells[point] = things


def play(socket):
    def send(command):
        text = json.dumps({"gameId": "1", "playerId": "1", "command": command, "message": ""})
        socket.send(text.encode() if on("binary") and command != "START" else text)

    for command in ["ACT_UP"] * on("moves-first") + ["START"] + ["GETMAP"] * on("asks-for-map"):
        send(command)
    cells, keys = {}, key_table()
    for _ in range(2000):
        if select.select([0], [], [], 0)[0]:
            if (key := os.read(0, 3).decode()) == "q" and not on("ignores-q"):
                return on("just-closes") or send("QUIT")
            if key in keys:
                send(keys[key])
        try:
            apply(cells, frame := json.loads(socket.recv(0.05)))
        except TimeoutError:
            continue
        if on("hangs-up") and not frame.get("objects"):
            socket.close()
            time.sleep(100)
        if not on("draws-nothing"):
            (draw_with_curses if on("curses") else draw)(cells)
    return None


def main():
    if not on("own-window"):
        tty.setcbreak(0)
    try:
        with connect(sys.argv[2], proxy=None) as socket:
            if on("start-key"):
                input("Press Enter")
            play(socket)
    except InvalidStatus:
        if on("raises-on-refusal"):
            raise
        sys.exit("The server is full")
    except ConnectionClosed:
        crash_if("crashes-on-close")


main()
