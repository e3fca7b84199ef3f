"""Runs a page's blocks in order, in one folder, beside a server that is started for the page."""

import os
import re
import shlex
import shutil
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

from tests.docs.addresses import Ports
from tests.docs.checks import at, json_values, keys_of, load_toml, save
from tests.docs.command_lines import commands_in
from tests.docs.programs import Program
from tests.support.packages import CHECKOUT
from tests.support.programs import need
from tickhall.config.plugins import GROUP

_SERVE = re.compile(r"(\w+=\S+ +)*(tickhall serve|make run)\b")
_ENDLESS = re.compile(
    r"tickhall (play|watch|events|replay(?!.* --(verify|export)))\b|curl .*(?<= )-s?N\b"
)
_NEEDS_NO_SERVER = re.compile(
    r"tickhall (map|match|bot|check-bot|check-client|new-game|replay|simulate)\b"
)
_IN_BACKGROUND = re.compile(r"(.*[^&])&(?: +#.*)?", re.DOTALL)
# The trap also sees a failure inside `$(...)`, which bash would otherwise pass over.
_SCRIPT = "set -aE; trap ': > {failed}' ERR\n{command}\nenv -0 > {variables}"


def run_page(page, folder):
    with Session(folder) as session:
        for block in page.blocks:
            if not block.marked("not run"):
                with at(block.place):
                    session.run_block(block)
        with at(page.path.name):
            session.check_programs()


