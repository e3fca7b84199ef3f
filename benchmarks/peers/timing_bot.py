"""An arena bot that times its polls. For each line of input it reports, and starts afresh."""

import json
import re
import socket
import sys
import threading
import time
from contextlib import suppress

polls: list[tuple[float, float, int]] = []  # When each came, when the next was due, and its tick.


def serve(listening: socket.socket) -> None:
    while True:
        with listening.accept()[0] as connection, suppress(OSError):
            while request := connection.recv(65_536):
                now = time.monotonic()
                tick, left_ms = map(int, re.findall(rb"-(?:Tick|Deadline-Ms): (-?\d+)", request))
                polls.append((now, now + left_ms / 1000, tick))
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


listening = socket.create_server(("127.0.0.1", 0))
threading.Thread(target=serve, args=[listening], daemon=True).start()
print(listening.getsockname()[1], flush=True)
for _ in sys.stdin:
    seen, polls = polls, polls[-1:]
    came = [*(poll[0] for poll in seen[1:]), time.monotonic()]  # A stall at the end counts too.
    latest_s = max(at - poll[1] for at, poll in zip(came, seen, strict=True))
    report = [seen[-1][2] - seen[0][2], seen[-1][1] - seen[0][1], latest_s]
    print(json.dumps(report), flush=True)
