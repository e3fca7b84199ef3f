import json
from contextlib import suppress

STRICT = {"exempt_addresses": []}  # So that loopback counts as a stranger's address.


def refusals(server, limit):
    """Read from inside, since /metrics is itself behind the limits."""
    registry = server.lobby.metrics.registry
    return registry.get_sample_value("tickhall_limit_refusals_total", {"limit": limit})


def read_to_the_end(sock):
    received = b""
    with suppress(ConnectionResetError):
        while data := sock.recv(65536):
            received += data
    return received


def status_and_detail(sock):
    """Of a reply after which the server closes."""
    head, _, body = read_to_the_end(sock).partition(b"\r\n\r\n")
    return int(head[9:12]), json.loads(body)["detail"] if body else ""
