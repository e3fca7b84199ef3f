"""A UDP client is still answered when the machine's interfaces or addresses have changed."""

import socket
import struct
from contextlib import closing

import pytest

from protocols.transport.datagrams import DatagramSocket, read_sender, write_sender
from tests.support.waiting import PATIENCE_S

NO_INTERFACE = struct.pack("I", 999_999)


@pytest.fixture(params=[("0.0.0.0", "127.0.0.2"), ("::", "127.0.0.2"), ("::", "::1")], ids=str)
async def met(request):
    """A socket on every address, its client, and a datagram from it. The client hears only
    from the address that it wrote to."""
    host, written_to = request.param
    family = socket.AF_INET6 if ":" in written_to else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((written_to, 0))
        server = DatagramSocket(host, 0)
    except OSError:
        pytest.skip(f"this machine has no {written_to} under {host}")
    with closing(server), socket.socket(family, socket.SOCK_DGRAM) as client:
        client.settimeout(PATIENCE_S)
        client.connect((written_to, server.port))
        client.send(b"hello")
        yield server, client, (await server.receive_batch(1))[0]


def by_interface(datagram, index):
    data, address, [(level, kind, info)] = datagram
    info = index + info[4:] if level == socket.IPPROTO_IP else info[:16] + index
    return data, address, [(level, kind, info)]


async def test_a_stored_route_keeps_its_address_and_names_no_interface(met):
    server, client, datagram = met
    _, address, route = read_sender(write_sender(by_interface(datagram, NO_INTERFACE)))
    assert route == by_interface(datagram, bytes(4))[2]
    server.send_nowait(b"again", address, route)
    assert client.recv(99) == b"again"


async def test_an_interface_that_goes_during_a_game_silences_nobody(met):
    server, client, datagram = met
    server.send_nowait(*by_interface(datagram, NO_INTERFACE))
    assert client.recv(99) == b"hello"


async def test_a_source_address_that_has_gone_is_replaced():
    with (
        closing(DatagramSocket("0.0.0.0", 0)) as server,
        socket.socket(type=socket.SOCK_DGRAM) as client,
    ):
        client.settimeout(PATIENCE_S)
        client.sendto(b"hello", ("127.0.0.1", server.port))
        [(_, address, [(level, kind, _)])] = await server.receive_batch(1)
        gone = bytes(4) + socket.inet_aton("192.0.2.77") * 2
        server.send_nowait(b"again", address, [(level, kind, gone)])
        assert client.recv(99) == b"again"
