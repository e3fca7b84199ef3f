"""The URLs of one service: each gets its turn, and one that stops answering is left to rest."""

from collections.abc import Sequence

import trio

MOVE_WITHIN_S = 30.0  # For other nodes to take up the games of one that has died.
LEAST_MOVE_S = 1.0  # No game moves to another node in less, but for a drain, which loses no play.
RECONNECT_AFTER_S = 0.5
_REST_S = 10.0


def websocket_url(node: str, resource: str) -> str:
    return "ws" + node.removeprefix("http").rstrip("/") + resource


class Nodes:
    def __init__(self, urls: Sequence[str]) -> None:
        self.urls = list(urls)
        self.are_several = len(urls) > 1
        self._turn = 0
        self._resting_until: dict[str, float] = {}

    def answering(self) -> list[str]:
        """All but the resting, or all if all rest."""
        now = trio.current_time()
        return [url for url in self.urls if self._resting_until.get(url, 0) <= now] or self.urls

    def in_turn(self) -> list[str]:
        """Every URL, in the order to try them."""
        awake = self.answering()
        self._turn += 1
        first = self._turn % len(awake)
        if awake[first] in self._resting_until:  # One caller finds out whether it is back.
            self.failed(awake[first])
        return [*awake[first:], *awake[:first], *(url for url in self.urls if url not in awake)]

    def failed(self, url: str) -> None:
        self._resting_until[url] = trio.current_time() + _REST_S

    def answered(self, url: str) -> None:
        self._resting_until.pop(url, None)
