"""What one process serves from: its ports and store, and what it tells other nodes of itself."""

import errno
import math
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from actors.cluster.card import Card
from actors.storage.roll import Roll
from actors.storage.sqlite_file import FILE_NAME, lock_folder
from actors.storage.sqlite_store import SqliteStore
from actors.storage.store import Store
from protocols.addresses import WILDCARDS, Addresses, host_and_port
from protocols.cluster.chute import open_chute
from protocols.transport.binding import CannotListen, bind, resolve
from protocols.transport.datagrams import DatagramSocket
from tickhall.admin_token import replace_token, token_file
from tickhall.errors import CommandError
from tickhall.ports import Ports, open_ports
from tickhall.settings import ServerSettings


class Post(Struct, frozen=True, kw_only=True):
    """A worker's place in its server."""

    number: int
    family: str
    descriptors: tuple[int, int, int]  # Of the supervisor's `Ports`.
    chute: str
    deaths: int  # Of workers before it.


@dataclass(frozen=True, kw_only=True)
class Premises:
    ports: Ports
    addresses: Addresses
    store: Store
    roll: Roll
    card: Card
    spans_machines: bool
    admin_token: str
    node_socket: socket.socket | None
    chute: socket.socket | None


@asynccontextmanager
async def open_premises(
    settings: ServerSettings, admin_token: str, post: Post | None
) -> AsyncIterator[Premises]:
    async with AsyncExitStack() as stack:
        ports = stack.enter_context(open_ports(settings)) if post is None else _inherit(post)
        node_socket = chute = None
        if settings.store or post:
            node_socket = stack.enter_context(_open_node_port(settings))
        if post:
            chute = stack.enter_context(open_chute(Path(post.chute)))
        store, roll = await _open_store(settings, stack, lock=post is None)
        if settings.store and not settings.admin_token:
            admin_token = await _share_token(settings, roll, admin_token)
        address = node_socket.getsockname()[:2] if node_socket else None
        card = Card(
            family=post.family if post else secrets.token_hex(6),
            worker=post.number if post else 0,
            address=address,
            door=host_and_port(address[0], ports.udp.port) if address else "",
            chute=post.chute if post else "",
        )
        yield Premises(
            ports=ports,
            addresses=public_addresses(settings, ports),
            store=store,
            roll=roll,
            card=card,
            spans_machines=bool(settings.store),
            admin_token=admin_token,
            node_socket=node_socket,
            chute=chute,
        )


def public_addresses(settings: ServerSettings, ports: Ports) -> Addresses:
    host, port = ports.tcp.getsockname()[:2]
    udp_host = settings.public_udp_host
    if settings.store and host in WILDCARDS and not (udp_host or settings.public_url):
        udp_host = _node_host(settings)  # The name in a request may be another node's.
    return Addresses(host, port, settings.public_url, udp_host)


def _inherit(post: Post) -> Ports:
    tcp, udp, cs50 = (socket.socket(fileno=descriptor) for descriptor in post.descriptors)
    for sock in (tcp, udp, cs50):
        sock.setblocking(False)
    return Ports(tcp, DatagramSocket.around(udp), DatagramSocket.around(cs50))


async def _open_store(
    settings: ServerSettings, stack: AsyncExitStack, *, lock: bool
) -> tuple[Store, Roll]:
    if settings.store:
        from actors.storage.redis_store import open_redis_store  # It takes a second to import.

        redis = await stack.enter_async_context(open_redis_store(settings.store))
        return redis, redis.roll
    if lock:
        stack.enter_context(lock_folder(settings.data_folder))
    sqlite = stack.enter_context(closing(SqliteStore(settings.data_folder / FILE_NAME)))
    return sqlite, sqlite.roll


async def _share_token(settings: ServerSettings, roll: Roll, ours: str) -> str:
    """The first node's becomes the service's."""
    if (token := await roll.claim("admin token", ours, math.inf)) != ours:
        replace_token(token_file(settings.data_folder), token)
    return token


def _node_host(settings: ServerSettings) -> str:
    if not settings.store:
        return "127.0.0.1"
    if settings.node_host or settings.host not in WILDCARDS:
        return settings.node_host or settings.host
    redis = urlsplit(settings.store).hostname or ""
    try:
        family, address = resolve(redis, 1, socket.SOCK_DGRAM)
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect(address)  # It sends nothing, and picks the address that faces Redis.
            return str(probe.getsockname()[0])
    except OSError as error:
        raise CommandError(f"cannot reach Redis at {redis}: {error.strerror}") from None


def _open_node_port(settings: ServerSettings) -> socket.socket:
    """Workers take the ports from `node_port` up, and one more while one is being replaced."""
    host, port = _node_host(settings), settings.node_port
    last = min(port + (settings.workers or 0), 65_535) if port else 0
    while True:
        try:
            return bind(host, port, socket.SOCK_STREAM)
        except CannotListen as error:
            if error.errno != errno.EADDRINUSE or port >= last:
                raise CommandError(f"{error.strerror} (see --node-host and --node-port)") from None
        port += 1
