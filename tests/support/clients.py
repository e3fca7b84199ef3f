"""Clients written from the wire formats alone. They import nothing of Tickhall's."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from websockets.sync.client import connect

from tests.support.waiting import PATIENCE_S


def _family(host):
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _in_url(host):
    return f"[{host}]" if ":" in host else host


class HttpBot:
    """An arena bot. `decide` gets the request's JSON and returns the body of the reply."""

    def __init__(self, decide, protocol="HTTP/1.1", tls=None, host="127.0.0.1"):
        self.requests = requests = []

        class Handler(BaseHTTPRequestHandler):
            protocol_version = protocol

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                seen = {"path": self.path, "headers": self.headers, "from": self.client_address}
                requests.append({**seen, "body": body})
                answer = decide(body).encode()
                with suppress(OSError):
                    self.send_response(200)
                    self.send_header("Content-Length", str(len(answer)))
                    self.end_headers()
                    self.wfile.write(answer)

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            address_family = _family(host)
            request_queue_size = 1024

            def handle_error(self, *_):
                pass

        self._server = Server((host, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{_in_url(host)}:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class SocketBot:
    """A hand-written server. `respond(connection)` is called after each request has been read."""

    def __init__(self, respond, tls=None):
        self._respond = respond
        self._listener = socket.create_server(("127.0.0.1", 0))
        if tls:
            self._listener = tls.wrap_socket(self._listener, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._listener.getsockname()[1]}/"
        self.requests, self.connections = [], 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self.connections += 1
                threading.Thread(target=self._talk, args=[connection], daemon=True).start()

    def _talk(self, connection):
        with connection, suppress(OSError):
            while request := connection.recv(65536):
                self.requests.append(request)
                self._respond(connection)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


class Bomber:
    """A Dynablaster client that keeps the board by adding up frames."""

    def __init__(self, server, path="/ws/dynablaster", **options):
        url = f"ws://{_in_url(server.host)}:{server.port}{path}"
        self.socket = connect(url, proxy=None, max_queue=None, **options).__enter__()
        self.board = {}

    def send(self, *commands):
        for command in commands:
            self.socket.send(json.dumps({"command": command}))

    def receive(self, timeout=PATIENCE_S):
        frame = json.loads(self.socket.recv(timeout))
        for cell in frame["objects"]:
            self.board[cell["point"]["x"], cell["point"]["y"]] = cell["objects"]
        return frame

    def until(self, test):
        for _ in range(5000):
            if test(frame := self.receive()):
                return frame
        raise AssertionError("the frame never came")

    def start(self):
        self.send("START")
        return self.until(lambda frame: len(frame["objects"]) == 143 or "error" in frame)

    def error(self):
        return self.until(lambda frame: "error" in frame)["error"]

    def find(self, kind):
        found = self.board.items()
        return {at: one for at, things in found for one in things if one["type"] == kind}

    def drop(self):
        self.socket.socket.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()


class Miner:
    """A Nuggets client on a plain UDP socket."""

    MOVES = dict(
        zip("ykuh.lbjn", [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1)], strict=True),
    )

    def __init__(self, where, host="127.0.0.1", source=None):
        """`where` is a port, or a game as the API shows it."""
        port = where if isinstance(where, int) else int(where["endpoints"]["udp"].split(":")[-1])
        self.socket = socket.socket(_family(host), socket.SOCK_DGRAM)
        if source:
            self.socket.bind((source, 0))
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        self.socket.connect((host, port))
        self.rows = []

    def send(self, message):
        self.socket.send(message if isinstance(message, bytes) else message.encode())

    def send_or_lose(self, message):
        with suppress(ConnectionRefusedError):  # The game has ended, and its port has closed.
            self.send(message)

    def receive(self, timeout=PATIENCE_S):
        self.socket.settimeout(timeout)
        message = self.socket.recv(65536).decode()
        if message.startswith("DISPLAY"):
            self.rows = message[8:].split("\n")[:-1]
        return message

    def ask(self, message):
        self.send(message)
        return self.receive()

    def until(self, *words):
        while not (message := self.receive()).startswith(words):
            pass
        return message

    def join(self, greeting="PLAY tester"):
        """The messages up to the first DISPLAY."""
        messages = [self.ask(greeting)]
        while not messages[-1].startswith(("DISPLAY", "NO")):
            messages.append(self.receive())
        return messages

    def drain(self, quiet=0.2):
        messages = []
        with suppress(TimeoutError, BlockingIOError, ConnectionRefusedError):
            while True:
                messages.append(self.receive(quiet))
        return messages

    def where(self, sign="@"):
        return next((r, row.index(sign)) for r, row in enumerate(self.rows) if sign in row)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()


def key_towards_gold(rows, start):
    """The first key of a shortest walk to a pile, on a display that shows the whole map."""
    seen, edge = {start}, deque([(start, None)])
    while edge:
        (row, column), first = edge.popleft()
        if rows[row][column] == "*":
            return first
        for key, (down, right) in Miner.MOVES.items():
            r, c = row + down, column + right
            inside = 0 <= r < len(rows) and 0 <= c < len(rows[r])
            if inside and rows[r][c] in ".#*" and (r, c) not in seen:
                seen.add((r, c))
                edge.append(((r, c), first or key))
    return None
