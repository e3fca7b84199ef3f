"""How a socket that is already open is passed to another node. No I/O.

It travels as any relayed connection does, behind a request's head of our own making. A header
tells the other node that the handshake has been answered.
"""

from collections.abc import Mapping
from urllib.parse import urlencode

ALREADY_OPEN = b"tickhall-already-open"


def head_of_open_socket(path: str, query: Mapping[str, str]) -> bytes:
    target = f"{path}?{urlencode(query)}".encode()
    return b"GET %b HTTP/1.1\r\nUpgrade: websocket\r\n%b: 1\r\n\r\n" % (target, ALREADY_OPEN)
