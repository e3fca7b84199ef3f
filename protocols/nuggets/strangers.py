"""Limits the answers to senders who have no seat, since a sender's address can be forged."""

import trio

from protocols.transport.datagrams import Address

_QUITS_A_SECOND = 1  # To one address.
_ANSWERS_A_SECOND = 200  # From one port.


class StrangerBudget:
    def __init__(self) -> None:
        self._renews_at = 0.0
        self._answers = 0
        self._told_to_quit: list[Address] = []

    def allows(self, address: Address, *, is_quit: bool) -> bool:
        if (now := trio.current_time()) >= self._renews_at:
            self._renews_at, self._answers, self._told_to_quit = now + 1, 0, []
        if self._answers >= _ANSWERS_A_SECOND:
            return False
        if is_quit:
            if self._told_to_quit.count(address) >= _QUITS_A_SECOND:
                return False
            self._told_to_quit.append(address)
        self._answers += 1
        return True
