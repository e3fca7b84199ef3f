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
from tickhall.plugin import GamePlugin


def find_load_test(kind: str, behaviour: Behaviour) -> LoadTest:
    """Raises `CommandError`."""
    plugin = find_plugin(kind)
    return load_test_class(plugin)(plugin, behaviour.of(kind))


def load_test_class(plugin: GamePlugin) -> type[LoadTest]:
    if plugin.extras.load_test is not None:
        own: type[LoadTest] = resolve_name(plugin.extras.load_test)
        return own
    if any(isinstance(wire, JsonSocket) for wire in plugin.wires):
        return SocketLoadTest
    if any(isinstance(wire, HttpPoll) for wire in plugin.wires):
        return PolledLoadTest
    return BuiltInLoadTest
