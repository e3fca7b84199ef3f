import socket

import pytest

from protocols.transport.stream import LeanStream
from tests.support.clients import Miner
from tests.support.terminal import Terminal
from tests.support.waiting import PATIENCE_S, eventually


def nuggets(port, *name, **options):
    return Terminal("play", "nuggets", "127.0.0.1", port, *name, **options)


def test_a_nuggets_player_collects_the_gold_and_reads_the_summary(start_server):
    server = start_server(nuggets={"map": "." * 20, "gold_pieces": 30})
    with nuggets(server.udp_port, "Ada", "L") as terminal:
        assert "@" in terminal.shows("Player A  Purse 0  Left 30")
        terminal.press(*["Left"] * 19, *"L" * 19)
        assert "Game over.\nA     30 Ada L" in terminal.ended(0)


@pytest.mark.parametrize("key", ["Q", "C-c"])
def test_a_small_or_resized_window_follows_the_player_and_quitting_frees_the_seat(server, key):
    with nuggets(server.udp_port, "Ada", size=(20, 5)) as terminal:
        terminal.shows("@")
        terminal.resize(2, 2)
        terminal.press("J", "L")
        terminal.resize(100, 30)
        terminal.shows("Left ")
        terminal.shows("@")
        terminal.press(key)
        assert "You left the game" in terminal.ended(0)
    assert eventually(lambda: server.games("state=finished"))[0]["players"][0]["name"] == "Ada"


def test_a_spectator_scrolls_and_is_told_when_replaced(server):
    with nuggets(server.udp_port, size=(40, 10)) as terminal, Miner(server.udp_port) as other:
        top = terminal.shows("Spectator  Left 250").split("\n")[1]
        terminal.press("j")
        eventually(lambda: terminal.screen.split("\n")[1] != top)
        other.join("SPECTATE")
        assert "ended your game" in terminal.ended(0)


def test_a_lost_first_datagram_is_sent_again_and_a_servers_text_stays_text():
    with socket.socket(type=socket.SOCK_DGRAM) as lossy:
        lossy.bind(("127.0.0.1", 0))
        lossy.settimeout(PATIENCE_S)
        with nuggets(lossy.getsockname()[1], "Ada") as terminal:
            (first, _), (second, client) = lossy.recvfrom(99), lossy.recvfrom(99)
            assert first == second == b"PLAY Ada"
            lossy.sendto(b"DISPLAY .@\x1b[2J\0.\n", client)
            terminal.shows(".@?[2J?.")
            lossy.sendto(b"GAMEOVER\nA 1 \x1b]0;x\x07\n", client)
            assert "A 1 ?]0;x?" in terminal.ended(0)


def test_an_absent_server_is_one_line(server):
    server.stop()
    with nuggets(server.udp_port, "Ada") as terminal:
        assert "is not running" in terminal.ended(1)
    with Terminal("play", "dynablaster", server.url) as terminal:
        assert "no server answers" in terminal.ended(1)


@pytest.mark.long
def test_dynablaster_is_played_across_a_dropped_connection(start_server, monkeypatch):
    streams, original = [], LeanStream.__init__
    monkeypatch.setattr(LeanStream, "__init__", lambda *a: streams.append(a[0]) or original(*a))
    server = start_server(dynablaster={"barrier_percent": 100, "max_bots": 0, "tick_ms": 50})
    with Terminal("play", "dynablaster", server.url) as terminal:
        terminal.shows("| @       :::")
        terminal.press("Space", "Right", "Right")
        terminal.shows("|(O)    @ :::")
        terminal.press("Down")
        terminal.shows("Score 2  Bombs 1")
        server.call(streams[0].close)
        terminal.shows("Connection lost")
        eventually(lambda: "Connection lost" not in terminal.screen)
        terminal.press("q")
        assert "You left the game.\n@ you        2" in terminal.ended(0)
    (game,) = server.games("game=dynablaster")
    server.wait_for(game, "finished")


def test_a_match_is_drawn_live_and_ctrl_c_prints_the_scores_so_far():
    with Terminal("match", "builtin", "builtin", "--tick-ms=100") as terminal:
        assert "# # # # # # # # #" in terminal.shows("of 300")
        terminal.press("C-c")
        assert "Scores after" in terminal.ended(130)
