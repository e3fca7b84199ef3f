"""`tickhall check-client nuggets`."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from typer import Argument, BadParameter, Option

from tickhall.conformance.check import Check, CheckScene, Rule
from tickhall.conformance.client_command import (
    USUAL_AT_ONCE,
    AtOnce,
    Host,
    Patience,
    check_program_and_exit,
    client_title,
    read_program,
)
from tickhall.conformance.command import JsonFile, JunitFile, Outputs, Seed
from tickhall.conformance.program import USUAL_PATIENCE_S
from tickhall.games.nuggets.check_client import endings, joining, playing, rules
from tickhall.games.nuggets.check_client.game import Subject
from tickhall.games.nuggets.variants import Variant

_HELP = "Starts the client, with {host}, {port} and {name}. A spectator's {name} is left out."


def _scene(name: str, play: Callable[[Check, Subject], Awaitable[None]], *own: Rule) -> CheckScene:
    return CheckScene(name, own, play)


def scenes(dialect: str) -> list[CheckScene]:
    any_case = _scene("small letters", playing.any_case, rules.ANY_CASE)
    leaving, sending = (rules.QUIT_KEY, rules.LEAVES), (rules.FORM, rules.ADDRESS)
    return [
        _scene("joining", joining.opening, rules.OPENING, rules.DRAWN),
        _scene("a name", joining.name, rules.NAME),
        _scene("a long name", joining.long_name, rules.LONG_NAME),
        _scene("a full game", joining.refusal, rules.REFUSED),
        _scene("keys", playing.keys, rules.MOVES, rules.RUNS, *leaving, *sending),
        _scene("other keys", playing.other_keys, rules.OTHER_KEYS),
        _scene("watching", joining.watch_and_leave, rules.SPECTATE, *leaving),
        _scene("another spectator", joining.watch_until_replaced, rules.SPECTATE, rules.DISMISSED),
        _scene("displays", playing.displays, rules.REPLACED),
        _scene("the largest map", playing.largest_map, rules.LARGEST),
        _scene("a small window", playing.small_window, rules.SMALL_WINDOW),
        # Later revisions have only capitals.
        *[any_case] * (dialect == Variant.ORIGINAL),
        _scene("gold", playing.gold, rules.GOLD),
        _scene("a complaint", playing.complaint, rules.COMPLAINT),
        _scene("unknown messages", playing.unknown_message, rules.UNKNOWN),
        _scene("duplicates", playing.duplicates, rules.DUPLICATES),
        _scene("a lost display", playing.lost_display, rules.LOST_DISPLAY),
        _scene("a lost grid", playing.lost_grid, rules.LOST_GRID),
        _scene("sent away", endings.dismissal, rules.DISMISSED),
        _scene("game over", endings.game_over, rules.GAME_OVER, rules.SUMMARY),
        _scene("a long summary", endings.long_summary, rules.LONG_SUMMARY),
    ]


def check_client(
    command: Annotated[list[str] | None, Argument(metavar="-- COMMAND", help=_HELP)] = None,
    dialect: Annotated[Variant, Option(help="cs50 is for later revisions.")] = Variant.ORIGINAL,
    seed: Seed = 0,
    json_file: JsonFile = None,
    junit_file: JunitFile = None,
    host: Host = "127.0.0.1",
    patience_s: Patience = USUAL_PATIENCE_S,
    at_once: AtOnce = USUAL_AT_ONCE,
) -> None:
    """Play the server to a Nuggets client, and judge what it sends and draws."""
    program = read_program(command, host, patience_s, "{host} {port} {name}")
    if "url" in program.placeholders:
        raise BadParameter("Nuggets has no {url}; use {host} and {port}")
    check_program_and_exit(
        scenes(dialect),
        Subject(program, dialect),
        program,
        Outputs(json_file, junit_file),
        title=f"{client_title('Nuggets', command)}, in the {dialect} dialect",
        seed=seed,
        at_once=at_once,
    )
