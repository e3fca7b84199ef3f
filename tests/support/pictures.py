import re
from textwrap import dedent


def panels(text):
    """Splits pictures drawn side by side, with ` > ` between them, into lists of rows."""
    rows = [re.split(r" +> +", row) for row in dedent(text).strip("\n").splitlines()]
    return [list(panel) for panel in zip(*rows, strict=True)]
