"""The query parameters with which a page learns that its connection or its seat has gone."""

from tests.support.clients import Bomber, Miner
from tests.support.waiting import PATIENCE_S


def test_an_empty_message_is_echoed_only_to_a_client_that_asks(server):
    with Bomber(server, "/?echo=1") as asks, Bomber(server) as plain:
        for client in (asks, plain):
            client.socket.send("")
        assert asks.socket.recv(PATIENCE_S) == ""
        assert plain.error() == "the message is not JSON"


def test_resuming_gets_the_held_seat_or_none(server):
    path = f"/?game={server.create('dynablaster')['id']}"
    with Bomber(server, f"{path}&seat=mine") as first:
        seat = first.start()["playerId"]
        with Bomber(server, f"{path}&seat=gone&resume=1") as late:
            assert late.start()["error"] == "you were away too long, and lost your seat"
        with Bomber(server, f"{path}&seat=mine&resume=1") as second:
            assert second.start()["playerId"] == seat


def test_a_nuggets_game_is_full_from_its_last_seat_until_one_is_free(server):
    game = server.create("nuggets", map="+---+\n|...|\n+---+\n", gold_pieces=1)
    with Miner(game) as first, Miner(game) as second:
        first.join()
        assert "full" not in server.show(game)
        second.join()
        assert server.show(game)["full"] is True
        second.send("KEY Q")
        second.until("QUIT")
        assert "full" not in server.show(game)
