"""One of the checker's clients: what it has been told, and whether that was well formed."""

import re
from itertools import dropwhile
from typing import NamedTuple

from tickhall.conformance.check import Check
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.network import Socket
from tickhall.games.nuggets.check_server.rules import Spec
from tickhall.games.nuggets.sightlines import Point

Cells = dict[Point, str]  # All of a display that is not blank.
_FIRST_WORD = re.compile(r"([A-Za-z]+)(?:([ \r\n])|(?=#)|$)")
_STRANGE_SIGN = re.compile(r"[^ \-|+.#*@A-Z\n]")
_STATUS_LINE = re.compile(r"[a-z]{3}")
_MOST_STATUS_ROWS = 4
_OTHER_DIALECT = " That is how the {0} dialect has it, so you may want --dialect {0}."


class Gold(NamedTuple):
    found: int
    purse: int
    remaining: int


class Client:
    def __init__(self, party: str, socket: Socket, spec: Spec) -> None:
        self.party, self.socket, self._spec = party, socket, spec
        self.name = ""
        self.letter = ""
        self.grid: tuple[int, ...] | None = None
        self.rows: list[str] = []  # Of the latest display.
        self.golds: list[Gold] = []  # Not yet judged.
        self.summary: str | None = None
        self.was_refused = self.was_sent_away = False
        self.heard = self.displays = self.news = 0  # News is displays and GOLD.
        self.latest = b""
        self._cells: Cells | None = {}

    @property
    def cells(self) -> Cells:
        if self._cells is None:
            self._cells = {
                (x, y): sign
                for y, row in enumerate(self.rows)
                for x, sign in enumerate(row.rstrip())
                if sign != " "
            }
        return self._cells

    @property
    def board(self) -> str:
        return "".join(f"{row}\n" for row in self.rows)

    @property
    def is_dismissed(self) -> bool:
        return self.was_sent_away or self.summary is not None

    def find(self, sign: str) -> Point | None:
        return next(((row.find(sign), y) for y, row in enumerate(self.rows) if sign in row), None)

    def receive(self, datagram: bytes, check: Check) -> None:
        self.heard, self.latest = self.heard + 1, datagram
        text = datagram.rstrip(b"\0").decode("latin-1")  # C servers may send a string's end.
        found = _FIRST_WORD.match(text)
        word, gap, rest = (found[1].upper(), found[2], text[found.end() :]) if found else ("",) * 3
        if word == "DISPLAY":
            problem = self._read_display(gap, rest, check)
        else:
            check.received(datagram, self.party)
            problem = self._read_other(word, rest)
        is_echo = word in ("NO", "ERROR")  # A refusal may quote what it could not read.
        if not (problem or is_echo or datagram.isascii()):
            problem = "A message holds bytes that are not ASCII."
        check.expect(rules.FORM, not problem, problem, got=datagram[:80], parties=[self.party])

    def _read_other(self, word: str, rest: str) -> str:
        """Returns what is wrong with the message, if anything."""
        fields = rest.partition("#")[0].split()
        numbers = tuple(int(one) for one in fields if re.fullmatch("[0-9]{1,9}", one))
        match word:
            case "OK" if len(fields) == 1 and re.fullmatch("[A-Z]", fields[0]):
                self.letter = self.letter or fields[0]
            case "GRID" if len(fields) == len(numbers) == 2:
                self.grid = numbers
            case "GOLD" if len(fields) == len(numbers) == 3:
                self.golds.append(Gold(*numbers))
                self.news += 1
            case "OK" | "GRID" | "GOLD":
                wanted = {"OK": "a capital letter", "GRID": "two numbers", "GOLD": "three numbers"}
                return f"{word} must be followed by {wanted[word]}, and nothing else."
            case "NO" | "ERROR":
                self.was_refused = True
                if word == "ERROR" and not self._spec.speaks_cs50:
                    return "A refusal starts with ERROR, not NO." + _OTHER_DIALECT.format("cs50")
            case "QUIT" | "GAMEOVER":
                self._read_ending(word, rest)
            case _:
                return "A message starts with a word that the protocol does not have."
        return ""

    def _read_ending(self, word: str, rest: str) -> None:
        heading, _, summary = rest.partition("\n")
        if word == "GAMEOVER":
            self.summary = rest
        elif self._spec.speaks_cs50 and heading.upper().startswith("GAME OVER"):
            self.summary = summary
        else:
            self.was_sent_away = True

    def _read_display(self, gap: str | None, text: str, check: Check) -> str:
        rows = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        if self.grid and len(rows) == self.grid[0] + 1 and not rows[0]:
            del rows[0]
        for y in _status_rows(rows):
            check.note(rules.SIGNS, "A row of words was taken for a status line.")
            rows[y] = " " * len(rows[y])
        self.rows, self._cells = rows, None
        self.displays, self.news = self.displays + 1, self.news + 1
        place = "" if (own := self.find("@")) is None else f", with @ in {describe(own)}"
        check.received(f"DISPLAY ({len(rows)} rows{place})", self.party)
        self._judge_layout(check)
        if gap == ("\n" if self._spec.speaks_cs50 else " "):
            return ""
        if self._spec.speaks_cs50:
            return "DISPLAY must be followed by a newline." + _OTHER_DIALECT.format("original")
        return "DISPLAY must be followed by a space." + _OTHER_DIALECT.format("cs50")

    def _judge_layout(self, check: Check) -> None:
        board, evidence = self.board, {"got": self.board, "parties": [self.party]}
        strange = _STRANGE_SIGN.search(board)
        problem = f"A display holds {strange[0]!a}." if strange else ""
        check.expect(rules.SIGNS, not strange, problem, **evidence)
        if self.grid is None:
            return
        (height, width), widths = self.grid, set(map(len, self.rows))
        is_trimmed = len(widths) > 1 or not any(row.endswith(" ") for row in self.rows)
        fits = len(self.rows) == height and (
            widths == {width} or (is_trimmed and max(widths) <= width)
        )
        problem = f"GRID gave {height} rows of {width}, and a display has {len(self.rows)} of"
        if check.expect(rules.SIZE, fits, f"{problem} {max(widths)}.", **evidence) and (
            widths != {width}
        ):
            check.note(rules.SIZE, "Short rows were taken to end in blanks.")


def _status_rows(rows: list[str]) -> list[int]:
    """A status line is the first row, or the last few, since it may wrap."""
    last = range(max(1, len(rows) - _MOST_STATUS_ROWS), len(rows))
    below = dropwhile(lambda y: not _STATUS_LINE.search(rows[y]), last)
    return [0, *below] if _STATUS_LINE.search(rows[0]) else list(below)


def describe(point: Point) -> str:
    return f"row {point[1]}, column {point[0]}"
