import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from tickhall.kit.new_package import write_package

_NEXT_STEPS = """\
Wrote ./{name}, a game that is ready to play. Install it beside Tickhall, and start a server:

  {python} -m pip install -e ./{name}
  tickhall serve

Then play at http://127.0.0.1:8080/#/play/{name}, or in another terminal:

  tickhall play {name}

{name}/README.md says where the rules are, and how to run the tests."""


def new_game(
    name: Annotated[str, Argument(metavar="NAME", help="Small letters, digits, - and _.")],
) -> None:
    """Write the package ./NAME: a small game with a bot and tests, to make your own."""
    write_package(name, Path())
    print(_NEXT_STEPS.format(name=name, python=shlex.quote(sys.executable)))
