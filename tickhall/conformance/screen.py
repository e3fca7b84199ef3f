"""What a client has drawn in its terminal, as pyte reads it."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyte
from pyte.screens import Char, StaticDefaultDict

# pyte emulates the Linux console. Under xterm, ncurses repeats and scrolls in ways that it lacks.
TERM = "linux"
_PALETTE = re.compile(rb"\x1b\]P[0-9a-fA-F]{7}")  # pyte would print the digits.
_CONTROL = re.compile(rb"(\x1b\[[0-?]*[ -/]*[@-~])")
_UNFINISHED = re.compile(rb"(\x1b(\[[0-?]{0,40}|\](P[0-9a-fA-F]{0,6})?)?)?\Z")
_KEPT_CHARACTERS = 100_000
_Look = tuple[str, str, str, bool, bool]
_BLANK: _Look = (" ", "", "default", False, False)


class _Stream(pyte.ByteStream):
    csi = {**pyte.ByteStream.csi, "s": "save_cursor", "u": "restore_cursor"}


class _Screen(pyte.Screen):
    def __init__(self, rows: int, columns: int, answer: Callable[[str], None]) -> None:
        self.printed, self._answer = "", answer
        super().__init__(columns, rows)
        # curses counts on what is erased taking the background colour of the moment.
        self.buffer = defaultdict(lambda: StaticDefaultDict(Char(" ", bg=self.cursor.attrs.bg)))

    def select_graphic_rendition(self, *attrs: int) -> None:
        self._store_every_row()
        super().select_graphic_rendition(*attrs)

    def write_process_input(self, data: str) -> None:
        self._answer(data)

    def draw(self, data: str) -> None:
        self.printed += data
        super().draw(data)

    def linefeed(self) -> None:
        self.printed += "\n"
        super().linefeed()

    def delete_lines(self, count: int | None = None) -> None:
        self._store_every_row()  # pyte moves only those.
        super().delete_lines(count)

    def delete_characters(self, count: int | None = None) -> None:
        row = self.buffer[self.cursor.y]
        row.update({x: row[x] for x in range(self.columns + 1)})  # Or blanks lose their colour.
        super().delete_characters(count)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        if how == 3:  # Only what has scrolled away.
            return
        first = 0 if how == 2 else self.cursor.y + 1
        for y in range(self.cursor.y) if how == 1 else range(first, self.lines):
            self.buffer.pop(y, None)  # pyte would visit every cell that was ever drawn.
        super().erase_in_display(how)

    def _store_every_row(self) -> None:
        if len(self.buffer) < self.lines:
            self.buffer.update({y: self.buffer[y] for y in range(self.lines)})


class ClientScreen:
    def __init__(self, rows: int, columns: int, answer: Callable[[str], None]) -> None:
        """`answer` is given the terminal's replies, such as to a question about the cursor."""
        self._screen = _Screen(rows, columns, answer)
        self._stream = _Stream(self._screen)
        self._rows: dict[int, str] = {}
        self._looks: dict[int, str] = {}
        self._unfinished = b""
        self._signs = {_BLANK: " "}

    def feed(self, data: bytes) -> None:
        data = self._unfinished + data
        end = next(_UNFINISHED.finditer(data, max(0, len(data) - 50))).start()
        self._unfinished = data[end:]
        # pyte raises on sequences that it does not expect, where a terminal would ignore them.
        for piece in _CONTROL.split(_PALETTE.sub(b"", data[:end])):
            with suppress(Exception):
                self._stream.feed(piece)
        self._screen.printed = self._screen.printed[-_KEPT_CHARACTERS:]

    def resize(self, rows: int, columns: int) -> None:
        self._screen.resize(rows, columns)

    @property
    def printed(self) -> str:
        """The latest text in the order written, whether or not it is still to be seen."""
        return self._screen.printed

    @property
    def rows(self) -> list[str]:
        return self._read(self._rows, lambda cell: cell.data[:1] or " ")

    @property
    def looks(self) -> list[str]:
        """Like `rows`, with a made-up sign for each pairing of a character and its colours."""
        return self._read(self._looks, self._sign)

    def _read(self, known: dict[int, str], sign: Callable[[Char], str]) -> list[str]:
        screen = self._screen
        for y in screen.dirty:
            self._rows.pop(y, None)
            self._looks.pop(y, None)
        screen.dirty.clear()
        for y in range(screen.lines):
            if y not in known:
                row = [sign(screen.buffer[y].default)] * screen.columns
                for x, cell in screen.buffer[y].items():
                    if x < screen.columns:
                        row[x] = sign(cell)
                known[y] = "".join(row)
        return [known[y] for y in range(screen.lines)]

    def _sign(self, cell: Char) -> str:
        background = "default" if cell.bg == "black" else cell.bg
        look = (cell.data, cell.fg, background, cell.reverse, cell.bold)
        if cell.data == " " and not cell.reverse:
            look = (" ", "", background, False, False)
        return self._signs.setdefault(look, chr(0x10000 + len(self._signs) % 0x100000))
