"""The soak's worst clients, in a process of their own so that they disturb no measurement.

They reach loopback only, and stop at the second line of input, or when it closes.
"""

import json
import random
import socket
import struct
import sys
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx

from protocols.transport.frames import text_frame

_HOST = "127.0.0.1"
_AT_ONCE = 4
_START = text_frame(b'{"command":"START"}', masked=True)
_BOT_FAULTS = (
    b"",
    b"HTTP/1.1 200 OK\r\n",
    b"HTTP/1.1 200 OK\r\n\r\n" + b"R" * 100_000,
    b"\xff\n\n",
)


class Vandal:
    """Each public method is one visit. Any of them may raise `OSError`."""

    def __init__(self, port: int, udp_port: int, token: str, seed: int) -> None:
        self._port, self._udp_port, self._chance = port, udp_port, random.Random(seed)
        self._api = httpx.Client(
            base_url=f"http://{_HOST}:{port}/api/v1",
            headers={"Authorization": f"Bearer {token}"},
            trust_env=False,
        )

    def _connect(self) -> socket.socket:
        return socket.create_connection((_HOST, self._port), timeout=2)

    def _handshake(self) -> bytes:
        """As if through a proxy, so that the server has ever new addresses to keep account of."""
        return (
            "GET /ws/dynablaster HTTP/1.1\r\nHost: x\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n"
            f"X-Forwarded-For: 2001:db8:{self._chance.getrandbits(16):x}::1\r\n\r\n"
        ).encode()

    def _play_then(self, data: bytes, stay_s: float = 0.5) -> None:
        with self._connect() as sock:
            sock.sendall(self._handshake() + _START + data)
            time.sleep(stay_s)  # Closing with frames unread resets the connection.

    def noise(self) -> None:
        with self._connect() as sock:
            sock.sendall(self._chance.randbytes(2000))
            sock.recv(4096)

    def bad_frames(self) -> None:
        self._play_then(self._chance.randbytes(200))

    def long_message(self) -> None:
        self._play_then(text_frame(b"x" * 20_000, masked=True))

    def flood(self) -> None:
        self._play_then(text_frame(b'{"command":"ACT_UP"}', masked=True) * 1000)

    def never_read(self) -> None:
        self._play_then(text_frame(b'{"command":"GETMAP"}', masked=True) * 30, stay_s=12)

    def drip(self) -> None:
        with self._connect() as sock:
            for byte in self._handshake()[:24]:
                sock.send(bytes([byte]))
                time.sleep(0.5)

    def half_a_body(self) -> None:
        with self._connect() as sock:
            sock.sendall(b"POST /api/v1/bots HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{")
            time.sleep(0.5)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def datagrams(self) -> None:
        words = [b"PLAY vandal", b"SPECTATE", b"KEY h", b"KEY L", b"KEY", b"\xff" * 3000, b""]
        with socket.socket(type=socket.SOCK_DGRAM) as sock:
            for word in [*self._chance.choices(words, k=300), b"KEY Q"]:
                sock.sendto(word, (_HOST, self._udp_port))
                time.sleep(0.005)

    def broken_bot(self) -> None:
        with socket.create_server((_HOST, 0)) as listening:
            listening.settimeout(2)
            bots = [{"name": "vandal", "url": f"http://{_HOST}:{listening.getsockname()[1]}/"}]
            order = {"game": "arena", "settings": {"ticks": 8}, "bots": bots}
            self._api.post("/games", json=order).raise_for_status()
            for fault in _BOT_FAULTS:
                with listening.accept()[0] as connection:
                    connection.sendall(fault)
                    time.sleep(0.6)


def _keep_at_it(vandal: Vandal, first: int, done: Counter[str]) -> None:
    deeds = [name for name in vars(Vandal) if not name.startswith("_")]
    for turn in range(first, sys.maxsize):
        with suppress(OSError, httpx.HTTPError):
            done[deed := deeds[turn % len(deeds)]] += 1
            getattr(vandal, deed)()
        time.sleep(0.2)


if __name__ == "__main__":
    port, udp_port, token = json.loads(sys.stdin.readline())
    done: Counter[str] = Counter()
    for number in range(_AT_ONCE):
        job = Vandal(port, udp_port, token, number), 2 * number, done
        threading.Thread(target=_keep_at_it, args=job, daemon=True).start()
    if sys.stdin.readline():
        print(", ".join(f"{count} {deed}" for deed, count in sorted(done.items())), flush=True)
