"""A reverse proxy on loopback, set up wrongly in one of the usual ways."""

import re
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Proxy(ThreadingTCPServer):
    """`answers` has a status and a `Location` for each pattern of paths that it keeps to itself."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, server, *, prefix="", upgrades=True, answers=()):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.behind, self.prefix, self.upgrades = server, prefix, upgrades
        self.answers = dict(answers)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            data = b""
            while b"\r\n\r\n" not in data:
                if not (more := self.request.recv(65536)):
                    return
                data += more
            head, _, body = data.decode("latin-1").partition("\r\n\r\n")
            self._route(head, body)

    def _route(self, head, body):
        proxy, (method, path, rest) = self.server, head.split(" ", 2)
        if not path.startswith(proxy.prefix):
            return self._answer(404, None)
        for pattern, answer in proxy.answers.items():
            if re.match(pattern, path):
                return self._answer(*answer)
        if not (proxy.upgrades and re.search(r"(?im)^upgrade:", rest)):
            rest = re.sub(r"(?i)\r\n(upgrade|connection):[^\r]*", "", rest)
            rest += "\r\nConnection: close"
        path = "/" + path.removeprefix(proxy.prefix).removeprefix("/")
        with socket.create_connection((proxy.behind.host, proxy.behind.port)) as upstream:
            upstream.sendall(f"{method} {path} {rest}\r\n\r\n{body}".encode("latin-1"))
            threading.Thread(target=_pump, args=[self.request, upstream], daemon=True).start()
            return _pump(upstream, self.request)

    def _answer(self, status, location):
        lines = [f"HTTP/1.1 {status} X", "Content-Type: text/html", "Content-Length: 6"]
        lines += [f"Location: {location}"] if location else []
        self.request.sendall("\r\n".join([*lines, "Connection: close", "", "<html>"]).encode())
        while self.request.recv(65536):  # To close on an unread body would reset the connection.
            pass


def _pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
