import time
from typing import Annotated

import msgspec
import trio
from typer import Argument, BadParameter, Context, Option

from protocols.competition import checking
from protocols.competition.models import NO_COMPETITION
from protocols.transport.addresses import host_and_port
from protocols.wires.polling.bot_url import read_bot_url
from tickhall.config.plugins import competition_games, default_competition_game
from tickhall.conformance.bot_report import bot_report
from tickhall.conformance.command import STANDARD_OUTPUT, JunitFile, Outputs
from tickhall.offline.examiner import examiner_of
from worlds.contract.settings import BadSetting, unknown_name

_TICK_MS = Option(min=10, max=60_000, help="Time to answer. With --game, that game's own.")


def check_bot(
    context: Context,
    url: Annotated[str, Argument(metavar="URL", help="Such as http://127.0.0.1:9000/.")],
    tick_ms: Annotated[int, _TICK_MS] = 500,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    junit_file: JunitFile = None,
    game: Annotated[
        str | None, Option(metavar="NAME", help="The plug-in's game that the bot plays.")
    ] = None,
) -> None:
    """Send an HTTP bot some positions, and explain its replies. Exits 1 unless all count."""
    outputs = Outputs(STANDARD_OUTPUT if as_json else None, junit_file)
    plugin = default_competition_game() if game is None else competition_games().get(game)
    if plugin is None:
        reason = unknown_name(game or "", competition_games(), NO_COMPETITION)
        raise BadParameter(reason, param_hint="--game")
    examiner = examiner_of(plugin)
    if getattr(context.get_parameter_source("tick_ms"), "name", "") == "DEFAULT":
        tick_ms = examiner.deadline_ms(plugin.defaults)
    try:
        target, positions = read_bot_url(url.strip()), examiner.positions(plugin.defaults)
    except BadSetting as error:
        raise BadParameter(
            error.reason, param_hint="URL" if error.field == "url" else "--game"
        ) from None
    began = time.monotonic()
    checked = trio.run(checking.check_bot, target, examiner, positions, tick_ms)
    report = bot_report(
        checked,
        positions,
        time.monotonic() - began,
        # The rest of the URL may be a secret, which a report must not spread.
        subject=f"the {plugin.name} bot at {host_and_port(target.host, target.port)}",
        expected=examiner.expected,
        repeat=f"tickhall check-bot URL --tick-ms {tick_ms}" + (f" --game {game}" if game else ""),
    )
    outputs.finish(report, more_fields=msgspec.to_builtins(checked))