class Session(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._own, self._folder, self._ports = folder, folder / "reader", Ports()
        self._programs, self._server, self._printed = [], None, ""
        for name in ("docs", "deploy", "examples"):
            shutil.copytree(CHECKOUT / name, self._folder / name)
        save(self._folder / ".venv/bin/activate", "")
        save(self._folder / "Makefile", "run:\n\t@exec tickhall serve $(ARGS)\n")
        save(folder / ".curlrc", "fail-with-body\nno-progress-meter\n")
        self._variables = self._first_variables = {
            **{name: text for name, text in os.environ.items() if "proxy" not in name.lower()},
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(CHECKOUT),
            "PWD": str(self._folder),
            "ARGS": "",  # Those of `make test-faults` are not for the page's `make run`.
            "MAKEFLAGS": "",
            "TERM": "xterm-256color",
            "CURL_HOME": str(folder),
            "PORT": str(self._ports[9000]),  # Of the starter bots.
            "TICKHALL_URL": f"http://127.0.0.1:{self._ports[8080]}",
            "TICKHALL_PORT": str(self._ports[8080]),
            "TICKHALL_UDP_PORT": str(self._ports[5050]),
            "TICKHALL_CS50_PORT": str(self._ports[5051]),
            "TICKHALL_UDP_PORT_RANGE": self._ports.game_range,
        }

    def run_block(self, block):
        if block.marked("output"):
            compare(block.text, self._printed, block.language)
            return
        for package in block.marked("installed"):
            self._install(self._folder / package)
        for command in block.marked("before"):
            self._run(self._mapped(command, block))
        if block.language == "toml" and block.marked("before"):
            load_toml(block, self._folder)
        if block.file_name:
            save(Path(self._variables["PWD"], block.file_name), self._text_of(block))
        elif block.language == "python":
            save(script := Path(self._variables["PWD"], "listing.py"), text := self._text_of(block))
            self._start_a_server_for(text.replace("tickhall", ""))
            self._printed = self._run(f"python {script.name}", block)
        elif block.language in ("sh", "console"):
            self._run_commands(block)

    def _install(self, package):
        """As `pip install -e` would, for the commands and servers that start from now on."""
        project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
        games = (f"{name} = {value}" for name, value in project["entry-points"][GROUP].items())
        metadata = package / "src" / f"{package.name}-1.dist-info"
        save(metadata / "METADATA", f"Name: {project['name']}\nVersion: 1\n")
        save(metadata / "entry_points.txt", "\n".join([f"[{GROUP}]", *games]))
        path = f"{self._variables['PYTHONPATH']}{os.pathsep}{package / 'src'}"
        self._variables["PYTHONPATH"] = self._first_variables["PYTHONPATH"] = path

    def _mapped(self, text, block):
        return self._ports.mapped(text, block.marked("never contacted"))

    def _text_of(self, block):
        text = self._mapped(block.text, block)
        for assignment in block.marked("fill"):
            self._run(self._mapped(assignment, block))
            word = assignment.partition("=")[0]
            assert self._variables[word] not in ("", "null"), f"{assignment} gave nothing"
            text = self._variables[word].join(re.split(rf"\b{word}\b", text))
        return text

    def _run_commands(self, block):
        text = self._text_of(block)
        if block.language == "sh":
            steps = [(command, "") for command in commands_in(text)]
        else:
            steps = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text)
        assert steps, "it has no command"
        self._printed = ""
        for number, (command, shown) in enumerate(steps, 1):
            fails = number == len(steps) and bool(block.marked("fails"))
            compare(shown, printed := self._run(command, block, fails=fails))
            self._printed += printed

    def _run(self, command, block=None, *, fails=False):
        for program in re.findall(r"(?<![\w/-])(curl|jq|node|redis-server) ", command):
            need(program)
        background = _IN_BACKGROUND.fullmatch(command)
        if _SERVE.match(command):
            return self._serve(background[1] if background else command).printed
        self._start_a_server_for(command)
        if background:
            self._programs.append(program := self._start(background[1]))
            program.wait_until_started()
        elif _ENDLESS.match(command) or _is_marked_to_stop(command, block):
            (program := self._start(command, in_terminal=True)).wait_until_started()
            program.stop()
        else:
            return self._run_to_its_end(command, fails)
        return program.printed

    def _run_to_its_end(self, command, fails):
        failed, variables = self._own / "failed", self._own / "variables"
        paths = {"failed": shlex.quote(str(failed)), "variables": shlex.quote(str(variables))}
        program = self._start(_SCRIPT.format(command=command, **paths))
        has_failed = program.wait() != 0 or failed.exists()
        failed.unlink(missing_ok=True)
        verdict = "failed" if has_failed else "did not fail"
        assert has_failed == fails, f"`{command}` {verdict}:\n{program.printed}"
        if not has_failed:
            self._variables = dict(re.findall(r"(?s)(.+?)=(.*?)\0", variables.read_text()))
        return program.printed

    def _start(self, command, variables=None, **options):
        variables = variables or self._variables
        program = Program(command, variables["PWD"], variables, **options)
        self.callback(program.stop)
        return program

    def _start_a_server_for(self, text):
        text = _NEEDS_NO_SERVER.sub("", text)
        ports = "|".join(str(self._ports[usual]) for usual in (8080, 5050, 5051))
        if self._server is None and re.search(rf"tickhall[ -]|\b({ports})\b", text):
            self._serve("tickhall serve", self._first_variables)

    def _serve(self, command, variables=None):
        named = re.search(r"--port[ =](\d+)", command)
        is_the_usual = not named or int(named[1]) == self._ports[8080]
        if is_the_usual and self._server is not None:
            self._server.check()
            self._server.stop()
            self._programs.remove(self._server)
        self._programs.append(server := self._start(command, variables))
        self._server = server if is_the_usual else self._server
        server.wait_until_started(banner="Ctrl-C")
        return server

    def check_programs(self):
        for program in self._programs:
            program.check()


def _is_marked_to_stop(command, block):
    lists = block.marked("start and stop") if block else []
    return any(command.startswith(start.strip()) for one in lists for start in one.split(","))


def compare(shown, printed, language="text"):
    """Loosely: what differs from run to run has a digit in it, or is a placeholder in capitals."""
    if language == "json":
        words = keys_of(json_values(shown))
    else:
        shown = re.sub(r"[\w-]*\d[\w-]*", "", shown)
        words = {word for word in re.findall(r"\w+", shown) if not word.isupper()}
    missing = sorted(w for w in words if not re.search(r"\d", w) and w not in printed)
    assert not missing, f"{missing} are not in what was printed:\n{printed}"
