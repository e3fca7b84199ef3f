"""What one process serves from: its ports and store, and what it tells other nodes of itself."""

import errno
import math
import secrets
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct, field

from actors.cluster.node_info import NodeInfo
from actors.storage.access import PUBLIC
from actors.storage.node_registry import NodeRegistry
from actors.storage.sqlite_file import FILE_NAME, lock_folder
from actors.storage.sqlite_store import SqliteStore
from actors.storage.store import Store
from protocols.cluster.handoff import open_handoff
from protocols.transport.addresses import WILDCARDS, Addresses, host_and_port
from protocols.transport.binding import CannotListen, bind, resolve
from protocols.transport.datagrams import DatagramSocket
from tickhall.config.admin_token import replace_token, token_file
from tickhall.config.fields import ServerSettings
from tickhall.plugin import GamePlugin
from tickhall.server.ports import Ports, open_ports
from tickhall.system.errors import CommandError


class WorkerSlot(Struct, frozen=True, kw_only=True):
    """A worker's place in its server."""

    number: int
    family: str
    descriptors: tuple[int, int, int]  # Of the supervisor's `Ports`.
    handoff: str = field(name="chute")
    deaths: int  # Of workers before it.


@dataclass(frozen=True, kw_only=True)
class NodeResources:
    ports: Ports
    addresses: Addresses
    store: Store
    node_registry: NodeRegistry
    info: NodeInfo
    spans_machines: bool
    admin_token: str
    node_socket: socket.socket | None
    handoff: socket.socket | None


@asynccontextmanager
async def open_resources(
    settings: ServerSettings,
    admin_token: str,
    slot: WorkerSlot | None,
    plugins: Iterable[GamePlugin],
) -> AsyncIterator[NodeResources]:
    async with AsyncExitStack() as stack:
        ports = stack.enter_context(open_ports(settings)) if slot is None else _inherit(slot)
        node_socket = handoff = None
        if settings.store or slot:
            node_socket = stack.enter_context(_open_node_port(settings))
        if slot:
            handoff = stack.enter_context(open_handoff(Path(slot.handoff)))
        store, node_registry = await _open_store(settings, stack, lock=slot is None)
        if settings.store and not settings.admin_token:
            admin_token = await _share_token(settings, node_registry, admin_token)
        address = node_socket.getsockname()[:2] if node_socket else None
        info = NodeInfo(
            format=node_registry.format,
            name=_node_name(ports, slot),
            family=slot.family if slot else secrets.token_hex(6),
            worker=slot.number if slot else 0,
            address=address,
            udp_address=host_and_port(address[0], ports.udp.port) if address else "",
            handoff=slot.handoff if slot and handoff else "",
            games={plugin.name: list(plugin.versions.versions) for plugin in plugins},
            access_version=PUBLIC.version,
        )
        yield NodeResources(
            ports=ports,
            addresses=public_addresses(settings, ports),
            store=store,
            node_registry=node_registry,
            info=info,
            spans_machines=bool(settings.store),
            admin_token=admin_token,
            node_socket=node_socket,
            handoff=handoff,
        )


def public_addresses(settings: ServerSettings, ports: Ports) -> Addresses:
    host, port = ports.tcp.getsockname()[:2]
    udp_host = settings.public_udp_host
    if settings.store and host in WILDCARDS and not (udp_host or settings.public_url):
        udp_host = _node_host(settings)  # The name in a request may be another node's.
    return Addresses(host, port, settings.public_url, udp_host)


def _node_name(ports: Ports, slot: WorkerSlot | None) -> str:
    server = f"{socket.gethostname()}:{ports.tcp.getsockname()[1]}"
    return f"{server} worker {slot.number}" if slot else server


def _inherit(slot: WorkerSlot) -> Ports:
    tcp, udp, cs50 = (socket.socket(fileno=descriptor) for descriptor in slot.descriptors)
    for sock in (tcp, udp, cs50):
        sock.setblocking(False)
    return Ports(tcp, DatagramSocket.around(udp), DatagramSocket.around(cs50))


async def _open_store(
    settings: ServerSettings, stack: AsyncExitStack, *, lock: bool
) -> tuple[Store, NodeRegistry]:
    if settings.store:
        from actors.storage.redis.store import open_redis_store  # It takes a second to import.

        redis = await stack.enter_async_context(open_redis_store(settings.store))
        return redis, redis.node_registry
    if lock:
        stack.enter_context(lock_folder(settings.data_folder))
    sqlite = stack.enter_context(closing(SqliteStore(settings.data_folder / FILE_NAME)))
    return sqlite, sqlite.node_registry


async def _share_token(settings: ServerSettings, node_registry: NodeRegistry, ours: str) -> str:
    """The first node's becomes the service's."""
    if (token := await node_registry.claim("admin token", ours, math.inf)) != ours:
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
