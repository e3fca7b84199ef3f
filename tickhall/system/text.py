"""Keeps text from users and servers from being read by a terminal as commands."""


def printable(text: str) -> str:
    """Text from users and servers stays text: it cannot move the cursor or retitle the window."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)


def print_lines(text: str) -> None:
    for line in text.splitlines():
        print(printable(line))
