"""Limits what a port does for senders who have no seat, since a sender's address can be forged."""

import trio

from protocols.limits.gate import Gate
from protocols.transport.datagrams import Address

_LIMIT = "udp_strangers_per_second"


class StrangerBudget:
    """Joins and refusals each have the whole rate, so that a flood of noise keeps nobody out."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._renew_rates()
        self._forget_at = 0.0
        self._told_to_quit: set[Address] = set()  # In this second.

    def _renew_rates(self) -> None:
        gate = self._gate
        self._revision = gate.revision
        self._joins = gate.rate_limit(gate.limits.udp_strangers_per_second)
        self._answers = gate.rate_limit(gate.limits.udp_strangers_per_second)

    def ask_to_join(self) -> None:
        """Raises `OverLimit`."""
        if self._revision != self._gate.revision:
            self._renew_rates()
        if self._joins is not None and not self._joins.spend():
            raise self._gate.refusal(_LIMIT, "too many are joining")

    def allows(self, address: Address, *, is_quit: bool) -> bool:
        if self._revision != self._gate.revision:
            self._renew_rates()
        if self._answers is None:
            return True
        if (now := trio.current_time()) >= self._forget_at:
            self._forget_at, self._told_to_quit = now + 1, set()
        if is_quit and address in self._told_to_quit:
            return False
        if not self._answers.spend():
            self._gate.count(_LIMIT)
            return False
        if is_quit:
            self._told_to_quit.add(address)
        return True
