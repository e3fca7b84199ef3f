import secrets
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from tickhall.cli.game_options import Assignments, Seed, read_game_settings
from tickhall.system.errors import CommandError
from tickhall.system.text import printable
from tickhall.system.textfiles import read_map
from worlds.contract.maptext import split_rows
from worlds.contract.settings import BadSetting, read_settings
from worlds.contract.wording import counted
from worlds.nuggets.checking import MapFinding, check_map
from worlds.nuggets.generating import generate_map
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.status import status_rows
from worlds.nuggets.terrain import read_terrain, shipped_maps
from worlds.nuggets.world import Nuggets

app = Typer(help="Make and check Nuggets maps.", no_args_is_help=True)


@app.command()
def generate(
    seed: Seed = None,
    rows: Annotated[int, Option(help="The map's height.")] = 21,
    columns: Annotated[int, Option(help="The map's width.")] = 79,
    nonconvex_rooms_percent: Annotated[int, Option(help="Rooms with corners cut out.")] = 0,
    obstacle_rooms_percent: Annotated[int, Option(help="Rooms with pillars or holes.")] = 0,
) -> None:
    """Print a random map."""
    settings = _settings(
        {
            "map_rows": rows,
            "map_columns": columns,
            "nonconvex_rooms_percent": nonconvex_rooms_percent,
            "obstacle_rooms_percent": obstacle_rooms_percent,
        }
    )
    if seed is None:
        seed = secrets.randbelow(10**9)
        print(f"seed {seed}", file=sys.stderr)
    print(generate_map(settings, seed), end="")


@app.command()
def check(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Or a shipped map's name.")],
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    assignments: Assignments = None,
) -> None:
    """List each map's errors, then its warnings. Exits with 1 if a map cannot be played."""
    values = read_game_settings(assignments, None)
    _settings(values)
    passed = [_check_file(name, values, strict=strict) for name in files]
    if not all(passed):
        raise Exit(1)


def _settings(values: dict[str, Any]) -> NuggetsSettings:
    try:
        return read_settings(NuggetsSettings, values)
    except BadSetting as error:
        raise CommandError(str(error)) from None


def _check_file(name: str, values: dict[str, Any], *, strict: bool) -> bool:
    is_shipped = name in shipped_maps() and not Path(name).is_file()
    try:
        text = shipped_maps()[name] if is_shipped else read_map(Path(name))
    except CommandError as error:
        print(printable(f"{name}: error: {error}"))
        return False
    settings = _settings({**values, "map": text})
    problems = check_map(text, settings)
    lines = [_describe(name, problem) for problem in problems]
    errors = sum(one.is_error for one in problems)
    warnings, size = len(problems) - errors, ""
    if not errors:
        terrain = read_terrain(text)
        size = f"{terrain.rows} rows, {terrain.columns} columns, "
        size += f"{len(terrain.room_spots)} room spots; "
        if note := _note_on_blanks(text, settings):
            lines.append(f"{name}: note: {note}")
        try:
            Nuggets.create(settings, 0)  # A status line or teleports ask more of a map.
        except BadSetting as error:
            lines.insert(0, f"{name}: error: {error}")
            errors = 1
    lines.append(f"{name}: {size}{counted(errors, 'error')}, {counted(warnings, 'warning')}")
    print(*map(printable, lines), sep="\n")
    return not errors and not (strict and warnings)


def _note_on_blanks(text: str, settings: NuggetsSettings) -> str:
    """Not a warning, which `strict_map` would refuse: the blanks may be meant."""
    rows = split_rows(text)
    drawn = "\n".join(row.rstrip() for row in rows).strip("\n").split("\n")
    height, width = len(rows), max(map(len, rows))
    drawn_height, drawn_width = len(drawn), max(map(len, drawn))
    causes = ["trailing blanks"] * (width > drawn_width) + ["empty rows"] * (height > drawn_height)
    if not causes:
        return ""
    # Such clients ask for a row and a column more than GRID.
    window = f"{height + status_rows(settings, width) + 1} rows and {width + 1} columns"
    return (
        f"{' and '.join(causes)} enlarge the map from {drawn_height}×{drawn_width} to "
        f"{height}×{width}, so a client that does not scroll needs a window of {window}"
    )


def _describe(name: str, problem: MapFinding) -> str:
    kind = "error" if problem.is_error else "warning"
    return f"{name}:{problem.row + 1}:{problem.column + 1}: {kind}: {problem.reason}"
