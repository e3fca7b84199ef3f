import socket

import pytest

from tests.protocols.arena.test_polling import outcomes, play
from tests.support.clients import Bomber, HttpBot, Miner
from tests.support.servers import TOKEN, run_tickhall


def has_ipv6():
    try:
        with socket.create_server(("::1", 0), family=socket.AF_INET6):
            return True
    except OSError:
        return False


pytestmark = pytest.mark.skipif(not has_ipv6(), reason="this machine has no ::1")


@pytest.mark.parametrize(("listens", "host"), [("::1", "::1"), ("::", "::1"), ("::", "127.0.0.1")])
def test_every_wire(start_server, listens, host):
    server = start_server(host=listens, limits={"exempt_addresses": []})
    server.host, shown = host, f"[{host}]" if ":" in host else host
    game = server.create("nuggets")
    assert game["endpoints"]["udp"].startswith(f"{shown}:")
    assert game["endpoints"]["websocket"].startswith(f"ws://{shown}:{server.port}/")
    with Bomber(server) as bomber, Miner(game, host) as one, Miner(server.udp_port, host) as two:
        assert len(bomber.start()["objects"]) == 143
        assert one.join()[0] == two.join()[0] == "OK A"
    with HttpBot(lambda _: "R", host=host) as bot:
        play(server, bot.url)
    assert outcomes(server) == {"ok": 4}
    assert bot.requests[0]["headers"]["Host"] == bot.url.split("/")[2]


@pytest.mark.long
def test_the_load_tester(start_server):
    url = f"http://[::1]:{start_server(host='::1').port}"
    games = ("--dynablaster=1", "--nuggets=1", "--arena=1", "--max-error-percent=100")
    briefly = ("--ramp-up=0", "--warm-up=0", "--duration=2")
    done = run_tickhall("load", url, f"--token={TOKEN}", "--bot-host=::1", *games, *briefly)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Passed.")
