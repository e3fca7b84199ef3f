import time
from typing import Annotated

import msgspec
import trio
from typer import Argument, BadParameter, Option

from protocols.arena import checking
from protocols.transport.addresses import host_and_port
from protocols.wires.polling.bot_url import read_bot_url
from tickhall.conformance.command import STANDARD_OUTPUT, JunitFile, Outputs
from tickhall.games.arena.bot_report import bot_report
from worlds.arena.settings import ArenaSettings
from worlds.contract.settings import BadSetting

_USUAL_TICK_MS = ArenaSettings().tick_ms


def check_bot(
    url: Annotated[str, Argument(metavar="URL", help="Such as http://127.0.0.1:9000/.")],
    tick_ms: Annotated[int, Option(min=10, max=60_000, help="Time to answer.")] = _USUAL_TICK_MS,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
    junit_file: JunitFile = None,
) -> None:
    """Send an arena bot some positions, and explain its replies. Exits 1 unless all count."""
    outputs = Outputs(STANDARD_OUTPUT if as_json else None, junit_file)
    try:
        target = read_bot_url(url.strip())
    except BadSetting as error:
        raise BadParameter(error.reason, param_hint="URL") from None
    began = time.monotonic()
    checked = trio.run(checking.check_bot, target, tick_ms)
    # The rest of the URL may be a secret, which a report must not spread.
    report = bot_report(checked, host_and_port(target.host, target.port), time.monotonic() - began)
    outputs.finish(report, more_fields=msgspec.to_builtins(checked))
