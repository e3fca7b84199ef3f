"""Keeps text from users and servers from being read by a terminal as commands."""

import regex

from worlds.contract.names import replace_hidden

# Terminals give the letter after it a cell, while tables take it for part of a joined emoji.
_JOINER_OF_LETTERS = regex.compile(r"\u200d(?!\p{ExtPict})")


def printable(text: str) -> str:
    """Text from users and servers stays text: it cannot move the cursor or retitle the window."""
    return _JOINER_OF_LETTERS.sub("", replace_hidden(text, lambda _: "?"))


def escaped(text: str | bytes) -> str:
    """With what cannot be printed written as in Python, so that it is seen and does nothing."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def print_lines(text: str) -> None:
    for line in text.splitlines():
        print(printable(line))
