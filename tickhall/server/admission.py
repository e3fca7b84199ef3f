"""Decides whether the server has room for one more game."""

from actors.runtime.kind import Unavailable
from actors.runtime.metronome import Metronome
from protocols.limits.gate import Gate
from protocols.limits.overload import OverloadWatch
from protocols.transport.descriptors import FOR_HTTP, SHORTAGE, too_few_left


class Admission:
    def __init__(self, gate: Gate, metronome: Metronome) -> None:
        self._gate = gate
        self._watch = OverloadWatch(metronome, gate.limits.overload_lateness_ms)

    def __call__(self, live_games: int) -> None:
        """Raises `Unavailable`."""
        gate = self._gate
        if live_games >= gate.limits.games:
            raise gate.refusal("games", "the server is full; try again later")
        if self._watch.overloaded:
            raise gate.refusal("overload_lateness_ms", "the server is overloaded; try later")
        if too_few_left(FOR_HTTP):
            gate.count("descriptors")
            raise Unavailable(SHORTAGE)
