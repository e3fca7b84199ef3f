"""Real clients, through the real proxy, to two nodes on Valkey."""

import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from tests.deploy.stack import open_stack
from tests.support.clients import Miner
from tests.support.programs import need
from tests.support.waiting import PATIENCE_S, eventually

SEATS_AN_ADDRESS = 4


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    limits = {
        "TICKHALL_LIMITS_SEATS_PER_ADDRESS": str(SEATS_AN_ADDRESS),
        "TICKHALL_LIMITS_EXEMPT_ADDRESSES": "127.0.0.1",
    }
    with open_stack(tmp_path_factory.mktemp("stack"), **limits) as stack:
        yield stack


def open_socket(proxy, url, source="127.0.0.1", **options):
    return connect(url, sock=proxy.dial(source), ssl=proxy.tls, max_queue=None, **options)


def start(socket):
    socket.send(json.dumps({"command": "START"}))
    return json.loads(socket.recv(PATIENCE_S))


def test_valkey_keeps_what_it_acknowledges(stack):
    wanted = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    assert {name: stack.ask_valkey("config", "get", name).split()[1] for name in wanted} == wanted


def test_a_game_is_played_at_the_address_that_the_api_shows(stack):
    game = stack.proxy.create("dynablaster")
    url = game["endpoints"]["websocket"]
    assert url.startswith(f"wss://localhost:{stack.proxy.port}/")
    with open_socket(stack.proxy, url) as socket:
        assert len(start(socket)["objects"]) == 143
        assert json.loads(socket.recv(PATIENCE_S))["objects"]
        assert [node.show(game)["state"] for node in stack.nodes] == ["running"] * 2


@pytest.mark.parametrize("path", ["/", "/ws/dynablaster", "/websocket/bomberman"])
@pytest.mark.long
def test_an_upgrade_works_on_a_connection_that_the_proxy_has_used_before(stack, path):
    for _ in range(4):
        assert stack.proxy.api("GET").status == 200
        with open_socket(stack.proxy, f"wss://localhost:{stack.proxy.port}{path}") as socket:
            assert len(start(socket)["objects"]) == 143


def test_changes_need_the_token_and_metrics_stay_inside(stack):
    assert stack.proxy.api("POST", "", {"game": "arena"}, token=None).status == 401
    assert stack.proxy.request("GET", "/metrics").status == 404
    assert stack.nodes[0].metric("tickhall_nodes") == 2


def test_limits_count_each_client_and_believe_none_about_its_address(stack):
    url = f"wss://localhost:{stack.proxy.port}/ws/dynablaster"
    with ExitStack() as sockets:

        def join(source, claim):
            headers = {"X-Forwarded-For": claim}
            socket = open_socket(stack.proxy, url, source, additional_headers=headers)
            return start(sockets.enter_context(socket))

        tries = SEATS_AN_ADDRESS * len(stack.nodes) + 1
        frames = [join("127.0.0.2", f"192.0.2.{number}") for number in range(tries)]
        assert any("seats_per_address" in frame.get("error", "") for frame in frames)
        assert "error" not in join("127.0.0.3", "127.0.0.2")


def test_each_nodes_well_known_port_leads_to_one_game(stack):
    with Miner(stack.nodes[0].udp_port) as one, Miner(stack.nodes[1].udp_port) as other:
        assert [one.join()[0], other.join()[0]] == ["OK A", "OK B"]


@pytest.mark.long
def test_the_console_plays_through_the_proxy(stack):
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    quiet.append("--host-resolver-rules=MAP localhost 127.0.0.1")
    path, errors = need("chromium"), []
    game = stack.proxy.create("dynablaster", max_bots=0, barrier_percent=0)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=quiet)
        page = browser.new_page(ignore_https_errors=True, reduced_motion="reduce")
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.goto(f"{stack.proxy.url}/#/play/dynablaster/{game['id']}")
        board, patience = expect(page.locator(".viewport canvas")), PATIENCE_S * 1000
        board.to_have_accessible_name(re.compile("You: column 1, row 1"), timeout=patience)
        page.keyboard.press("ArrowRight")
        board.to_have_accessible_name(re.compile("You: column 2, row 1"), timeout=patience)
        browser.close()
    assert errors == []


@pytest.mark.long
@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_the_service_outlives_a_node(tmp_path, ending):
    with open_stack(tmp_path) as stack:
        proxy, (doomed, other) = stack.proxy, stack.nodes
        games, mines = [], []
        while doomed.metric("tickhall_games", game="arena") < 2:  # One may be the demo.
            games.append(proxy.create("arena", bots=["builtin"], ticks=5000))
        while doomed.metric("tickhall_games", game="nuggets") < 3:  # Two may be well-known.
            mines.append(proxy.create("nuggets"))
        getattr(doomed.process, ending)()
        assert doomed.process.wait(PATIENCE_S) == {"terminate": 0, "kill": -9}[ending]
        assert {proxy.request("GET", "/readyz").status for _ in range(20)} == {200}
        eventually(lambda: other.metric("tickhall_games", game="arena") == len(games) + 1)
        assert {proxy.show(game)["state"] for game in games} == {"running"}
        ports = [int(proxy.show(game)["endpoints"]["udp"].split(":")[1]) for game in mines]
        assert set(ports) <= set(range(20100, 20200))  # Those that node-2 publishes.


@pytest.mark.long
def test_a_draining_node_keeps_its_solo_player_and_is_sent_no_others(tmp_path):
    with open_stack(tmp_path) as stack, ExitStack() as sockets:
        url = f"wss://localhost:{stack.proxy.port}/ws/dynablaster"

        def is_seated():
            with open_socket(stack.proxy, url) as socket:
                return "error" not in start(socket)

        start(solo := sockets.enter_context(open_socket(stack.proxy, url)))
        (host,) = [one for one in stack.nodes if one.metric("tickhall_games", game="dynablaster")]
        host.request("POST", "/api/v1/drain", {"deadline_s": 120})
        eventually(
            lambda: {stack.proxy.request("GET", "/readyz").status for _ in range(30)} == {200}
        )
        assert all(is_seated() for _ in range(10))
        assert host.process.poll() is None
        assert solo.ping().wait(PATIENCE_S)
        solo.close()
        assert host.process.wait(PATIENCE_S) == 0
