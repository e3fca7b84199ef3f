import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.protocols.arena.test_polling import outcomes, play
from tests.support.clients import HttpBot
from tests.support.competing import command
from tests.support.programs import need
from tests.support.waiting import eventually

STARTERS = Path(__file__).parents[2] / "docs" / "starters"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(params=["bot.py", "bot.js"])
def starter(request):
    program = sys.executable if request.param.endswith(".py") else need("node")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    env = {**os.environ, "PORT": str(port), "BOT_HOST": "127.0.0.1"}
    command = [program, STARTERS / request.param]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            eventually(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.kill()


def test_a_starter_bot_passes_the_check_and_plays_a_whole_match(server, starter):
    checked = command("check-bot", starter, "--tick-ms=10000")
    assert checked.exit_code == 0 and "Passed: 9 passed, 0 failed" in checked.stdout
    with HttpBot(lambda _: " ") as statue:
        game = play(server, starter, statue.url, ticks=100, map="AB \n # \n   ")
    assert game["players"][0]["score"] > 0 and list(outcomes(server)) == ["ok"]
