"""A listener to server-sent events, and a receiver of webhooks."""

import http.client
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from tests.support.waiting import PATIENCE_S, eventually


class Listener:
    def __init__(self, server, query="", *, token=None, headers=()):
        headers = dict(headers, **({"Authorization": f"Bearer {token}"} if token else {}))
        self.connection = http.client.HTTPConnection(server.host, server.port, timeout=PATIENCE_S)
        self.connection.request("GET", f"/api/v1/events?{query}", headers=headers)
        self.response = self.connection.getresponse()
        assert self.response.status == 200, self.response.read()
        self.opening = self.message()

    def message(self):
        """Its fields. It is empty once the stream has ended."""
        fields = {}
        while line := self.response.readline().decode().rstrip("\n"):
            name, _, fields[name] = line.partition(": ")
        return fields

    def event(self):
        while "data" not in (message := self.message()):
            assert message, "the stream has ended"
        event = json.loads(message["data"])
        assert (message["id"], message["event"]) == (event["id"], event["type"])
        return event

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()


class Receiver:
    """It answers with `status`, or never if that is None. A GET gets an empty page."""

    def __init__(self, status=200, tls=None):
        self.status, self.requests, self._closing = status, [], threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                body, status = self.rfile.read(int(self.headers["Content-Length"])), receiver.status
                receiver.requests.append((status, self.path, dict(self.headers), body))
                if status is None:
                    receiver._closing.wait()
                else:
                    self.answer(status, Location=f"{receiver.origin}/moved")

            def do_GET(self):
                self.answer(200, b"<title>Site</title>", **{"Content-Type": "text/html"})

            def answer(self, status, body=b"", **headers):
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in {**headers, "Content-Length": len(body)}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/hush-hush"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def subscribe(self, server, events=("game.ended",), token=..., **more):
        body = {"url": self.url, "events": events, **more}
        answer = server.request("POST", "/api/v1/webhooks", body, token=token)
        assert answer.status == 201, answer.text
        self.secret, self.path = answer.json["secret"], answer.headers["Location"]

    def shown(self, server):
        return server.request("GET", self.path).json

    def until(self, server, test):
        return eventually(lambda: test(now := self.shown(server)) and now)

    @property
    def events(self):
        """Those that it has accepted, as the standard's own library checks and reads them."""
        accepted = [one for one in self.requests if one[0] == 200]
        return [Webhook(self.secret).verify(body, headers) for _, _, headers, body in accepted]

    @property
    def games(self):
        return [event["data"]["game"]["id"] for event in self.events]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()


def play_a_game(server, **order):
    """Creates one and ends it. Returns its id."""
    answer = server.api("POST", "", {"game": "arena", **order})
    assert answer.status == 201, answer.text
    assert server.api("DELETE", f"/{answer.json['id']}").status == 200
    return answer.json["id"]
