"""Finds a game's load test: its plug-in's own, or else the stock one that suits its wires."""

from pkgutil import resolve_name

from protocols.wires.http_poll import HttpPoll
from protocols.wires.json_socket import JsonSocket
from tickhall.config.plugins import find_plugin
from tickhall.load.load_test import LoadTest
from tickhall.load.plan import Behaviour
from tickhall.load.stock.built_in import BuiltInLoadTest
from tickhall.load.stock.polled import PolledLoadTest
from tickhall.load.stock.sockets import SocketLoadTest


def find_load_test(kind: str, behaviour: Behaviour) -> LoadTest:
    """Raises `CommandError`."""
    plugin = find_plugin(kind)
    make: type[LoadTest]
    if plugin.extras.load_test is not None:
        make = resolve_name(plugin.extras.load_test)
    elif any(isinstance(wire, JsonSocket) for wire in plugin.wires):
        make = SocketLoadTest
    elif any(isinstance(wire, HttpPoll) for wire in plugin.wires):
        make = PolledLoadTest
    else:
        make = BuiltInLoadTest
    return make(plugin, behaviour)
