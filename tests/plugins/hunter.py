"""A client of the stock WebSocket wire, written from its page in the docs."""

import json

from websockets.sync.client import connect

from tests.support.waiting import PATIENCE_S


class Hunter:
    def __init__(self, server, query="", game="hunt"):
        url = f"ws://{server.host}:{server.port}/ws/{game}?{query}"
        self.socket = connect(url, proxy=None, max_queue=None).__enter__()
        self.received = []

    def receive(self):
        self.received.append(json.loads(self.socket.recv(PATIENCE_S)))
        return self.received[-1]

    def until(self, kind, test=lambda _: True):
        while not ((message := self.receive())["type"] == kind and test(message)):
            pass
        return message

    def sit(self):
        seated = self.until("seat")
        self.game, self.seat = seated["game"], seated["seat"]
        return self.until("view")

    def act(self, **action):
        self.socket.send(json.dumps({"action": action}))

    def score_in(self, view):
        return next(one["score"] for one in view["players"] if one["id"] == self.seat)

    def claim(self, points, total=None):
        self.act(type="claim", points=points)
        return self.until("view", lambda view: self.score_in(view) == (total or points))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()
