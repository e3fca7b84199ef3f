import sys
from collections.abc import Iterator
from contextlib import contextmanager

from actors.storage.store import StoreError
from tickhall.terminal.text import printable


class CommandError(Exception):
    """Ends the command with this one line and exit code 1."""


@contextmanager
def exit_on_command_error() -> Iterator[None]:
    try:
        yield
    except* (CommandError, StoreError) as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        print(f"tickhall: {printable(str(error))}", file=sys.stderr)
    else:
        return
    sys.exit(1)
