"""Known players, as a client of the API and the sockets has them."""

from contextlib import ExitStack

from tests.support.clients import Bomber
from tests.support.waiting import eventually


class KnownPlayer:
    def __init__(self, server, name="Ada"):
        answer = server.request("POST", "/api/v1/players", {"name": name}, token=None)
        assert answer.status == 201, answer.text
        self.server, self.id, self.key = server, answer.json["player"]["id"], answer.json["key"]

    def call(self, method, path="", body=None):
        return self.server.request(method, f"/api/v1/players/me{path}", body, token=self.key)

    def new_pass(self):
        return self.call("POST", "/pass").json["pass"]

    def history(self):
        return self.call("GET", "/history?limit=100").json["games"]

    def played(self, game_id):
        """Waits until the game has been counted."""
        return eventually(lambda: next((one for one in self.history() if one["id"] == game_id), 0))

    def stats(self, kind="dynablaster"):
        return next(one for one in self.call("GET").json["games"] if one["game"] == kind)

    def sit(self, game_id, query="", server=None):
        path = f"/ws/dynablaster?game={game_id}&pass={self.new_pass()}{query}"
        bomber = Bomber(server or self.server, path)
        assert "error" not in bomber.start()
        return bomber


def await_a_tick(server, game_id):
    tick = server.show(game_id)["tick"]
    eventually(lambda: server.show(game_id)["tick"] > tick)


def duel(server, winner, loser, **settings):
    """The loser quits, and the operator ends the game. Returns its id."""
    game_id = server.create("dynablaster", **settings)["id"]
    with ExitStack() as stack:
        _, quitter = (stack.enter_context(one.sit(game_id)) for one in (winner, loser))
        await_a_tick(server, game_id)
        quitter.send("QUIT", "GETMAP")
        quitter.error()
        assert server.api("DELETE", f"/{game_id}").status == 200
    return game_id


def leaderboard(server, query="", kind="dynablaster", token=None):
    answer = server.request("GET", f"/api/v1/leaderboards/{kind}?{query}", token=token)
    assert answer.status == 200, answer.text
    return answer.json
