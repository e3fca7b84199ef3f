"""A full-screen terminal under trio: a status line, a picture that scrolls if it must, and keys."""

import curses
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import trio
from msgspec import Struct

from tickhall.system.errors import CommandError
from tickhall.system.text import printable

INTERRUPT = "interrupt"  # Comes as a key, for Ctrl-C, SIGTERM or a terminal that has gone.
_SPECIAL_KEYS = {
    curses.KEY_LEFT: "left",
    curses.KEY_RIGHT: "right",
    curses.KEY_UP: "up",
    curses.KEY_DOWN: "down",
}
ARROWS = {"left": "h", "down": "j", "up": "k", "right": "l"}
_PANS = {"h": (0, -8), "j": (4, 0), "k": (-4, 0), "l": (0, 8)}
_REDRAW_SIGNALS = (signal.SIGWINCH, signal.SIGCONT)
_COLOURS = ("red", "green", "yellow", "cyan", "magenta", "blue")
_NEAREST = {"orange": "yellow", "brown": "yellow", "purple": "magenta"}


class Page(Struct, frozen=True):
    status: str
    rows: Sequence[str] = ()
    # The row and column to keep in the window. With none, the movement keys scroll.
    focus: tuple[int, int] | None = (0, 0)
    colours: Mapping[tuple[int, int], str] = {}  # A scene's, by row and column.


def scroll(offset: int, focus: int | None, window: int, size: int) -> int:
    """Where a window starts. It stays put until the focus nears its edge, then centres on it."""
    margin = window // 5
    if focus is not None and not offset + margin <= focus < offset + window - margin:
        offset = focus - window // 2
    return max(0, min(offset, size - window))


class Screen:
    def __init__(self, window: curses.window, colours: dict[str, str]) -> None:
        self._window = window
        self._page = Page("")
        self._top = self._left = 0
        self._styles = dict.fromkeys("".join(colours.values()), curses.A_BOLD)
        self._inks = {"grey": curses.A_DIM, "black": curses.A_DIM, "white": curses.A_BOLD}
        self._fit_window()
        window.nodelay(True)
        with suppress(curses.error):  # Each of these is more than some terminals can do.
            curses.curs_set(0)
        with suppress(curses.error, ValueError):
            curses.start_color()
            curses.use_default_colors()
            for pair, name in enumerate(_COLOURS, 1):
                curses.init_pair(pair, getattr(curses, f"COLOR_{name.upper()}"), -1)
                self._inks[name] = curses.A_BOLD | curses.color_pair(pair)
                for sign in colours.get(name, ""):
                    self._styles[sign] |= curses.color_pair(pair)

    def show(self, page: Page) -> None:
        self._page = page
        window = self._window
        height, width = window.getmaxyx()
        columns = max(map(len, page.rows), default=0)
        focus_row, focus_column = page.focus or (None, None)
        self._top = scroll(self._top, focus_row, height - 1, len(page.rows))
        self._left = scroll(self._left, focus_column, width, columns)
        window.erase()
        with suppress(curses.error):  # Writing the last cell of the window is an error to curses.
            window.addnstr(0, 0, printable(page.status).ljust(width), width, curses.A_REVERSE)
            for y, row in enumerate(page.rows[self._top : self._top + height - 1], 1):
                for x, sign in enumerate(printable(row[self._left : self._left + width])):
                    if sign != " ":
                        window.addstr(
                            y, x, sign, self._style(sign, self._top + y - 1, self._left + x)
                        )
        window.refresh()

    def _style(self, sign: str, row: int, column: int) -> int:
        if not self._page.colours:
            return self._styles.get(sign, curses.A_NORMAL)
        colour = self._page.colours.get((row, column), "")
        return self._inks.get(_NEAREST.get(colour, colour), curses.A_NORMAL)

    async def read_keys(self, press: Callable[[str], None]) -> None:
        """Runs until cancelled, and redraws whenever the window is resized."""
        watched = (*_REDRAW_SIGNALS, signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        with trio.open_signal_receiver(*watched) as signals:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._follow_signals, signals, press)
                while os.isatty(0):
                    await trio.lowlevel.wait_readable(0)
                    while (code := self._window.getch()) != -1:
                        if not self._pan(key := _SPECIAL_KEYS.get(code) or chr(code)):
                            press(key)
                press(INTERRUPT)

    def _pan(self, key: str) -> bool:
        if self._page.focus is not None or not (step := _PANS.get(ARROWS.get(key, key))):
            return False
        self._top, self._left = self._top + step[0], self._left + step[1]
        self.show(self._page)
        return True

    async def _follow_signals(
        self, signals: AsyncIterator[int], press: Callable[[str], None]
    ) -> None:
        async for number in signals:
            if number not in _REDRAW_SIGNALS:
                press(INTERRUPT)
                continue
            self._fit_window()
            self.show(self._page)

    def _fit_window(self) -> None:
        """Asks the terminal itself, since curses would trust stale LINES and COLUMNS variables."""
        with suppress(curses.error, OSError):
            curses.resize_term(*reversed(os.get_terminal_size()))
            self._window.clear()
        self._window.keypad(True)  # Ctrl-Z turns the arrow keys off.


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CommandError("playing needs a terminal")
    try:
        curses.setupterm()
    except curses.error:
        name = os.environ.get("TERM", "")
        raise CommandError(f"unknown terminal type {name!r}; try TERM=xterm") from None


@contextmanager
def open_screen(**colours: str) -> Iterator[Screen]:
    """Each argument names a colour and its characters. The terminal is always put back."""
    window = curses.initscr()
    try:
        curses.noecho()
        curses.cbreak()
        yield Screen(window, colours)
    finally:
        with suppress(curses.error):
            curses.endwin()
