import gc
import weakref

from tests.support.waiting import eventually
from tickhall.server import garbage


def test_ended_games_are_freed_though_the_collector_would_not_run(start_server, monkeypatch):
    monkeypatch.setattr(garbage, "_LOOK_EVERY_MS", 50)
    monkeypatch.setattr(garbage, "_FEWEST_ENDED", 1)
    server, ended = start_server(), []

    def play_one():
        ended.append(weakref.ref(game := server.lobby.create("dynablaster")))
        game.end()

    gc.disable()
    try:
        eventually(lambda: server.call(play_one) or ended[0]() is None)
    finally:
        gc.enable()
