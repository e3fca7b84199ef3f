"""What every command that checks has in common: its options, its output and its exit code."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NoReturn

import msgspec
import trio
from typer import BadParameter, Option

from tickhall.conformance.check import CheckScene
from tickhall.conformance.junit import junit_xml
from tickhall.conformance.report import Report
from tickhall.conformance.runner import USUAL_LIMIT_S, run_scenes
from tickhall.conformance.text import report_lines
from tickhall.system.errors import CommandError
from tickhall.system.outfiles import check_writable, write_file

STANDARD_OUTPUT = Path("-")
Seed = Annotated[int, Option(min=0, max=2**63 - 1, help="For the checker's choices.")]
JsonFile = Annotated[
    Path | None, Option("--json", metavar="FILE", help="Write the report as JSON. - prints it.")
]
JunitFile = Annotated[
    Path | None, Option("--junit", metavar="FILE", help="Write it as JUnit XML. - prints it.")
]


@dataclass(frozen=True)
class Outputs:
    """Where a report goes. Making one refuses a file that cannot be written."""

    json: Path | None = None
    junit: Path | None = None

    def __post_init__(self) -> None:
        if self.json is not None and self.json == self.junit:
            raise BadParameter("--json and --junit need different places")
        for option, path in (("--json", self.json), ("--junit", self.junit)):
            try:
                if path not in (None, STANDARD_OUTPUT):
                    check_writable(path)
            except CommandError as error:
                raise BadParameter(str(error), param_hint=option) from None

    def finish(self, report: Report, more_fields: Mapping[str, Any] | None = None) -> NoReturn:
        """Prints and writes the report, and exits with 0 only for a pass."""
        if STANDARD_OUTPUT not in (self.json, self.junit):
            print(*report_lines(report), sep="\n")
        for path, encode in (
            (self.json, partial(_json, more_fields or {})),
            (self.junit, junit_xml),
        ):
            if path == STANDARD_OUTPUT:
                sys.stdout.buffer.write(encode(report))
            elif path is not None:
                write_file(path, encode(report))
        sys.exit(0 if report.verdict == "passed" else 1)


def check_and_exit(
    scenes: Sequence[CheckScene],
    subject: Any,
    outputs: Outputs,
    *,
    title: str,
    seed: int,
    at_once: int = 1,
    limit_s: float = USUAL_LIMIT_S,
) -> NoReturn:
    run = partial(run_scenes, title=title, seed=seed, at_once=at_once, limit_s=limit_s)
    outputs.finish(trio.run(partial(run, repeat=this_command(seed)), scenes, subject))


def this_command(seed: int | None = None) -> str:
    """As it was typed, with the seed spelled out."""
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    if seed is not None and not any(word.startswith("--seed") for word in words[:end]):
        words[end:end] = ["--seed", str(seed)]
    return shlex.join(["tickhall", *words])


def _json(more_fields: Mapping[str, Any], report: Report) -> bytes:
    fields = {**msgspec.to_builtins(report), **more_fields}
    return msgspec.json.format(msgspec.json.encode(fields)) + b"\n"
