"""Follows docs/adding-a-game.md, with the listings and the commands on that page."""

import json
import re
import shlex
import socket
import subprocess
import sys

import pytest
from websockets.sync.client import connect

from tests.support.packages import CHECKOUT, pip_install, run_module
from tests.support.ports import free_port
from tests.support.servers import run_tickhall
from tests.support.terminal import Terminal
from tests.support.waiting import PATIENCE_S, eventually

PAGE = (CHECKOUT / "docs" / "adding-a-game.md").read_text()
FIRST_VERSION, SECOND_VERSION = PAGE.split("## 6. Release a second version")
pytestmark = pytest.mark.long


def write_listings(text, folder):
    for listing in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        name, how, code = re.fullmatch(r"# (\S+\.py)(.*?)\n(.*)", listing, re.DOTALL).groups()
        file = folder / name
        if how == ", at the end":
            code = f"{file.read_text()}\n\n{code}"
        file.write_text(code)


def arguments_of(start):
    """Those of the page's first command that starts so."""
    return shlex.split(re.search(rf"(?m)^{start}.*", PAGE)[0], comments=True)[1:]


def check_and_install(folder):
    run_module(folder, "pytest", "--disable-plugin-autoload", *arguments_of("pytest"))
    run_module(folder / "hilo", "mypy")
    pip_install(folder / "hilo", folder / "installed")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def play_the_http_bot(server, folder):
    port, script = free_port(), folder / "http_bot.py"
    script.write_text(script.read_text().replace("9000", str(port)))
    create = [one.replace("9000", str(port)) for one in arguments_of("tickhall games create")]
    with subprocess.Popen(
        [sys.executable, *arguments_of("python http_bot")[:1]], cwd=folder
    ) as bot:
        try:
            eventually(lambda: is_listening(port))
            printed = run_tickhall(*create, cwd=folder, check=True).stdout
            return server.wait_for(re.search("[0-9a-f]{16}", printed)[0], "finished")
        finally:
            bot.kill()


def a_near_miss_keeps_the_turn(server, game):
    url = f"ws://{server.host}:{server.port}/ws/hilo?game={game['id']}"
    with connect(url, proxy=None) as ada:
        ada.recv(PATIENCE_S)
        with connect(url, proxy=None) as bob:
            _, shown = bob.recv(PATIENCE_S), json.loads(bob.recv(PATIENCE_S))
            near = shown["view"]["secret"] - 1 or 2
            ada.send(json.dumps({"action": {"type": "guess", "number": near}}))
            while (shown := json.loads(ada.recv(PATIENCE_S)))["tick"] == 0:
                pass
    return bool(shown["view"]["choices"])


def test_the_tutorial(tmp_path, monkeypatch, launch):
    run_tickhall(*arguments_of("tickhall new-game"), cwd=tmp_path, check=True)
    write_listings(FIRST_VERSION, tmp_path)
    check_and_install(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    server = launch("--no-demo")
    monkeypatch.setenv("TICKHALL_URL", server.url)

    with Terminal(*arguments_of("tickhall play")) as terminal:
        assert "Your secret is" in terminal.shows("[9] Guess 9")
        terminal.press("5")
        eventually(lambda: "[9] Guess 9" not in (now := terminal.screen) or "[1]" not in now)

    result = play_the_http_bot(server, tmp_path)
    assert sorted(one["score"] for one in result["players"]) == [0, 1]
    fetch = [result["id"] if one == "ID" else one for one in arguments_of("tickhall games replay")]
    run_tickhall(*fetch, cwd=tmp_path, check=True)
    exported = run_tickhall("replay", "first.replay", "--export=-", cwd=tmp_path).stdout
    assert '"outcome":"ok"' in exported

    old = server.create("hilo")
    server.process.terminate()
    server.process.wait(PATIENCE_S)
    write_listings(SECOND_VERSION, tmp_path)
    check_and_install(tmp_path)
    server = launch("--no-demo")
    assert not a_near_miss_keeps_the_turn(server, server.wait_for(old, "waiting"))
    assert a_near_miss_keeps_the_turn(server, server.create("hilo"))
    assert "Verified hilo" in run_tickhall(*arguments_of("tickhall replay"), cwd=tmp_path).stdout
