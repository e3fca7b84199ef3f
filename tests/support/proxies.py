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
        self.passing, self.upstreams = threading.Event(), []  # While it is clear, no byte passes.
        self.passing.set()
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def hang_up_on_the_server(self):
        for upstream in self.upstreams:
            with suppress(OSError):
                upstream.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *_):
        self.passing.set()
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
        proxy.passing.wait()
        with socket.create_connection((proxy.behind.host, proxy.behind.port)) as upstream:
            proxy.upstreams.append(upstream)
            upstream.sendall(f"{method} {path} {rest}\r\n\r\n{body}".encode("latin-1"))
            arguments = self.request, upstream, proxy.passing
            threading.Thread(target=_pump, args=arguments, daemon=True).start()
            return _pump(upstream, self.request, proxy.passing)

    def _answer(self, status, location):
        lines = [f"HTTP/1.1 {status} X", "Content-Type: text/html", "Content-Length: 6"]
        lines += [f"Location: {location}"] if location else []
        self.request.sendall("\r\n".join([*lines, "Connection: close", "", "<html>"]).encode())
        while self.request.recv(65536):  # To close on an unread body would reset the connection.
            pass


def _pump(source, sink, passing):
    with suppress(OSError):
        while data := source.recv(65536):
            passing.wait()
            sink.sendall(data)
        passing.wait()
        sink.shutdown(socket.SHUT_WR)
