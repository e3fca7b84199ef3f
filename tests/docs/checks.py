"""What can be checked of a page without running it."""

import ast
import json
import re
import textwrap
import tomllib
from contextlib import contextmanager
from functools import cache
from pkgutil import resolve_name
from urllib.parse import unquote, urlsplit

import msgspec

from tests.docs.command_lines import check_tickhall_commands, commands_in
from tests.docs.pages import Page
from tests.support.packages import CHECKOUT
from tickhall.cli.tournament_file import read_tournament
from tickhall.config.settings import SettingsSource
from tickhall.load.plan import Phases
from tickhall.load.scenario import read_scenario
from tickhall.server.reloading import check_settings

_LANGUAGES = ("sh", "console", "python", "toml", "json")
_read_page = cache(Page)


@contextmanager
def at(place):
    try:
        yield
    except Exception as error:
        raise AssertionError(f"{place}: {error}") from error


def check_links(page):
    for place, link in page.links:
        parts = urlsplit(link)
        if not parts.scheme:
            target = page.path.parent / unquote(parts.path) if parts.path else page.path
            assert target.exists(), f"{place}: {link} leads to no file"
            if parts.fragment:
                anchors = _read_page(target.resolve()).anchors
                assert unquote(parts.fragment) in anchors, f"{place}: {link} leads to no heading"


def check_commands(page):
    own_games = re.findall(r"tickhall new-game ([a-z][\w-]*)", page.text)
    shell = [(one.place, one.text) for one in page.blocks if one.language in ("sh", "console")]
    for place, text in shell + page.inline_code:
        with at(place):
            check_tickhall_commands(text, own_games)


def check_blocks(page, folder):
    for block in page.blocks:  # A tournament may name a file that the page shows later.
        if block.file_name:
            save(folder / block.file_name, block.text)
    for block in page.blocks:
        with at(block.place):
            _check_syntax(block)
            if reasons := block.marked("not run"):
                _check_reason(reasons[0])
            else:
                _check_is_covered(block, [one for one in page.blocks if one is not block])
                if block.language == "toml" and not block.marked("before"):
                    load_toml(block, folder)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _check_syntax(block):
    if block.language == "sh":
        commands_in(block.text)
    elif block.language == "python":
        ast.parse(textwrap.dedent(block.text))
    elif block.language == "toml":
        tomllib.loads(block.text)
    elif block.language == "json":
        for value in json_values(block.text):
            for name in block.marked("type"):
                known = msgspec.to_builtins(msgspec.convert(value, resolve_name(name)))
                assert not (unknown := keys_of(value) - keys_of(known)), f"{name} lacks {unknown}"


def _check_reason(reason):
    assert reason, "say why it is not run"
    for test in re.findall(r"tests/[\w/]+(?:\.py)?", reason):
        assert (CHECKOUT / test).exists(), f"there is no {test}"


def _check_is_covered(block, others):
    covered = block.language in _LANGUAGES or block.file_name or block.marked("output")
    assert covered, "mark it as `output`, `file` or `not run`"
    if block.file_name and block.language in ("python", "js"):
        stem = re.sub(r".*/|\.\w+$", "", block.file_name)
        uses = (one for one in others if not one.marked("not run"))
        assert any(stem in f"{one.text} {one.markers}" for one in uses), "no other block uses it"


def load_toml(block, folder):
    save(file := folder / (block.file_name or "unnamed.toml"), block.text)
    keys = tomllib.loads(block.text).keys()
    if keys & {"version", "stages", "games"}:
        read_scenario(file, Phases(1, 1, 1), {})
    elif keys & {"name", "format", "entrants"}:
        read_tournament(file)
    else:
        check_settings(SettingsSource({}, {}, file).read().settings)


def json_values(text):
    values = []
    while text := text.strip():
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:]
    return values


def keys_of(value):
    """At any depth."""
    if isinstance(value, dict):
        return set(value) | keys_of(list(value.values()))
    return set().union(*map(keys_of, value)) if isinstance(value, list | tuple) else set()
