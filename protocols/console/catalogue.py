"""What the console is told of each installed game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from actors.runtime.kind import GameKind
from protocols.transport.addresses import Addresses
from protocols.wires.json_socket import JsonSocket
from protocols.wires.wire import Wire


@dataclass(frozen=True, kw_only=True)
class InstalledGame:
    kind: GameKind
    title: str
    description: str
    wires: Sequence[Wire]
    scripts: Path | None  # See `Artwork`.
    is_real_time: bool  # If so, a held key repeats.
    has_competitions: bool
    is_default_competition: bool  # If so, its ladder stands in place of a leaderboard.
    has_queue: bool
    example_action: str | None  # As JSON.

    def describe(self, addresses: Addresses, udp_ports: Mapping[str, int]) -> dict[str, Any]:
        name = self.kind.name
        return {
            "name": name,
            "title": self.title,
            "description": self.description,
            "wires": [
                {"type": type(one).__name__, "lines": one.directions(name, addresses, udp_ports)}
                for one in self.wires
            ],
            "has_json_socket": any(isinstance(wire, JsonSocket) for wire in self.wires),
            "calls_bots": any(wire.calls_bots for wire in self.wires),
            "bots": list(self.kind.bots),
            "takes_entrants": self.kind.takes_entrants,
            "is_real_time": self.is_real_time,
            "has_queue": self.has_queue,
            "has_competitions": self.has_competitions,
            "is_default_competition": self.is_default_competition,
            "example_action": self.example_action,
        }
