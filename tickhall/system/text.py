def printable(text: str) -> str:
    """Text from users and servers stays text: it cannot move the cursor or retitle the window."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
