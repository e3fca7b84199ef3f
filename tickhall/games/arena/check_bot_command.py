import sys
import textwrap
from typing import Annotated

import msgspec
import trio
from typer import Argument, BadParameter, Option

from protocols.arena import checking
from protocols.wires.polling.bot_url import read_bot_url
from protocols.wires.polling.outcome import Outcome
from tickhall.system.text import printable
from worlds.arena.settings import ArenaSettings
from worlds.contract.settings import BadSetting

_WIDTH = 80
_USUAL_TICK_MS = ArenaSettings().tick_ms


def check_bot(
    url: Annotated[str, Argument(metavar="URL", help="Such as http://127.0.0.1:9000/.")],
    tick_ms: Annotated[int, Option(min=10, max=60_000, help="Time to answer.")] = _USUAL_TICK_MS,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Send an arena bot some positions, and explain its replies. Exits 1 unless all count."""
    try:
        target = read_bot_url(url.strip())
    except BadSetting as error:
        raise BadParameter(error.reason, param_hint="URL") from None
    report = trio.run(checking.check_bot, target, tick_ms)
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(report)).decode())
    else:
        _print_report(report)
    sys.exit(0 if report.passed else 1)


def _print_report(report: checking.BotCheck) -> None:
    for one in report.positions:
        counts = one.outcome is Outcome.OK
        print(f"{'ok' if counts else 'FAIL':<4} {one.ms:>5} ms  {one.position}")
        said = f"It answered {one.reply!r}. " if counts or one.reply else ""
        _print_wrapped(said + one.verdict, " " * 15)
        if counts and one.advice:
            _print_wrapped(f"Hint: {one.advice}", " " * 15)
    print(f"\n{'Passed' if report.passed else 'Failed'}. {report.summary}")
    for advice in report.advice:
        _print_wrapped(advice, "- ")


def _print_wrapped(text: str, lead: str) -> None:
    print(textwrap.TextWrapper(_WIDTH, lead, " " * len(lead)).fill(printable(text)))
