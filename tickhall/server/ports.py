"""Opens the ports that a server is known by."""

import errno
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import structlog

from protocols.transport.binding import BACKLOG, CannotListen, bind
from protocols.transport.datagrams import DatagramSocket
from tickhall.config.fields import ServerSettings
from tickhall.system.errors import CommandError

log = structlog.get_logger()

_USUAL_CS50_PORT = 5051


class Ports(NamedTuple):
    tcp: socket.socket
    udp: DatagramSocket
    cs50: DatagramSocket

    @property
    def well_known(self) -> dict[str, DatagramSocket]:
        """The UDP ports, by the names of their settings."""
        return {"udp_port": self.udp, "cs50_port": self.cs50}

    @property
    def udp_numbers(self) -> dict[str, int]:
        return {name: sock.port for name, sock in self.well_known.items()}


@contextmanager
def open_ports(settings: ServerSettings) -> Iterator[Ports]:
    with ExitStack() as opened:
        flag = "--port"
        try:
            tcp = opened.enter_context(bind(settings.host, settings.port, socket.SOCK_STREAM))
            flag = "--udp-port"
            udp = opened.enter_context(closing(DatagramSocket(settings.host, settings.udp_port)))
            flag = "--cs50-port"
            cs50 = opened.enter_context(closing(_open_cs50(settings)))
        except CannotListen as error:
            raise CommandError(f"{error.strerror} (see --host and {flag})") from None
        yield Ports(tcp, udp, cs50)


def _open_cs50(settings: ServerSettings) -> DatagramSocket:
    """Few need this port, so unless it was asked for by number it stops no server starting."""
    if settings.cs50_port is not None:
        return DatagramSocket(settings.host, settings.cs50_port)
    try:
        return DatagramSocket(settings.host, settings.udp_port and _USUAL_CS50_PORT)
    except CannotListen as error:
        if error.errno != errno.EADDRINUSE:
            raise
    sock = DatagramSocket(settings.host, 0)
    log.warning("the usual cs50 port is taken", usual=_USUAL_CS50_PORT, now=sock.port)
    return sock


@contextmanager
def for_workers(ports: Ports, workers: int) -> Iterator[list[Ports]]:
    """Splits the TCP port into a socket for each. Having had it alone shows that it was free."""
    family, address = ports.tcp.family, ports.tcp.getsockname()
    v6_only = socket.IPPROTO_IPV6, socket.IPV6_V6ONLY
    both = family == socket.AF_INET6 and not ports.tcp.getsockopt(*v6_only)
    ports.tcp.close()
    with ExitStack() as opened:
        shares = (
            socket.create_server(
                address, family=family, backlog=BACKLOG, reuse_port=True, dualstack_ipv6=both
            )
            for _ in range(workers)
        )
        yield [ports._replace(tcp=opened.enter_context(share)) for share in shares]
