"""Splits shell text into commands, and checks those of `tickhall` without running them."""

import re
import shlex
import subprocess
from functools import cache

from typer.main import get_command

from tickhall.cli.app import build_app

_START = re.compile(r"(?:^\s*(?:\$ )?|[;&|(]\s*|/bin/|exec \S+ | {2})tickhall +", re.MULTILINE)


def commands_in(text):
    """Each with all its lines, as bash would read them."""
    commands, pending = [], ""
    for line in text.splitlines(keepends=True):
        if not pending and (not line.strip() or line.lstrip().startswith("#")):
            continue
        pending += line
        if not line.endswith("\\\n") and _is_whole(pending):
            commands.append(pending.strip())
            pending = ""
    assert not pending, f"bash cannot read {pending!r}"
    return commands


def _is_whole(text):
    return not subprocess.run(["bash", "-n"], input=text, text=True, capture_output=True).stderr


def check_tickhall_commands(text, own_games=()):
    """Words in capitals are placeholders, as are the games that the page itself makes."""
    text = text.replace("\\\n", " ")
    for start in _START.finditer(text):
        words = _words_of(text[start.end() :].partition("\n")[0])
        fault = _fault_in(_application(), words, own_games)
        assert not fault, f"tickhall {' '.join(words)}: {fault}"


def _words_of(line):
    lexer, words = shlex.shlex(line, posix=True, punctuation_chars=True), []
    lexer.whitespace_split = True
    for word in lexer:
        if word == "--" or (word and set(word) <= set(lexer.punctuation_chars)):
            break
        words.append(word.strip("[]"))
    return words


@cache
def _application():
    return get_command(build_app(""))


def _fault_in(command, words, own_games):
    options = {
        name: one
        for one in command.params
        for name in (*one.opts, *one.secondary_opts)
        if name.startswith("-")
    }
    counts = [one.nargs for one in command.params if one.param_type_name == "argument"]
    room, words = len(words) if -1 in counts else sum(counts), list(words)
    while words:
        word = words.pop(0)
        name, equals, _ = word.partition("=")
        if word in ("--help", "..."):
            continue
        if word.startswith("--") and word.isupper():
            words = words[1:]
        elif re.match(r"--?[a-zA-Z]", word):
            if name not in options:
                return f"there is no option {name}"
            words = words if equals or options[name].is_flag else words[1:]
        elif subcommands := getattr(command, "commands", None):
            if word in subcommands:
                return _fault_in(subcommands[word], words, own_games)
            if not word.isupper() and word not in own_games:
                return f"there is no command {word}"
            faults = [_fault_in(one, words, own_games) for one in subcommands.values()]
            return all(faults) and faults[0]
        elif (room := room - 1) < 0:
            return f"{word} is an argument too many"
    return None
