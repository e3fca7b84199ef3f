import sys
from collections.abc import Iterator
from contextlib import contextmanager

from actors.storage.store import StoreError
from tickhall.system.text import printable


class CommandError(Exception):
    """Ends the command with this one line and exit code 1."""


def warn(text: str) -> None:
    print(printable(f"tickhall: warning: {text}"), file=sys.stderr)


def first_error(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


@contextmanager
def exit_on_command_error() -> Iterator[None]:
    try:
        yield
    except* (CommandError, StoreError) as group:
        print(f"tickhall: {printable(str(first_error(group)))}", file=sys.stderr)
    else:
        return
    sys.exit(1)
